"""Compute, and what it buys: the frontier, and the price of each gain."""

from collections.abc import Sequence

from reportgen.document.alt_text import described
from reportgen.document.caveats import caveats
from reportgen.document.context import Context, levels_of, place_of
from reportgen.document.contrasts import intervals, unit_of
from reportgen.document.figures import Axis, Figure, ScatterPlot, Spot
from reportgen.document.grid.captions import summary_of
from reportgen.document.grid.cells import spread_of
from reportgen.document.lines import score_axis, spans_decades
from reportgen.document.nodes import Block, Bullets, Paragraph, Section
from reportgen.document.places import flat, for_panels, for_rows, panel_title, panels_note, shared, title
from reportgen.document.prose import Part, bracketed, grouped, joined, listed, rich, sentence
from reportgen.document.sections.compute import compute_table, hardware
from reportgen.document.sheets import SCORE_FIELDS, sheet
from reportgen.document.statements.efficiency import efficiency_statements, frontier_facts
from reportgen.document.tables import MISSING, Cell, Column, RowGroup, Table, TextCell
from reportgen.document.text import Rich, plain
from reportgen.report.findings import Difference, Estimate, Fact

_MOST_PANELS = 6
_MOST_COSTS = 3
_MANY_METHODS = 12
_MOST_ROWS = 30


def efficiency(ctx: Context) -> Section | None:
    table, compute = compute_table(ctx), ctx.study.compute
    if not table and not (compute.hardware or compute.unreported):
        return None
    statements, facts = tuple(efficiency_statements(ctx)[:6]), frontier_facts(ctx)
    frontier = _Frontier(ctx, facts)
    spent = joined(
        [
            _totals(ctx),
            None if table else hardware(ctx),
            sentence("Not reported: ", compute.unreported) if compute.unreported else None,
        ]
    )
    blocks: list[Block | None] = [
        Bullets(statements) if statements else None,
        table if ctx.scores else None,  # Otherwise page one has it.
        Paragraph(spent) if spent else None,
        frontier.figure() if facts else None,
        frontier.table() if len({fact.method for fact in facts}) > _MANY_METHODS else None,
        _price_table(ctx),
        *caveats(ctx, [*ctx.costs, *facts]),
        sheet(ctx, "all-costs", ctx.costs, SCORE_FIELDS) if ctx.costs else None,
        sheet(ctx, "all-frontiers", facts, ("value",)) if facts else None,
    ]
    return Section(
        ctx.ids.section("compute"), "Compute and efficiency" if facts else "Compute", tuple(filter(None, blocks))
    )


def _totals(ctx: Context) -> Rich:
    totals = grouped((each for each in ctx.report.select(Fact, "cost", "total") if each.value), lambda each: each.cost)
    amounts = (
        rich(
            joined([ctx.formats.of(own[0])(sum(each.value or 0 for each in own)), ctx.catalog.cost(name).unit]),
            " of ",
            ctx.labels.cost_in_text(name),
        )
        for name, own in totals.items()
    )
    return sentence("all logged runs together took ", listed(amounts)) if totals else ()


class _Frontier:
    def __init__(self, ctx: Context, facts: Sequence[Fact]) -> None:
        self._ctx, self._facts = ctx, facts
        self._costs = {(each.method, each.dataset, each.cost, levels_of(each)): each for each in ctx.costs}
        by_cost = grouped(ctx.headline(facts), lambda fact: fact.cost)
        names = [cost.name for cost in ctx.catalog.costs if cost.name in by_cost][:_MOST_PANELS]
        self._places = [
            own for name in names for own in for_panels(ctx, by_cost[name], most=_MOST_PANELS // len(names))
        ]

    def _pairs(self, facts: Sequence[Fact]) -> list[tuple[Fact, Estimate, Estimate]]:
        found = [
            (
                fact,
                self._costs.get((fact.method, fact.dataset, fact.cost, levels_of(fact))),
                self._ctx.score_of(fact.method, fact),
            )
            for fact in facts
        ]
        return [
            (fact, cost, score)
            for fact, cost, score in found
            if cost and score and cost.value is not None and score.value is not None
        ]

    def figure(self) -> Figure:
        ctx, facts = self._ctx, flat(self._places)
        lead = sentence("score against cost", shared(ctx, facts))
        bars = intervals(ctx, [score for _, _, score in self._pairs(facts)])
        caption: list[Part] = [
            lead,
            "The staircase joins the frontier: the methods that no other matches on both.",
            rich("Bars: ", bars) if bars else None,
            panels_note(self._places, ctx.at_main(self._facts)),
        ]
        return described(ctx.ids("frontier"), caption, tuple(map(self._panel, self._places)))

    def _panel(self, facts: Sequence[Fact]) -> ScatterPlot:
        ctx = self._ctx
        spots = tuple(self._spot(*pair) for pair in self._pairs(facts))
        x = Axis(ctx.labels.cost_axis(facts[0].cost), log=spans_decades([spot.x for spot in spots], 15))
        return ScatterPlot(panel_title(ctx, facts[0], self._places), x, score_axis(ctx, facts[0]), spots)

    def _spot(self, fact: Fact, cost: Estimate, score: Estimate) -> Spot:
        ctx = self._ctx
        x, y = ctx.formats.of(cost), ctx.formats.of(score)
        return Spot(
            ctx.labels.method(fact.method).text,
            ctx.look(fact.method),
            x.plotted(cost.value or 0),
            y.plotted(score.value or 0),
            x.span(cost.low, cost.high),
            y.span(score.low, score.high),
            "frontier" if fact.value else "within_noise" if fact.details.get("within_noise") else "dominated",
        )

    def table(self) -> Table:
        """Names the frontier where the figure is too crowded to."""
        ctx, facts = self._ctx, self._places[0]
        every = sorted((pair for pair in self._pairs(facts) if pair[0].value), key=lambda pair: pair[1].value or 0)
        shown = (
            every
            if len(every) <= _MOST_ROWS
            else [every[index * (len(every) - 1) // (_MOST_ROWS - 1)] for index in range(_MOST_ROWS)]
        )
        rows = tuple(
            (
                TextCell(ctx.labels.method_row(fact.method)),
                ctx.formats.cell(cost),
                ctx.formats.cell(score, spread_of(score)),
            )
            for fact, cost, score in shown
        )
        first = facts[0]
        columns = (
            Column(("Method",), "label"),
            Column(ctx.labels.cost_heading(first.cost), better="lower"),
            Column(
                ctx.labels.metric_heading(first.metric, first.dataset),
                better=ctx.catalog.metric(first.metric, first.dataset).better,
            ),
        )
        lead = sentence(
            f"The frontier among {len(facts):,} methods",
            shared(ctx, facts),
            ", cheapest first: no other method is as good and as cheap",
        )
        cut = [(f"The table shows {len(shown)} of the {len(every):,} on the frontier, evenly spaced.",)] * (
            len(shown) < len(every)
        )
        caption = joined([lead, summary_of(ctx, [score for _, _, score in shown])])
        return Table(
            ctx.ids("frontier-methods"),
            caption,
            columns,
            (RowGroup(rows),),
            notes=tuple(cut),
            full_data=ctx.ids("all-frontiers") if cut else "",
        )


def _price_table(ctx: Context) -> Table | None:
    ratios = {
        (each.method, each.baseline, each.dataset, levels_of(each), each.cost): each
        for each in ctx.report.select(Fact, "cost", "ratio")
    }
    gains = {
        (each.method, each.baseline, place_of(each), each.cost): each
        for each in ctx.report.select(Fact, "cost", "gain_per_cost")
    }
    priced = {key[:4] for key in ratios}
    findings = [
        each
        for each in ctx.headline(ctx.comparisons)
        if (each.method, each.baseline, each.dataset, levels_of(each)) in priced
    ]
    if not findings or not (ctx.ours or ctx.study.baselines):
        return None
    places = for_rows(ctx, findings, 20)
    shown, firsts = flat(places), [own[0] for own in places]
    names = [cost.name for cost in ctx.catalog.costs if any(key[4] == cost.name for key in ratios)][:_MOST_COSTS]
    several = len({each.method for each in shown}) > 1

    def row(finding: Difference) -> tuple[Cell, ...]:
        pair = (finding.method, finding.baseline)
        facts = [
            fact
            for name in names
            for fact in (
                ratios.get((*pair, finding.dataset, levels_of(finding), name)),
                gains.get((*pair, place_of(finding), name)),
            )
        ]
        labels = (TextCell((ctx.labels.method(name),)) for name in pair[not several :])
        return (*labels, ctx.formats.cell(finding), *(ctx.formats.cell(fact) if fact else MISSING for fact in facts))

    who = "each method" if several else ctx.labels.method(shown[0].method)
    caption: list[Part] = [
        sentence("what ", who, " gains and pays against each baseline", shared(ctx, shown, " in ")),
        sentence("difference: its score minus the baseline’s", unit_of(ctx, shown)),
        "Ratio: its cost over the baseline’s. Gain per unit: the improvement divided by the extra cost.",
    ]
    columns = (
        *[Column(("Method",), "label")] * several,
        Column(("Baseline",), "label"),
        Column(("Difference",)),
        *(each for name in names for each in _price_columns(ctx, name)),
    )
    groups = tuple(RowGroup(tuple(map(row, own)), title(ctx, own[0], firsts)) for own in places)
    dashes = any(cell == MISSING for group in groups for cells in group.rows for cell in cells)
    notes = [
        ("A dash means that the cost is not known or, for a gain per unit, that the method costs no more.",)
    ] * dashes
    cut = [(f"The table shows {len(shown):,} of {len(findings):,} comparisons.",)] * (len(shown) < len(findings))
    return Table(ctx.ids("efficiency"), joined(caption), columns, groups, stub=1 + several, notes=(*notes, *cut))


def _price_columns(ctx: Context, name: str) -> tuple[Column, Column]:
    unit = joined([ctx.formats.cost(name).prefix, ctx.catalog.cost(name).unit])
    spanners = (rich(ctx.labels.cost(name), bracketed(unit) if plain(unit) != ctx.labels.cost(name).text else None),)
    return Column(("Ratio",), spanners=spanners), Column(("Gain per unit",), spanners=spanners)
