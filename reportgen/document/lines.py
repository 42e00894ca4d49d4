"""Scores along a numeric axis, as the lines of a plot."""

from collections.abc import Callable, Sequence
from typing import Literal

from reportgen.document.context import Context
from reportgen.document.figures import Axis, Line
from reportgen.document.grid.fitting import leading_methods
from reportgen.document.prose import grouped
from reportgen.document.text import plain
from reportgen.report.findings import Estimate, Located

MOST_LINES = 8
_MOST_TICKS = 8

Position = Callable[[Estimate], float]


def drawn_methods(ctx: Context, scores: Sequence[Estimate]) -> list[str]:
    """Variants are drawn only where there is room beside the others."""
    methods = {score.method for score in scores}
    if len(methods) > 6:
        scores = [score for score in scores if not ctx.is_variant(score.method)] or scores
    return leading_methods(ctx, scores, MOST_LINES)


def lines(
    ctx: Context,
    scores: Sequence[Estimate],
    position: Position,
    style: Literal["points", "line"] = "points",
) -> tuple[Line, ...]:
    """One for each method, with its intervals as a band."""
    curves = grouped(
        sorted((each for each in scores if each.value is not None), key=position), lambda each: each.method
    )
    drawn = []
    for method in ctx.in_order(curves):
        own, form = curves[method], ctx.formats.of(curves[method][0])
        band = tuple(form.span(each.low, each.high) for each in own)
        y = tuple(form.plotted(each.value or 0) for each in own)
        label = ctx.labels.method(method).text
        drawn.append(Line(label, ctx.look(method), tuple(map(position, own)), y, band if any(band) else (), style))
    return tuple(drawn)


def position_axis(label: str, positions: Sequence[float]) -> Axis:
    ticks = tuple(sorted(set(positions)))
    return Axis(label, log=spans_decades(ticks, 8), ticks=ticks if len(ticks) <= _MOST_TICKS else ())


def spans_decades(values: Sequence[float], ratio: float) -> bool:
    """Whether a logarithmic axis is possible and would help."""
    return bool(values) and min(values) > 0 and max(values) / min(values) >= ratio


def score_axis(ctx: Context, at: Located) -> Axis:
    lower = " ↓" if ctx.catalog.metric(at.metric, at.dataset).better == "lower" else ""
    return Axis(plain(ctx.labels.metric_heading(at.metric, at.dataset)) + lower)


def methods_note(drawn: Sequence[str], scores: Sequence[Estimate], ctx: Context) -> str:
    """Says so where methods other than variants are left out."""
    every = {score.method for score in scores if not ctx.is_variant(score.method)} | set(drawn)
    return f"Shown for {len(set(drawn))} of {len(every):,} methods, chosen by mean rank." if every - set(drawn) else ""
