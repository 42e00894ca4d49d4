"""The section on groups: every group's score, and the worst group of each method."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.document import wording
from reportgen.document.caveats import caveats
from reportgen.document.context import Context, place_of
from reportgen.document.contrasts import intervals
from reportgen.document.figures import Figure, IntervalPlot, Point
from reportgen.document.listing import field_cell
from reportgen.document.nodes import Section
from reportgen.document.places import flat, panel_title, shared, title
from reportgen.document.prose import Part, grouped, joined, rich, sentence
from reportgen.document.review import group_statements as statements
from reportgen.document.review.focus import (
    by_spot,
    cell_notes,
    leading_methods,
    left_out,
    of_methods,
    score_cell,
    section,
    who,
    within,
)
from reportgen.document.review.names import group_label, group_name, grouped_sheet, method_cell, one_grouping
from reportgen.document.review.points import hollow_note, score_axis, score_point
from reportgen.document.sheets import SCORE_FIELDS, TEST_FIELDS
from reportgen.document.tables import MISSING, Cell, Column, NumberCell, RowGroup, Table, TextCell
from reportgen.document.text import Name, Rich, plain
from reportgen.report.findings import FEW_ITEMS_CAVEAT, Difference, Estimate, Located

_MOST_ROWS = 30
_MOST_GROUPS = 14
_MOST_WORST_ROWS = 16
_LAGS, _DIFFERS = "b", "*"

Group = tuple[tuple[str, str], ...]


def _group(finding: Located) -> Group:
    return tuple(finding.group.items())


def groups(ctx: Context) -> Section | None:
    scores = ctx.report.select(Estimate, "groups", "score")
    if not scores:
        return None
    method, places = statements.subject(ctx), _places(ctx, scores)
    said: list[Rich] = []
    if method is not None:
        said += [statements.worst_statement(ctx, each) for each in statements.leading_worst(ctx, method)]
        said += [statements.lagging_statement(ctx, method), statements.regression_statement(ctx, method)]
    tests = [each for name in ("difference", "against_rest") for each in ctx.report.select(Difference, "groups", name)]
    shared_caveats = [each for each in scores if each.value is not None]
    return section(
        ctx,
        "groups",
        "Groups",
        said,
        _figure(ctx, places),
        _ScoreTable(ctx, places, len(scores)).table(),
        _worst_table(ctx),
        *caveats(ctx, [each.model_copy(update={"caveats": _unmarked(each)}) for each in shared_caveats]),
        grouped_sheet(ctx, "group-scores", scores, SCORE_FIELDS),
        grouped_sheet(ctx, "group-tests", tests, ("statistic", *TEST_FIELDS)) if tests else None,
    )


def _unmarked(finding: Estimate) -> tuple[str, ...]:
    return tuple(caveat for caveat in finding.caveats if caveat != FEW_ITEMS_CAVEAT)


def _places(ctx: Context, findings: Sequence[Estimate]) -> list[list[Estimate]]:
    """By dataset, metric and setting, with what a reviewer most wants first."""
    interest = {name: position for position, name in enumerate(statements.metrics_by_interest(ctx))}
    spots = [list(grouped(own, place_of).values()) for own in by_spot(ctx, findings)]
    ranked = [sorted(own, key=lambda place: interest.get(place[0].metric, 0)) for own in spots]
    return [own[rank] for rank in range(max(map(len, ranked))) for own in ranked if rank < len(own)]


def _weakest(ctx: Context, place: Sequence[Estimate], most: int) -> list[Group]:
    """In their own order; of too many, those in which the leading method does worst."""
    every = list(dict.fromkeys(map(_group, place)))
    leader, sign = leading_methods(ctx, place, 1)[0], ctx.catalog.metric(place[0].metric, place[0].dataset).sign
    merit = {_group(each): sign * each.value for each in place if each.method == leader and each.value is not None}
    kept = set(sorted(every, key=lambda group: merit.get(group, float("inf")))[:most])
    return [group for group in every if group in kept]


class _ScoreTable:
    """Two methods stand with their difference; three without."""

    def __init__(self, ctx: Context, places: list[list[Estimate]], total: int) -> None:
        self.ctx, self.total = ctx, total
        self.places = within(places, _MOST_ROWS, lambda place: min(len(set(map(_group, place))), _MOST_GROUPS))
        self.methods = ctx.in_order(leading_methods(ctx, flat(self.places), 3))
        self.rows = [_weakest(ctx, place, _MOST_GROUPS) for place in self.places]
        self.scores = {(each.method, place_of(each), _group(each)): each for each in flat(self.places)}
        lagging = filter(statements.is_bad, ctx.report.select(Difference, "groups", "against_rest"))
        self.lagging = {(each.method, place_of(each), _group(each)): each for each in lagging}
        differences = ctx.report.select(Difference, "groups", "difference") if len(self.methods) == 2 else []
        pair = [each for each in differences if {each.method, each.baseline} == set(self.methods)]
        self.differences = {(place_of(each), _group(each)): each for each in pair if each.method == pair[0].method}

    def _shown(self) -> list[Estimate]:
        rows = ((place_of(place[0]), group) for place, own in zip(self.places, self.rows, strict=True) for group in own)
        return [found for row in rows for method in self.methods if (found := self.scores.get((method, *row)))]

    def _row(self, place: Sequence[Estimate], group: Group) -> tuple[Cell, ...]:
        ctx, keys = self.ctx, [(method, place_of(place[0]), group) for method in self.methods]
        found = [self.scores.get(key) for key in keys]
        counted = next((each for each in reversed(found) if each), None)
        return (
            TextCell(group_label(dict(group), [own for each in self.places for own in each])),
            field_cell(ctx, counted, "n") if counted else MISSING,
            *(score_cell(ctx, each, *[_LAGS] * (key in self.lagging)) for key, each in zip(keys, found, strict=True)),
            *([self._difference(self.differences.get(keys[0][1:]))] if self.differences else []),
        )

    def _difference(self, finding: Difference | None) -> NumberCell:
        if finding is None:
            return MISSING
        return replace(self.ctx.formats.cell(finding, "interval"), marks=(_DIFFERS,) if finding.significant else ())

    def table(self) -> Table:
        ctx, shown, firsts = self.ctx, self._shown(), [place[0] for place in self.places]
        differences = list(self.differences.values())
        pair = (
            rich(who(ctx, differences[0].method), " minus ", who(ctx, differences[0].baseline)) if differences else ()
        )
        grouping = one_grouping(shown)
        columns = (
            Column((Name(grouping) if grouping else "Group",), "label"),
            Column((f"{shown[0].unit or 'item'}s".capitalize(),)),
            *(Column(ctx.labels.method_row(method)) for method in self.methods),
            *([Column(("Difference",))] if differences else []),
        )
        caption = [
            sentence("Scores by group", shared(ctx, shown, " in "), ", in percent" if _all_percent(ctx, shown) else ""),
            intervals(ctx, shown),
            "A rate counts only the items in its denominator.",
            sentence("Difference: ", pair) if pair else None,
        ]
        cut = left_out(len(shown), self.total, "scores")
        return Table(
            ctx.ids("groups"),
            joined(caption),
            columns,
            tuple(
                RowGroup(tuple(self._row(place, group) for group in own), title(ctx, place[0], firsts))
                for place, own in zip(self.places, self.rows, strict=True)
            ),
            notes=(*cell_notes(shown), *self._test_notes(shown, differences), *cut),
            full_data=ctx.ids("group-scores") if cut else "",
        )

    def _test_notes(self, shown: Sequence[Estimate], differences: Sequence[Difference]) -> list[Rich]:
        lagging = [found for each in shown if (found := self.lagging.get((each.method, place_of(each), _group(each))))]
        marked = {
            _LAGS: (lagging, "significantly worse than on the other items"),
            _DIFFERS: ([each for each in differences if each.significant], "significant"),
        }
        correction = wording.CORRECTIONS.get(self.ctx.study.statistics.correction)
        corrected = f"{correction}-corrected over the groups" if correction else "not corrected"
        return [
            rich(f"{mark}: {meaning} (", wording.test_names(tests), f", {corrected}).")
            for mark, (tests, meaning) in marked.items()
            if tests
        ]


def _all_percent(ctx: Context, findings: Sequence[Estimate]) -> bool:
    return all(ctx.formats.of(each).percent for each in findings)


def _worst_table(ctx: Context) -> Table | None:
    every = ctx.report.select(Estimate, "groups", "worst")
    if not every:
        return None
    methods = leading_methods(ctx, every, 8)
    places = within(filter(None, (of_methods(ctx, place, methods) for place in _places(ctx, every))), _MOST_WORST_ROWS)
    shown, firsts = flat(places), [place[0] for place in places]

    def rows(place: Sequence[Estimate]) -> tuple[tuple[Cell, ...], ...]:
        sign = ctx.catalog.metric(place[0].metric, place[0].dataset).sign
        by_grouping = grouped(place, lambda each: tuple(each.group)).values()
        return tuple(
            row(each) for own in by_grouping for each in sorted(own, key=lambda each: -sign * (each.value or 0))
        )

    def row(worst: Estimate) -> tuple[Cell, ...]:
        overall = ctx.score_of(worst.method, worst)
        cells = ctx.formats.cell(overall) if overall else MISSING, score_cell(ctx, worst)
        return method_cell(ctx, worst.method), TextCell(group_name(worst.group)), *cells

    caption: list[Part] = [
        sentence(
            "The worst group of each method", shared(ctx, shown, " in "), ", from the best of them" * (len(methods) > 1)
        ),
        f"The {wording.level(ctx)} interval is for whichever group is truly the worst, and allows for one group "
        "looking worst by chance.",
    ]
    columns = (
        Column(("Method",), "label"),
        Column(("Worst group",), "label"),
        Column(("All items",)),
        Column(("In that group",)),
    )
    body = tuple(RowGroup(rows(place), title(ctx, place[0], firsts)) for place in places)
    notes = (*cell_notes(shown), *left_out(len(shown), len(every), "results"))
    return Table(ctx.ids("worst-groups"), joined(caption), columns, body, stub=2, notes=notes)


def _figure(ctx: Context, places: Sequence[Sequence[Estimate]]) -> Figure | None:
    drawn = [own for place in places if (own := [each for each in place if each.value is not None])]
    if not drawn:
        return None
    drawn = drawn[: 3 if len(set(map(_group, drawn[0]))) <= 6 else 2]
    methods = leading_methods(ctx, flat(drawn), 3)

    def panel(place: Sequence[Estimate]) -> IntervalPlot:
        own = grouped(of_methods(ctx, place, methods), _group)
        points = [point(each) for group in _weakest(ctx, place, _MOST_GROUPS) for each in own.get(group, [])]
        return IntervalPlot(panel_title(ctx, place[0], drawn), score_axis(ctx, place[0]), tuple(points))

    def point(finding: Estimate) -> Point:
        return score_point(ctx, finding, plain(group_label(finding.group, drawn[0])), dodged=len(methods) > 1)

    shown = of_methods(ctx, flat(drawn), methods)
    cut = any(len(set(map(_group, place))) > _MOST_GROUPS for place in drawn)
    lead = sentence("Scores by ", Name(one_grouping(shown) or "group"), shared(ctx, shown, " in "))
    caption: list[Part] = [
        lead,
        intervals(ctx, shown),
        hollow_note(shown),
        f"The {_MOST_GROUPS} weakest groups are shown." if cut else None,
    ]
    method = statements.subject(ctx)
    worst = (
        []
        if method is None
        else [statements.worst_statement(ctx, each) for each in statements.leading_worst(ctx, method)]
    )
    return Figure(ctx.ids("by-group"), joined(caption), plain(joined([lead, *worst])), tuple(map(panel, drawn)))
