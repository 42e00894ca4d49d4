"""Each difference against zero: the table and the forest plot."""

from collections.abc import Sequence
from functools import lru_cache

from reportgen.document.alt_text import described
from reportgen.document.caveats import caveats
from reportgen.document.context import Context
from reportgen.document.contrasts import difference_fields, forest, forest_legend, outcome_field, unit_of
from reportgen.document.figures import Figure
from reportgen.document.listing import BLANK, Field, abridged, field_cell, listing, pair_fields, the_method
from reportgen.document.nodes import Block, Paragraph, Section
from reportgen.document.places import flat, for_panels, for_rows, panels_note, shared
from reportgen.document.prose import Part, joined, rich, sentence
from reportgen.document.sheets import TEST_FIELDS, sheet
from reportgen.document.tables import Column, Table
from reportgen.document.text import Ref, Rich
from reportgen.report.findings import Difference

_SECTION_ROWS = 30
_MOST_ROWS = 60
_MOST_POINTS = 20


def comparisons(ctx: Context) -> Section | None:
    if not ctx.comparisons:
        return None
    table, figure = comparison_table(ctx), _figure(ctx)
    blocks: list[Block | None] = [
        Paragraph(_summary(ctx, table, figure)),
        None if is_long(table) else table,
        figure,
        *caveats(ctx, ctx.comparisons),
        sheet(ctx, "all-comparisons", ctx.comparisons, TEST_FIELDS),
    ]
    return Section(ctx.ids.section("comparisons"), "Comparisons", tuple(filter(None, blocks)))


def is_long(table: Table) -> bool:
    """A long one goes to the appendix."""
    return sum(len(group.rows) for group in table.groups) > _SECTION_ROWS


def _summary(ctx: Context, table: Table, figure: Figure | None) -> Rich:
    every = ctx.comparisons
    tested, significant = sum(each.p is not None for each in every), sum(each.significant for each in every)
    if len(every) == 1:
        outcome = "is significant" if significant else "is not established" if tested else "could not be tested"
        count = f"The one difference {outcome}."
    elif not tested:
        count = f"None of the {len(every):,} differences could be tested."
    else:
        untested = f"; {len(every) - tested:,} could not be tested" if tested < len(every) else ""
        found = {0: "none is", 1: "one is", len(every): "all are"}.get(significant, f"{significant:,} are")
        count = f"Of {len(every):,} differences, {found} significant{untested}."
    warning = "A difference that is not established may still be real: the design may be too small to show it."
    where = rich("See ", joined([Ref(table.id), Ref(figure.id) if figure else None], " and "), ".")
    return joined([count, warning if significant < tested else None, where])


def _subject(ctx: Context, findings: Sequence[Difference]) -> Rich:
    rivals = {each.baseline for each in findings}
    rival = ctx.labels.method(rivals.pop()) if len(rivals) == 1 else "each baseline"
    return rich(the_method(ctx, findings), " minus ", rival, shared(ctx, findings, " in "))


@lru_cache(maxsize=1)
def comparison_table(ctx: Context) -> Table:
    any_tested = any(each.p is not None for each in ctx.comparisons)
    places = for_rows(ctx, ctx.comparisons, _MOST_ROWS if any_tested else _SECTION_ROWS)
    shown = flat(places)
    reach = "Detectable: the smallest true difference that this design finds with 80% power."
    fields: list[Field[Difference]] = [
        *pair_fields(ctx, shown),
        *difference_fields(ctx, shown, "Difference"),
        outcome_field(shown),
        Field(Column(("Detectable",)), lambda each: field_cell(ctx, each, "detectable", BLANK), reach),
    ]
    table = listing(ctx, "comparisons", sentence(_subject(ctx, shown), unit_of(ctx, shown)), fields, places)
    return abridged(ctx, table, len(shown), len(ctx.comparisons), "comparisons", "all-comparisons")


def _figure(ctx: Context) -> Figure | None:
    """With no interval, a forest plot would only repeat the table."""
    findings = [each for each in ctx.comparisons if each.value is not None]
    if all(each.low is None for each in findings):
        return None
    every = for_panels(ctx, findings)
    most = _MOST_POINTS if len(every) < 3 else _MOST_POINTS // 2
    places = [_hardest(ctx, own, most) for own in every]
    drawn = flat(places)
    several = len({each.method for each in drawn}) > 1

    def label(finding: Difference, _: Sequence[Difference]) -> Rich:
        return joined(
            [ctx.labels.method(finding.method) if several else None, ctx.labels.method(finding.baseline)], " − "
        )

    subject = sentence(_subject(ctx, drawn))
    cut = f"Each panel shows the {most} least favourable differences." if len(drawn) < len(flat(every)) else None
    caption: list[Part] = [subject, forest_legend(ctx, drawn), panels_note(places, ctx.at_main(findings)), cut]
    return described(ctx.ids("differences"), caption, forest(ctx, places, label))


def _hardest(ctx: Context, findings: Sequence[Difference], most: int) -> list[Difference]:
    sign = ctx.catalog.metric(findings[0].metric, findings[0].dataset).sign or 1
    kept = {each.key for each in sorted(findings, key=lambda each: sign * (each.value or 0))[:most]}
    return [each for each in findings if each.key in kept]
