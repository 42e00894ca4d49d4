"""Scores as the points of a figure."""

from collections.abc import Iterable

from reportgen.document.context import Context
from reportgen.document.figures import Point
from reportgen.report.findings import FEW_ITEMS_CAVEAT, Measured


def score_point(ctx: Context, finding: Measured, row: str, *, dodged: bool) -> Point:
    """Where several methods share the row, they are `dodged` in it and a legend names them."""
    form = ctx.formats.of(finding)
    return Point(
        ctx.labels.method(finding.method).text if dodged else row,
        ctx.look(finding.method),
        form.plotted(finding.value or 0),
        form.span(finding.low, finding.high),
        hollow=FEW_ITEMS_CAVEAT in finding.caveats,
        row=row if dodged else "",
    )


def hollow_note(findings: Iterable[Measured]) -> str:
    return "Hollow points rest on fewer than 30 items." * any(FEW_ITEMS_CAVEAT in each.caveats for each in findings)
