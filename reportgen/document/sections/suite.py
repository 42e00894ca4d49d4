"""Across a suite of datasets: ranks, aggregates and paired tests."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.document import wording
from reportgen.document.caveats import caveats
from reportgen.document.context import Context, place_of
from reportgen.document.contrasts import TestColumns, field_cell, unit_of
from reportgen.document.duels import outcome_cell
from reportgen.document.nodes import Block, Bullets, Paragraph, Section
from reportgen.document.places import by_place, flat, for_rows, shared, title
from reportgen.document.prose import bracketed, joined, listed, rich, sentence
from reportgen.document.sections.results import score_tables
from reportgen.document.sections.suite_figures import AGGREGATES, aggregates, leading, suite_figures
from reportgen.document.sheets import SCORE_FIELDS, TEST_FIELDS, sheet
from reportgen.document.statements.suite import friedman_at, mean_ranks, suite_differences, suite_statements
from reportgen.document.tables import MISSING, Cell, Column, NumberCell, RowGroup, Table, TextCell
from reportgen.document.text import Rich
from reportgen.manifest.subjects import Direction
from reportgen.report.findings import Estimate, Located, Series, SuiteDifference

_MOST_METHODS = 16
_MOST_ROWS = 32


def suite(ctx: Context) -> Section | None:
    ranks, differences = mean_ranks(ctx), suite_differences(ctx)
    if not ranks and not differences:
        return None
    statements, scores = tuple(suite_statements(ctx)[:8]), [*ranks, *aggregates(ctx)]
    extent = joined([_friedman(ctx, ranks), _left_out(ctx)])
    blocks: list[Block | None] = [
        Bullets(statements) if statements else None,
        Paragraph(extent) if extent else None,
        suite_table(ctx) if score_tables(ctx).headline else None,  # Otherwise page one has it.
        _comparisons(ctx, differences) if differences else None,
        *suite_figures(ctx),
        *caveats(ctx, [*scores, *differences]),
        sheet(ctx, "all-suite-scores", scores, ("statistic", *SCORE_FIELDS)),
        sheet(ctx, "all-suite-comparisons", differences, (*TEST_FIELDS, "wins", "ties", "losses"))
        if differences
        else None,
    ]
    return Section(ctx.ids.section("suite"), "Across datasets", tuple(filter(None, blocks)))


def _friedman(ctx: Context, ranks: Sequence[Estimate]) -> Rich:
    test = friedman_at(ctx, ctx.headline(ranks)[0]) if ranks else None
    if not test or test.p is None:
        return ()
    outcome = "finds" if test.p < ctx.alpha else "does not establish"
    statistic = rich("χ² = ", ctx.formats.number(test))
    return sentence(
        f"The Friedman test {outcome} that the methods’ ranks differ", bracketed(statistic, wording.p_equals(ctx, test))
    )


def _left_out(ctx: Context) -> Rich:
    listings = ctx.headline(ctx.report.select(Series, "suite", "datasets"))
    names = dict.fromkeys(
        str(name)
        for listing in listings
        for name, complete in zip(listing.columns["dataset"], listing.columns["complete"], strict=True)
        if not complete
    )
    if not names:
        return ()
    count = "One dataset is" if len(names) == 1 else f"{len(names):,} datasets are"
    return sentence(
        count,
        " left out of the ranks, since some method has no score there: ",
        listed(map(ctx.labels.dataset, names), 12),
    )


def suite_table(ctx: Context, headline_only: bool = False) -> Table | None:
    """Each method's mean rank and aggregates, the best rank first."""
    if not (every := mean_ranks(ctx)):
        return None
    chosen = ctx.headline(every) if headline_only or len(every) > _MOST_ROWS else every
    places = [leading(ctx, own, _MOST_METHODS) for own in by_place(ctx, chosen)]
    places = places[: max(1, _MOST_ROWS // len(places[0]))]
    ranks, firsts = flat(places), [own[0] for own in places]
    found = {(each.statistic, each.method, place_of(each)): each for each in [*ranks, *aggregates(ctx)]}
    statistics = [
        name
        for name in ("mean_rank", *AGGREGATES)
        if any((name, rank.method, place_of(rank)) in found for rank in ranks)
    ]
    shown = [each for rank in ranks for name in statistics if (each := found.get((name, rank.method, place_of(rank))))]
    bracketed_ones = {"mean", "iqm"} if len(statistics) > 3 else set(statistics)

    def group(own: Sequence[Estimate]) -> RowGroup:
        columns = [
            _column(ctx, [found.get((name, rank.method, place_of(rank))) for rank in own], name in bracketed_ones)
            for name in statistics
        ]
        names = (TextCell(ctx.labels.method_row(rank.method)) for rank in own)
        return RowGroup(tuple(zip(names, *columns, strict=True)), title(ctx, own[0], firsts))

    headers = {"mean_rank": "Mean rank", **AGGREGATES}
    columns = (Column((headers[name],), better=_direction(ctx, name, firsts)) for name in statistics)
    cut = [(f"The table shows {len(ranks):,} of {len(chosen):,} rows, chosen by mean rank.",)] * (
        len(ranks) < len(chosen)
    )
    return Table(
        ctx.ids("suite"),
        _suite_caption(ctx, ranks, shown, statistics),
        (Column(("Method",), "label"), *columns),
        tuple(map(group, places)),
        notes=tuple(cut),
        full_data=ctx.ids("all-suite-scores") if cut else "",
    )


def _direction(ctx: Context, statistic: str, places: Sequence[Located]) -> Direction | None:
    if statistic in ("mean_rank", "optimality_gap"):
        return "lower"
    directions = {
        "higher" if ctx.formats.is_normalized(at.metric) else ctx.catalog.metric(at.metric).better for at in places
    }
    return "higher" if directions == {"higher"} else "lower" if directions == {"lower"} else None


def _column(ctx: Context, findings: Sequence[Estimate | None], with_interval: bool) -> list[NumberCell]:
    cells = [ctx.formats.cell(each, "interval" if with_interval else "none") if each else MISSING for each in findings]
    rivals = [each for each in findings if each and each.value is not None and ctx.catalog.method(each.method).compare]
    better = _direction(ctx, rivals[0].statistic, rivals[:1]) if len(rivals) > 1 else None
    if not better:
        return cells
    best = ctx.formats.value((max if better == "higher" else min)(rivals, key=lambda each: each.value or 0))
    keys = {each.key for each in rivals}
    return [replace(cell, best=cell.value == best and cell.key in keys) for cell in cells]


def _suite_caption(
    ctx: Context, ranks: Sequence[Estimate], shown: Sequence[Estimate], statistics: Sequence[str]
) -> Rich:
    first = ranks[0]
    one_metric = len({rank.metric for rank in ranks}) == 1
    scale = "normalised " if ctx.formats.is_normalized(first.metric) else ""
    measure = (
        rich(scale, ctx.labels.metric_heading(first.metric) if not scale else ctx.labels.metric_in_text(first.metric))
        if one_metric
        else ("Scores",)
    )
    bounded = [each for each in shown if each.low is not None]
    return joined(
        [
            sentence(measure, f" across {wording.sample_size(ranks) or 'the datasets'}", shared(ctx, ranks)),
            "Mean and median are over the datasets’ means." if "mean" in statistics else None,
            "IQM: the mean of the middle half of all runs." if "iqm" in statistics else None,
            "Optimality gap: the mean shortfall from a perfect score, as a fraction."
            if "optimality_gap" in statistics
            else None,
            sentence("brackets: ", wording.interval_names(ctx, bounded), "s over runs, on this suite")
            if bounded
            else None,
            "Bold: best." if len(ranks) > 1 else None,
        ]
    )


def _comparisons(ctx: Context, differences: Sequence[SuiteDifference]) -> Table:
    places = for_rows(ctx, differences, _MOST_ROWS)
    shown, firsts = flat(places), [own[0] for own in places]
    tests = TestColumns(ctx, shown, "Difference")
    chances = {
        (each.method, each.baseline, place_of(each)): each
        for each in ctx.report.select(Estimate, "suite", "probability_of_improvement")
    }
    several, counts = len({each.method for each in shown}) > 1, any(each.wins is not None for each in shown)

    def row(finding: SuiteDifference) -> tuple[Cell, ...]:
        chance = chances.get((finding.method, finding.baseline, place_of(finding)))
        return (
            *(TextCell((ctx.labels.method(name),)) for name in (finding.method, finding.baseline)[not several :]),
            *(field_cell(ctx, finding, field) for field in ("wins", "ties", "losses") if counts),
            *tests.cells(finding),
            *[ctx.formats.cell(chance) if chance else MISSING] * bool(chances),
            *[outcome_cell(finding)] * tests.any_tested,
        )

    columns = (
        *[Column(("Method",), "label")] * several,
        Column(("Baseline",), "label"),
        *(Column((name,)) for name in "WTL" if counts),
        *tests.columns(),
        *[Column(("PI",))] * bool(chances),
        *[Column(("Outcome",), "label")] * tests.any_tested,
    )
    who = "each method" if several else ctx.labels.method(shown[0].method)
    normalised = "normalised " if all(ctx.formats.is_normalized(each.metric) for each in shown) else ""
    caption = [
        sentence(who, " against each baseline across the datasets", shared(ctx, shown, " in ")),
        "W, T, L: the datasets on which its mean is better, tied and worse." if counts else None,
        sentence(
            f"Difference: the mean over datasets of its {normalised}score minus the baseline’s", unit_of(ctx, shown)
        ),
        tests.legend(),
        "PI: the probability that one of its runs beats one of the baseline’s, averaged over datasets."
        if chances
        else None,
    ]
    cut = [(f"The table shows {len(shown):,} of {len(differences):,} comparisons.",)] * (len(shown) < len(differences))
    groups = tuple(RowGroup(tuple(map(row, own)), title(ctx, own[0], firsts)) for own in places)
    full_data = ctx.ids("all-suite-comparisons") if cut else ""
    return Table(
        ctx.ids("suite-comparisons"),
        joined(caption),
        columns,
        groups,
        1 + several,
        (*tests.notes(), *cut),
        full_data=full_data,
    )
