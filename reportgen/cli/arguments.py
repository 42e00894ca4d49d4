"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

StudyPath = Annotated[
    Path,
    typer.Argument(metavar="STUDY", help="A manifest, a folder that holds study.yaml, or one results file."),
]
Ours = Annotated[
    list[str] | None,
    typer.Option("--ours", metavar="NAME", help="The method to test against all others. May be repeated."),
]
Everything = Annotated[bool, typer.Option("--all", help="Print long listings in full.")]
