"""`reportgen diff`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reportgen.cli.arguments import Everything
from reportgen.cli.terminal import capped, print_problems, say, showing_progress
from reportgen.problems import Problems, StudyError, counted

if TYPE_CHECKING:
    from reportgen.diff import Changes

_HELP = "A build folder, a report.json or a bundle."


def diff(
    old: Annotated[Path, typer.Argument(metavar="OLD", help=_HELP)],
    new: Annotated[Path, typer.Argument(metavar="NEW", help=_HELP)],
    everything: Everything = False,
) -> None:
    """Show which verdicts, marks and numbers moved between two builds or bundles.

    Exits with 1 if anything printed has changed, or an input, or the manifest.
    """
    problems, reports = Problems(), []
    with showing_progress():
        from reportgen.diff import compare, load_report

        for path in (old, new):
            try:
                reports.append(load_report(path, problems))
            except StudyError as error:
                problems.extend(error.problems)
        problems.raise_errors()
        changes = compare(*reports)
    print_problems(problems)
    say("\n\n".join(_paragraphs(changes, everything)))
    raise typer.Exit(1 if changes else 0)


def _paragraphs(changes: "Changes", everything: bool) -> Iterator[str]:
    if not changes:
        yield "No differences: the verdicts, the marks, the printed numbers and the inputs are the same."
    elif not changes.changes_conclusions:
        yield "No verdict, significance mark or best method changed."
    sections = {
        "Verdicts that changed": changes.verdicts,
        "Significance that changed": changes.significance,
        "Best methods that changed": changes.best,
        "Numbers that moved, as printed": changes.numbers,
        "Findings that are gone": changes.removed,
        "New findings": changes.added,
        "Inputs that changed": changes.inputs,
        "Changes to the manifest": changes.manifest,
    }
    for title, lines in sections.items():
        if lines:
            in_full = everything or lines is changes.verdicts
            yield "\n".join([f"{title} ({len(lines):,})", *capped((f"  {line}" for line in lines), in_full, 25)])
    if changes.unseen:
        yield f"{counted(changes.unseen, 'value')} moved by too little to show in print."
