"""`reportgen schema`."""

from typing import Annotated, Literal

import typer


def schema(
    name: Annotated[Literal["manifest", "report"], typer.Argument(metavar="[manifest|report]")] = "manifest",
) -> None:
    """Print the JSON Schema of the manifest or of report.json."""
    from reportgen.report.schemas import schema_text

    print(schema_text(name), end="")
