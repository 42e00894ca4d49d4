"""Differences and their tests, as table cells and as a forest plot."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from reportgen.document import wording
from reportgen.document.context import Context
from reportgen.document.figures import Axis, IntervalPlot, Point
from reportgen.document.places import panel_title
from reportgen.document.prose import bracketed, joined, rich, sentence
from reportgen.document.tables import MISSING, Cell, Column, NumberCell
from reportgen.document.text import Rich, Variable, plain
from reportgen.report.findings import Difference, Measured

D = TypeVar("D", bound=Difference)


def field_cell(ctx: Context, finding: Measured, field: str) -> NumberCell:
    text = ctx.formats.fields(finding).get(field)
    return NumberCell(text, key=finding.key) if text else MISSING


class TestColumns:
    """The difference, its p and its effect size. A column that would hold only dashes is left out."""

    def __init__(self, ctx: Context, findings: Sequence[Difference], heading: str) -> None:
        self._ctx, self._findings, self._heading = ctx, findings, heading
        self._tested = [each for each in findings if each.p is not None]
        self._effects = [each for each in findings if each.effect and each.effect.hedges_g is not None]

    @property
    def any_tested(self) -> bool:
        return bool(self._tested)

    def columns(self) -> list[Column]:
        interval = f" [{wording.level(self._ctx)} CI]" if any(each.low is not None for each in self._findings) else ""
        return [
            Column((self._heading + interval,)),
            *[Column((Variable("p"),))] * bool(self._tested),
            *[Column((Variable("g"),))] * bool(self._effects),
        ]

    def cells(self, finding: Difference) -> list[Cell]:
        p = "p_adjusted" if finding.p_adjusted is not None else "p"
        return [
            self._ctx.formats.cell(finding, "interval"),
            *[field_cell(self._ctx, finding, p)] * bool(self._tested),
            *[field_cell(self._ctx, finding, "effect")] * bool(self._effects),
        ]

    def legend(self) -> Rich:
        ctx = self._ctx
        test = joined([wording.test_names(self._tested), wording.correction(ctx, self._tested)], ", ")
        pairing = {each.paired for each in self._effects}
        scale = {True: " on the paired differences", False: " (on the paired differences, where paired)"}
        paired = scale[len(pairing) == 1] if True in pairing else ""
        return joined(
            [
                intervals(ctx, self._findings),
                rich(Variable("p"), ": two-sided ", test, ".") if test else "None of them could be tested.",
                rich(Variable("g"), ": Hedges’ effect size", paired, ".") if self._effects else None,
            ]
        )

    def notes(self) -> tuple[Rich, ...]:
        untested = [each for each in self._findings if each.p is None]
        if not untested or not self._tested:
            return ()
        reasons = list(dict.fromkeys(each.caveats[0] for each in untested if each.caveats))
        return (joined(["A dash means that no test was possible.", *reasons[:2]]),)


def intervals(ctx: Context, findings: Sequence[Measured]) -> Rich:
    """`95% t intervals over 5 runs, not adjusted for multiplicity.`"""
    bounded = [each for each in findings if each.low is not None]
    if not bounded:
        return ()
    size = wording.sample_size(bounded)
    adjusted = ", not adjusted for multiplicity" if len(bounded) > 1 else ""
    return sentence(
        wording.interval_names(ctx, bounded), "s" * (len(bounded) > 1), f" over {size}" if size else "", adjusted
    )


def unit_of(ctx: Context, findings: Sequence[Measured]) -> str:
    percent = {ctx.formats.of(each).percent for each in findings}
    return ", in percentage points" if percent == {True} else " (in points, for percentages)" if True in percent else ""


def forest(
    ctx: Context, places: Sequence[Sequence[D]], label: Callable[[D, Sequence[D]], Rich]
) -> tuple[IntervalPlot, ...]:
    """A panel for each place. A point takes the look of its baseline."""
    return tuple(
        IntervalPlot(
            panel_title(ctx, own[0], places),
            Axis(difference_axis(ctx, own[0])),
            tuple(_point(ctx, each, plain(label(each, own))) for each in own),
            reference=0.0,
        )
        for own in places
    )


def _point(ctx: Context, finding: Difference, label: str) -> Point:
    form = ctx.formats.of(finding)
    value, interval = form.plotted(finding.value or 0), form.span(finding.low, finding.high)
    return Point(label, ctx.look(finding.baseline), value, interval, hollow=not finding.significant)


def difference_axis(ctx: Context, finding: Measured) -> str:
    unit = " (points)" if ctx.formats.of(finding).percent else ""
    lower = " ↓" if ctx.catalog.metric(finding.metric, finding.dataset).better == "lower" else ""
    return f"Difference in {ctx.labels.metric_in_text(finding.metric, finding.dataset).text}{unit}{lower}"


def forest_legend(ctx: Context, findings: Sequence[Difference]) -> Rich:
    test = wording.testing(ctx, findings)
    if not test:
        return joined([intervals(ctx, findings), "None of the differences could be tested."])
    states = {each.significant for each in findings}
    marks = (
        "All are significant"
        if states == {True}
        else "None is significant"
        if states == {False}
        else "Filled points are significant"
    )
    return joined([intervals(ctx, findings), rich(marks, bracketed(test), ".")])
