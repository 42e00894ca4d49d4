"""`reportgen bundle`."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from reportgen.cli.arguments import Ours, StudyPath
from reportgen.cli.terminal import print_problems, say, showing_progress
from reportgen.problems import counted


def bundle(
    out: Annotated[Path, typer.Option(metavar="FILE.zip", help="The archive to write.")],
    study: StudyPath = Path(),
    ours: Ours = None,
    anonymous: Annotated[
        bool, typer.Option("--anonymous", help="Leave the authors out, and list what may still give them away.")
    ] = False,
    withhold: Annotated[
        Literal["predictions"] | None,
        typer.Option(metavar="predictions", help="Keep the hashes of the per-item files, and leave their rows out."),
    ] = None,
) -> None:
    """Archive a study's inputs and outputs in one zip that anyone can verify."""
    with showing_progress():
        from reportgen.bundle.pack import pack

        packed = pack(study, out, ours=ours or (), anonymous=anonymous, withhold=withhold is not None)
    print_problems(packed.problems)
    size = f"{packed.size / 1e6:,.1f} MB" if packed.size >= 1e6 else f"{packed.size / 1e3:.0f} kB"
    withheld = f", the hashes of {counted(packed.withheld, 'withheld file')}" if packed.withheld else ""
    say(f"Wrote {out} ({size}): {counted(packed.inputs, 'input file')}{withheld}, the manifest and all outputs.")
    say(f"SHA-256: {packed.sha256}")
    say(f"Check it with: reportgen verify {shlex.quote(str(out))}")
