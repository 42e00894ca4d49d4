"""Scores against the amount of training data, with the fitted power law."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.document.alt_text import described
from reportgen.document.caveats import caveats
from reportgen.document.context import Context, levels_of, place_of
from reportgen.document.contrasts import intervals
from reportgen.document.figures import Figure, Line, LinePlot
from reportgen.document.grid.curves import curve_table
from reportgen.document.grid.layout import SIZE
from reportgen.document.lines import drawn_methods, lines, methods_note, position_axis, score_axis
from reportgen.document.nodes import Block, Bullets, Section
from reportgen.document.places import flat, for_panels, for_rows, panel_title, panels_note, shared, title
from reportgen.document.prose import Part, joined, rich, sentence
from reportgen.document.sheets import SCORE_FIELDS, sheet
from reportgen.document.statements.curves import curve_statements, over_sizes, target_text
from reportgen.document.tables import MISSING, Cell, Column, NumberCell, RowGroup, Table, TextCell
from reportgen.document.text import Variable
from reportgen.report.findings import Difference, Estimate, Fact, Located

_FIT_POINTS = 24


def learning_curves(ctx: Context) -> Section | None:
    every = over_sizes(ctx)
    scores = [score for score in every if score.value is not None and not _is_training(ctx, score)]
    if not scores:
        return None
    differences = ctx.report.select(Difference, "curve", "difference")
    statements = tuple(curve_statements(ctx)[:6])
    blocks: list[Block | None] = [
        Bullets(statements) if statements else None,
        _figure(ctx, scores),
        curve_table(ctx, "learning-curve", SIZE, scores, differences, "all-curves"),
        _fit_table(ctx),
        *caveats(ctx, [*scores, *differences]),
        sheet(ctx, "all-curves", every, SCORE_FIELDS),
    ]
    return Section(ctx.ids.section("learning-curves"), "Learning curves", tuple(filter(None, blocks)))


def _is_training(ctx: Context, score: Estimate) -> bool:
    return bool(ctx.catalog.metric(score.metric, score.dataset).training_of)


def training_beside(ctx: Context, held_out: Sequence[Estimate], curves: Sequence[Estimate]) -> list[Estimate]:
    """The scores on the training data that belong in the panel of these."""
    first, methods = held_out[0], {score.method for score in held_out}
    return [
        score
        for score in curves
        if score.method in methods and (score.dataset, levels_of(score)) == (first.dataset, levels_of(first))
        if ctx.catalog.metric(score.metric, score.dataset).training_of == first.metric
    ]


def as_training(ctx: Context, drawn: Sequence[Line], scores: Sequence[Estimate], beside: Located) -> Iterator[Line]:
    """On the held-out score's scale, which an unreported metric need not share."""
    ratio = ctx.formats.of(beside).scale / ctx.formats.of(scores[0]).scale if scores else 1
    return (replace(line, y=tuple(y * ratio for y in line.y), band=(), role="training") for line in drawn)


def _size(score: Estimate) -> float:
    return score.size or 0.0


def _figure(ctx: Context, scores: Sequence[Estimate]) -> Figure:
    every = for_panels(ctx, scores, most=9, all_up_to=2)
    methods = drawn_methods(ctx, flat(every))
    places = [kept for own in every if (kept := [score for score in own if score.method in methods])]
    panels = tuple(_panel(ctx, own, panel_title(ctx, own[0], places)) for own in places)
    roles = {line.role for panel in panels for line in panel.lines}
    lead = sentence("learning curves", shared(ctx, flat(places), " of "))
    bands = intervals(ctx, flat(places))
    caption: list[Part] = [
        lead,
        rich("Bands: ", bands) if bands else None,
        "Faint lines are scores on the training data." if "training" in roles else None,
        "The smooth line is the fitted power law." if "fit" in roles else None,
        "The horizontal line is the target." if any(panel.reference is not None for panel in panels) else None,
        panels_note(places, ctx.at_main(scores)),
        methods_note(methods, scores, ctx),
    ]
    return described(ctx.ids("learning-curves"), caption, panels)


def _panel(ctx: Context, scores: Sequence[Estimate], name: str) -> LinePlot:
    first = scores[0]
    training = training_beside(ctx, scores, over_sizes(ctx))
    if len({score.method for score in training}) > 3 and ctx.ours:
        training = [score for score in training if score.method in ctx.ours]
    drawn = (
        *lines(ctx, scores, _size),
        *as_training(ctx, lines(ctx, training, _size), training, first),
        *_fits(ctx, scores),
    )
    target = ctx.study.curves.target.get(first.metric)
    reference = None if target is None else ctx.formats.of(first).plotted(target)
    return LinePlot(
        name, position_axis("Training-set size", list(map(_size, scores))), score_axis(ctx, first), drawn, reference
    )


def _facts(ctx: Context, statistic: str) -> dict[tuple[object, ...], Fact]:
    return {(fact.method, place_of(fact)): fact for fact in ctx.report.select(Fact, "curve", statistic)}


def _fits(ctx: Context, scores: Sequence[Estimate]) -> Iterator[Line]:
    """Drawn only where the report extrapolates from them."""
    fits, needs = _facts(ctx, "fit"), _facts(ctx, "size_needed")
    for method in dict.fromkeys(score.method for score in scores):
        fit, need = (facts.get((method, place_of(scores[0]))) for facts in (fits, needs))
        sizes = [_size(score) for score in scores if score.method == method]
        if fit and fit.value is not None and need and need.value and min(sizes) > 0:
            a, b, c = (float(fit.details[name] or 0) for name in "abc")
            growth = max(*sizes, need.value) / min(sizes)
            x = tuple(min(sizes) * growth ** (step / _FIT_POINTS) for step in range(_FIT_POINTS + 1))
            y = tuple(ctx.formats.of(scores[0]).plotted(a - b * size**-c) for size in x)
            yield Line(ctx.labels.method(method).text, ctx.look(method), x, y, style="line", role="fit")


def _fit_table(ctx: Context) -> Table | None:
    fits, needs = _facts(ctx, "fit"), _facts(ctx, "size_needed")
    wanted = [fact for fact in needs.values() if not ctx.is_variant(fact.method)]
    fitted = [
        fact for fact in ctx.headline(fits.values()) if fact.value is not None and not ctx.is_variant(fact.method)
    ]
    if not wanted and not fitted:
        return None
    places = for_rows(ctx, wanted or fitted, 24)
    shown, firsts = flat(places), [own[0] for own in places]

    def row(at: Fact) -> tuple[Cell, ...]:
        fit, need = (facts.get((at.method, place_of(at))) for facts in (fits, needs))
        further = [NumberCell(target_text(ctx, need).removesuffix("%")), ctx.formats.cell(need)] if need else []
        return (TextCell(ctx.labels.method_row(at.method)), *_fit_cells(ctx, fit), *further)

    headers = [("Limit ", Variable("a")), ("Exponent ", Variable("c")), *[("Target",), ("Size needed",)] * bool(wanted)]
    caption = rich(
        sentence("power laws fitted to the learning curves", shared(ctx, shown, " of "), " by least squares"),
        rich(
            " The score at size ",
            Variable("n"),
            " is ",
            Variable("a"),
            " − ",
            Variable("b"),
            " / ",
            Variable("n"),
            " to the power ",
            Variable("c"),
            ".",
        ),
        " The size needed is a rough guide." if wanted else " Curves that no power law fits are left out.",
    )
    refusals = list(dict.fromkeys(fact.caveats[0] for fact in shown if fact.value is None and fact.caveats))
    notes = (joined(["A dash means that no estimate is given.", *refusals[:3]]),) if refusals else ()
    groups = tuple(RowGroup(tuple(map(row, own)), title(ctx, own[0], firsts)) for own in places)
    return Table(
        ctx.ids("power-laws"), caption, (Column(("Method",), "label"), *map(Column, headers)), groups, notes=notes
    )


def _fit_cells(ctx: Context, fit: Fact | None) -> tuple[Cell, Cell]:
    if fit is None or fit.value is None:
        return MISSING, MISSING
    limit = ctx.formats.score(fit.metric, fit.dataset)(float(fit.details["a"] or 0))
    return NumberCell(limit), ctx.formats.cell(fit)
