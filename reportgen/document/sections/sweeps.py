"""How each method's configuration was picked, and how the scores respond to a numeric factor."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from reportgen.document import wording
from reportgen.document.alt_text import described
from reportgen.document.caveats import caveats
from reportgen.document.context import Context
from reportgen.document.contrasts import intervals
from reportgen.document.figures import Figure, IntervalPlot, LinePlot, Point
from reportgen.document.grid.captions import summary_of
from reportgen.document.grid.cells import spread_of
from reportgen.document.lines import drawn_methods, lines, methods_note, position_axis, score_axis
from reportgen.document.nodes import Block, Paragraph, Section
from reportgen.document.places import flat, for_panels, for_rows, opener, panel_title, panels_note, shared, title
from reportgen.document.prose import Part, bracketed, grouped, joined, listed, rich, sentence
from reportgen.document.sheets import SCORE_FIELDS, sheet
from reportgen.document.tables import Cell, Column, NumberCell, RowGroup, Table, TextCell
from reportgen.document.text import Name, Ref, Rich
from reportgen.report.findings import Estimate

_MOST_CONFIGURATIONS = 20


def _number(level: str) -> float | None:
    try:
        number = float(level)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _split(score: Estimate, names: Sequence[str]) -> tuple[Estimate, dict[str, str]]:
    """The score as if it lay in the setting without these factors, and its levels of them."""
    rest = {name: level for name, level in score.setting.items() if name not in names}
    return score.model_copy(update={"setting": rest}), {
        name: score.setting[name] for name in names if name in score.setting
    }


class _Sweep:
    """Scores along some factors, which no longer split the places."""

    def __init__(self, scores: Sequence[Estimate], names: Sequence[str]) -> None:
        pairs = [_split(score, names) for score in scores]
        self.scores = [score for score, _ in pairs]
        self.levels: Mapping[str, dict[str, str]] = {score.key: levels for score, levels in pairs}

    def position(self, name: str, score: Estimate) -> float:
        return _number(self.levels[score.key][name]) or 0.0

    def along(self, name: str) -> list[Estimate]:
        return [
            each
            for each in self.scores
            if each.value is not None and _number(self.levels[each.key].get(name, "")) is not None
        ]

    def plot(self, ctx: Context, name: str, places: Sequence[Sequence[Estimate]]) -> tuple[LinePlot, ...]:
        position = partial(self.position, name)
        return tuple(
            LinePlot(
                panel_title(ctx, own[0], places),
                position_axis(ctx.labels.factor(name).text, list(map(position, own))),
                score_axis(ctx, own[0]),
                lines(ctx, own, position),
            )
            for own in places
        )


def selection(ctx: Context) -> Section | None:
    scores = ctx.report.select(Estimate, "selection", "score")
    if not scores or not ctx.study.select:
        return None
    sweep = _Sweep(scores, ctx.study.select.over)
    table = _table(ctx, sweep, ctx.study.select.over)
    blocks: list[Block] = [
        Paragraph(_summary(ctx, sweep, table)),
        table,
        *_figures(ctx, sweep, ctx.study.select.over),
        *caveats(ctx, sweep.scores),
        sheet(ctx, "all-configurations", scores, ("chosen", *SCORE_FIELDS)),
    ]
    return Section(ctx.ids.section("selection"), "Choice of configuration", tuple(blocks))


def _contests(sweep: _Sweep) -> dict[tuple[object, ...], list[Estimate]]:
    return grouped(sweep.scores, _contest)


def _contest(score: Estimate) -> tuple[object, ...]:
    return score.method, score.dataset, score.size, *sorted(score.setting.items())


def _summary(ctx: Context, sweep: _Sweep, table: Table) -> Rich:
    counts = [len(own) for own in _contests(sweep).values()]
    where = ctx.labels.setting(ctx.study.select.where) if ctx.study.select else ()
    metric = ctx.labels.metric_in_text(sweep.scores[0].metric, sweep.scores[0].dataset)
    given = f"Each method was given {wording.count_range(counts, 'configuration')}"
    return rich(
        given,
        ", and is reported at the one with the best mean ",
        metric,
        bracketed(where),
        ". ",
        Ref(table.id),
        " lists the choices.",
    )


def _table(ctx: Context, sweep: _Sweep, over: Sequence[str]) -> Table:
    chosen, contests = [score for score in sweep.scores if score.chosen], _contests(sweep)
    places = for_rows(ctx, chosen or sweep.scores, 40)
    shown, firsts = flat(places), [own[0] for own in places]

    def row(score: Estimate) -> tuple[Cell, ...]:
        levels = (TextCell((Name(sweep.levels[score.key].get(name) or "–"),)) for name in over)
        tried = NumberCell(f"{len(contests[_contest(score)]):,}")
        return (
            TextCell(ctx.labels.method_row(score.method)),
            tried,
            *levels,
            ctx.formats.cell(score, spread_of(score)),
        )

    first = shown[0]
    columns = (
        Column(("Method",), "label"),
        Column(("Configurations",)),
        *(Column((ctx.labels.factor(name),), "mark", (("Chosen",),)) for name in over),
        Column(
            ctx.labels.metric_heading(first.metric, first.dataset),
            better=ctx.catalog.metric(first.metric, first.dataset).better,
        ),
    )
    lead = sentence(
        "how many configurations each method was given",
        shared(ctx, shown),
        ", the one chosen, and the score that chose it",
    )
    groups = tuple(
        RowGroup(
            tuple(row(each) for each in sorted(own, key=lambda each: ctx.methods.index(each.method))),
            title(ctx, own[0], firsts),
        )
        for own in places
    )
    cut = [(f"The table shows {len(shown):,} of {len(chosen):,} choices.",)] * (len(shown) < len(chosen))
    full_data = ctx.ids("all-configurations") if cut else ""
    return Table(
        ctx.ids("selection"),
        joined([lead, summary_of(ctx, shown)]),
        columns,
        groups,
        notes=tuple(cut),
        full_data=full_data,
    )


def _figures(ctx: Context, sweep: _Sweep, over: Sequence[str]) -> Iterator[Figure]:
    numeric = [name for name in over if len({sweep.position(name, each) for each in sweep.along(name)}) > 1]
    for name in numeric[:4]:
        best = [_best(ctx, own) for own in grouped(sweep.along(name), partial(_at_level, sweep, name)).values()]
        methods = drawn_methods(ctx, best)
        places = for_panels(ctx, [score for score in best if score.method in methods])
        others = listed(ctx.labels.factor(other) for other in over if other != name)
        lead = sentence(
            "the score that chose the configuration, against ", ctx.labels.factor(name), shared(ctx, flat(places))
        )
        caption: list[Part] = [
            lead,
            sentence("each point is at the best ", others) if others else None,
            _bands(ctx, places),
            panels_note(places, best),
            methods_note(methods, best, ctx),
        ]
        yield described(ctx.ids("sweep", name), caption, sweep.plot(ctx, name, places))
    if not numeric and any(score.value is not None for score in sweep.scores):
        yield _configurations(ctx, sweep)


def _at_level(sweep: _Sweep, name: str, score: Estimate) -> tuple[object, ...]:
    return *_contest(score), sweep.position(name, score)


def _best(ctx: Context, scores: Sequence[Estimate]) -> Estimate:
    sign = ctx.catalog.metric(scores[0].metric, scores[0].dataset).sign
    return max(scores, key=lambda score: sign * (score.value or 0))


def _bands(ctx: Context, places: Sequence[Sequence[Estimate]]) -> Rich:
    bands = intervals(ctx, flat(places))
    return rich("Bands: ", bands) if bands else ()


def _configurations(ctx: Context, sweep: _Sweep) -> Figure:
    valued = [score for score in sweep.scores if score.value is not None]
    places = [
        sorted(own, key=lambda each: not each.chosen)[:_MOST_CONFIGURATIONS] for own in for_panels(ctx, valued, most=4)
    ]

    def point(score: Estimate) -> Point:
        form, label = (
            ctx.formats.of(score),
            f"{ctx.labels.method(score.method).text}: {', '.join(sweep.levels[score.key].values())}",
        )
        return Point(
            label,
            ctx.look(score.method),
            form.plotted(score.value or 0),
            form.span(score.low, score.high),
            hollow=not score.chosen,
        )

    panels = tuple(
        IntervalPlot(
            panel_title(ctx, own[0], places),
            score_axis(ctx, own[0]),
            tuple(map(point, sorted(own, key=lambda each: ctx.methods.index(each.method)))),
        )
        for own in places
    )
    lead = sentence("the score of each configuration", shared(ctx, flat(places)))
    cut = (
        f"Shown for {len(flat(places)):,} of {len(valued):,} configurations."
        if len(flat(places)) < len(valued)
        else None
    )
    caption: list[Part] = [lead, "Filled points were chosen.", intervals(ctx, flat(places)), cut]
    return described(ctx.ids("sweep"), caption, panels)


def sensitivity(ctx: Context) -> Section | None:
    blocks: list[Block] = []
    for factor in (each for each in ctx.catalog.factors if each.numeric and len(each.levels) > 1):
        sweep = _Sweep(ctx.scores, [factor.name])
        if not (scores := sweep.along(factor.name)):
            continue
        methods = drawn_methods(ctx, scores)
        places = for_panels(ctx, [score for score in scores if score.method in methods])
        lead = sentence("scores against ", ctx.labels.factor(factor.name), shared(ctx, flat(places)))
        caption: list[Part] = [
            lead,
            _bands(ctx, places),
            panels_note(places, ctx.at_main(scores)),
            methods_note(methods, scores, ctx),
        ]
        figure = described(ctx.ids("sensitivity", factor.name), caption, sweep.plot(ctx, factor.name, places))
        blocks += [
            Paragraph(joined([_response(ctx, sweep, factor.name, places[0]), rich("See ", Ref(figure.id), ".")])),
            figure,
        ]
    return Section(ctx.ids.section("sensitivity"), "Sensitivity", tuple(blocks)) if blocks else None


def _response(ctx: Context, sweep: _Sweep, name: str, scores: Sequence[Estimate]) -> Rich:
    curves = grouped(scores, lambda score: score.method)
    method = next((each for each in ctx.ours if each in curves), next(iter(curves)))
    ordered = sorted(curves[method], key=lambda score: score.value or 0)
    low, high = (
        rich(wording.score(ctx, each), bracketed(ctx.labels.setting(sweep.levels[each.key])))
        for each in (ordered[0], ordered[-1])
    )
    metric = ctx.labels.metric_in_text(ordered[0].metric, ordered[0].dataset)
    who = rich(" of ", ctx.labels.method(method)) if method else None
    return sentence(
        opener(ctx, ordered[0]),
        "over the values of ",
        ctx.labels.factor(name),
        ", the ",
        metric,
        who,
        " ranges from ",
        low,
        " to ",
        high,
    )
