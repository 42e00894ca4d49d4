"""What each component contributes: the table, the tick marks and the forest plot."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.document.alt_text import described
from reportgen.document.caveats import caveats
from reportgen.document.context import Context
from reportgen.document.contrasts import TestColumns, field_cell, forest, forest_legend, unit_of
from reportgen.document.figures import Figure
from reportgen.document.grid.captions import subject, summary_of
from reportgen.document.grid.cells import spread_of
from reportgen.document.grid.layout import METHOD, Grid, Layout
from reportgen.document.grid.table import score_table
from reportgen.document.nodes import Block, Bullets, Section
from reportgen.document.places import flat, for_panels, for_rows, panels_note, shared, title
from reportgen.document.prose import Part, joined, rich, sentence
from reportgen.document.sheets import TEST_FIELDS, sheet
from reportgen.document.statements.ablations import (
    ablation_statements,
    component,
    component_among,
    contributions,
    largest_first,
)
from reportgen.document.tables import MISSING, Cell, Column, RowGroup, Table, TextCell
from reportgen.document.text import Name, plain
from reportgen.report.findings import Contribution, Estimate

_MOST_ROWS = 30
_TICKS = {"true": "✓", "false": ""}


def ablations(ctx: Context) -> Section | None:
    findings, variants = contributions(ctx), list(_variant_tables(ctx))
    if not findings and not variants:
        return None
    statements = tuple(ablation_statements(ctx)[:8])
    blocks: list[Block | None] = [Bullets(statements) if statements else None, *variants]
    if findings:
        whole = sheet(ctx, "all-ablations", findings, ("component", *TEST_FIELDS, "share"))
        blocks += [_table(ctx, findings), _figure(ctx, findings), *caveats(ctx, findings), whole]
    return Section(ctx.ids.section("ablations"), "Ablations", tuple(filter(None, blocks)))


def _table(ctx: Context, findings: Sequence[Contribution]) -> Table:
    places = [largest_first(ctx, own) for own in for_rows(ctx, findings, _MOST_ROWS)]
    shown, firsts = flat(places), [own[0] for own in places]
    tests = TestColumns(ctx, shown, "Contribution")
    fulls = {each.method for each in shown}
    one_full = len(fulls) == 1 and not any(each.replaces for each in shown)
    shares = any(each.share is not None for each in shown)
    second = Column(("Score without",)) if one_full else Column(("Compared",), "label")
    columns = (Column(("Component",), "label"), second, *tests.columns(), *[Column(("Share",))] * shares)

    def row(finding: Contribution) -> tuple[Cell, ...]:
        pair = TextCell(rich(ctx.labels.method(finding.method), " − ", ctx.labels.method(finding.baseline)))
        without = _score_cell(ctx, ctx.score_of(finding.baseline, finding)) if one_full else pair
        return (
            TextCell(component(finding)),
            without,
            *tests.cells(finding),
            *[field_cell(ctx, finding, "share")] * shares,
        )

    def group(own: Sequence[Contribution]) -> RowGroup:
        full = (TextCell(("Nothing removed",)), _score_cell(ctx, ctx.score_of(own[0].method, own[0])))
        first = [(*full, *[TextCell(())] * (len(columns) - 2))] * one_full
        return RowGroup((*first, *map(row, own)), title(ctx, own[0], firsts))

    scores = [score for each in shown if one_full and (score := ctx.score_of(each.baseline, each))]
    owner = rich(" of ", ctx.labels.method(shown[0].method)) if one_full else None
    caption = [
        sentence("what each component", owner, " contributes", shared(ctx, shown, " to "), ", largest first"),
        sentence("a contribution is the score with the component minus the score without it", unit_of(ctx, shown)),
        rich("Scores: ", _lowered(plain(summary_of(ctx, scores)))) if any(each.sd for each in scores) else None,
        tests.legend(),
        "Share: the gain as a part of the score with the component." if shares else None,
    ]
    cut = [(f"The table shows {len(shown):,} of {len(findings):,} contributions.",)] * (len(shown) < len(findings))
    full_data = ctx.ids("all-ablations") if cut else ""
    return Table(
        ctx.ids("ablations"),
        joined(caption),
        columns,
        tuple(map(group, places)),
        notes=(*tests.notes(), *cut),
        full_data=full_data,
    )


def _lowered(text: str) -> str:
    return text[:1].lower() + text[1:]


def _score_cell(ctx: Context, score: Estimate | None) -> Cell:
    return ctx.formats.cell(score, "sd" if spread_of(score) == "sd" else "none") if score else MISSING


def _figure(ctx: Context, findings: Sequence[Contribution]) -> Figure | None:
    valued = [each for each in findings if each.value is not None]
    if not valued:
        return None
    places = [largest_first(ctx, own)[:20] for own in for_panels(ctx, valued)]
    drawn = flat(places)
    lead = sentence(
        "each component’s contribution", shared(ctx, drawn, " to "), ": the score with it minus the score without it"
    )
    panels = forest(ctx, places, lambda finding, own: component_among(ctx, finding, own))
    # The rows are components, not methods, so they all take the look of the method that has them.
    panels = tuple(
        replace(panel, points=tuple(replace(point, look=ctx.look(own[0].method)) for point in panel.points))
        for panel, own in zip(panels, places, strict=True)
    )
    caption: list[Part] = [lead, forest_legend(ctx, drawn), panels_note(places, ctx.at_main(valued))]
    return described(ctx.ids("contributions"), caption, panels)


def _variant_tables(ctx: Context) -> Iterator[Table]:
    designs = [ablation.variants for ablation in ctx.study.ablations if ablation.variants]
    for number, variants in enumerate(designs, 1):
        scores = flat(for_panels(ctx, [score for score in ctx.scores if score.method in variants], most=4))
        if scores:
            factors = tuple(factor.name for factor in ctx.catalog.factors if not factor.main)
            grid = Grid(ctx, Layout(sections=factors, orders={METHOD: list(variants)}), scores, ())
            lead = joined(["The variants and their components.", subject(grid)])
            yield _with_ticks(score_table(grid, ctx.ids("variants", str(number) * (number > 1)), lead), grid, variants)


def _with_ticks(table: Table, grid: Grid, variants: dict[str, dict[str, str]]) -> Table:
    """Puts a column for each component after the variants' names."""
    names = list(dict.fromkeys(name for components in variants.values() for name in components))
    methods = iter([at[METHOD] for part in grid.parts for at in grid.places(part.scores, (METHOD,))])

    def ticked(row: tuple[Cell, ...]) -> tuple[Cell, ...]:
        components = variants[next(methods)]
        choices = (components.get(name, "false") for name in names)
        return (row[0], *(TextCell(rich(_TICKS.get(each.lower(), Name(each)))) for each in choices), *row[1:])

    columns = (Column(("Variant",), "label"), *(Column((Name(name),), "mark") for name in names), *table.columns[1:])
    groups = tuple(replace(group, rows=tuple(map(ticked, group.rows))) for group in table.groups)
    return replace(table, columns=columns, groups=groups)
