"""The power laws fitted to the learning curves, and the data that they say a target needs."""

from collections.abc import Iterator, Sequence

from reportgen.document.context import Context, place_of
from reportgen.document.figures import Line
from reportgen.document.listing import Field, abridged, listing, method_field
from reportgen.document.places import flat, for_rows, shared
from reportgen.document.prose import joined, rich, sentence
from reportgen.document.sheets import sheet
from reportgen.document.statements.curves import target_text
from reportgen.document.tables import MISSING, Cell, Column, NumberCell, Sheet, Table
from reportgen.document.text import Variable
from reportgen.report.findings import Estimate, Fact

_FIT_POINTS = 24
_MOST_ROWS = 24


def _facts(ctx: Context, statistic: str) -> dict[tuple[object, ...], Fact]:
    return {(fact.method, place_of(fact)): fact for fact in ctx.report.select(Fact, "curve", statistic)}


def fitted_lines(ctx: Context, scores: Sequence[Estimate]) -> Iterator[Line]:
    """Drawn only where the report extrapolates from them."""
    fits, needs = _facts(ctx, "fit"), _facts(ctx, "size_needed")
    for method in dict.fromkeys(score.method for score in scores):
        fit, need = (facts.get((method, place_of(scores[0]))) for facts in (fits, needs))
        sizes = [score.size or 0.0 for score in scores if score.method == method]
        if fit and fit.value is not None and need and need.value and min(sizes) > 0:
            a, b, c = (float(fit.details[name] or 0) for name in "abc")
            growth = max(*sizes, need.value) / min(sizes)
            x = tuple(min(sizes) * growth ** (step / _FIT_POINTS) for step in range(_FIT_POINTS + 1))
            y = tuple(ctx.formats.of(scores[0]).plotted(a - b * size**-c) for size in x)
            yield Line(ctx.labels.method(method).text, ctx.look(method), x, y, style="line", role="fit")


def fit_table(ctx: Context) -> Table | None:
    fits, needs = _facts(ctx, "fit"), _facts(ctx, "size_needed")
    fitted = [fact for fact in ctx.headline(fits.values()) if fact.value is not None]
    every = [fact for fact in needs.values() or fitted if not ctx.is_variant(fact.method)]
    if not every:
        return None
    places = for_rows(ctx, every, _MOST_ROWS)
    shown = flat(places)
    reasons = dict.fromkeys(fact.caveats[0] for fact in shown if fact.value is None and fact.caveats)
    dash = joined(["A dash means that no estimate is given.", *list(reasons)[:3]])
    a, b, c, n = map(Variable, "abcn")
    law = rich(
        "By least squares, the score at size ", n, " is ", a, " − ", b, "/", n, " with ", n, " raised to ", c, "."
    )
    fields: list[Field[Fact]] = [
        method_field(ctx),
        Field(Column(("Limit ", a)), lambda at: _limit(ctx, fits.get((at.method, place_of(at)))), law, dash),
        Field(Column(("Exponent ", c)), lambda at: ctx.formats.cell(fits[at.method, place_of(at)]), law, dash),
    ]
    if needs:
        fields.append(Field(Column(("Target",)), lambda at: NumberCell(target_text(ctx, at).removesuffix("%"))))
        fields.append(Field(Column(("Size needed",)), ctx.formats.cell, "The size needed is a rough guide.", dash))
    lead = sentence("power laws fitted to the learning curves", shared(ctx, shown, " of "))
    omitted = (
        "Curves that no power law fits are left out."
        if not needs and len(fitted) < len(ctx.headline(fits.values()))
        else None
    )
    table = listing(ctx, "power-laws", joined([lead, omitted]), fields, places)
    return abridged(ctx, table, len(shown), len(every), "curves", "all-power-laws")


def fit_sheet(ctx: Context) -> Sheet | None:
    facts = [*_facts(ctx, "fit").values(), *_facts(ctx, "size_needed").values()]
    return sheet(ctx, "all-power-laws", facts, ("statistic", "value")) if facts else None


def _limit(ctx: Context, fit: Fact | None) -> Cell:
    if fit is None or fit.value is None:
        return MISSING
    return NumberCell(ctx.formats.score(fit.metric, fit.dataset)(float(fit.details["a"] or 0)))
