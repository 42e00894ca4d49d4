"""Which methods and datasets a review section speaks of, where it has no room for all."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from reportgen.document.context import Context, Levels, levels_of
from reportgen.document.figures import Figure
from reportgen.document.nodes import Block, Paragraph, Section
from reportgen.document.prose import bracketed, grouped, joined, listed, rich, sentence
from reportgen.document.tables import NumberCell, Table
from reportgen.document.text import Ref, Rich
from reportgen.report.findings import FEW_ITEMS_CAVEAT, Located, Measured

F = TypeVar("F", bound=Located)

FEW = "a"
FEW_NOTE = f"{FEW}: fewer than 30 items."


def spot_of(finding: Located) -> tuple[str, Levels]:
    return finding.dataset, levels_of(finding)


def leading_methods(ctx: Context, findings: Iterable[Located], most: int) -> list[str]:
    """Ours, then the others from the best on the headline metric."""
    present = dict.fromkeys(each.method for each in findings)
    merits: dict[str, list[float]] = {}
    for score in ctx.headline(ctx.scores) if len(present) > 1 else []:
        if score.method in present and score.value is not None:
            merits.setdefault(score.method, []).append(
                ctx.catalog.metric(score.metric, score.dataset).sign * score.value
            )

    def standing(method: str) -> tuple[bool, bool, float]:
        own = merits.get(method, [0.0])
        return method not in ctx.ours, ctx.is_variant(method), -sum(own) / len(own)

    return sorted(present, key=standing)[:most]


def by_spot(ctx: Context, findings: Sequence[F]) -> list[list[F]]:
    """By dataset and setting, at the main levels. Where ours has findings come first, and then reference datasets."""
    position = {name: index for index, name in enumerate(ctx.datasets)}

    def order(own: list[F]) -> tuple[bool, bool, int]:
        dataset = own[0].dataset
        shifted = bool(dataset and ctx.catalog.dataset(dataset).reference)
        return not any(each.method in ctx.ours for each in own), shifted, position.get(dataset, 0)

    return sorted(grouped(ctx.at_main(findings), spot_of).values(), key=order)


def first_spot(ctx: Context, findings: Sequence[F]) -> list[F]:
    return next(iter(by_spot(ctx, findings)), [])


def at(findings: Iterable[F], where: Located, method: str | None = None) -> list[F]:
    """Those on the same dataset and in the same setting, and of one method if it is given."""
    return [each for each in findings if spot_of(each) == spot_of(where) and method in (None, each.method)]


def of_methods(ctx: Context, findings: Iterable[F], methods: Iterable[str]) -> list[F]:
    """In printing order."""
    position = {method: index for index, method in enumerate(ctx.in_order(methods))}
    return sorted((each for each in findings if each.method in position), key=lambda each: position[each.method])


def within(parts: Iterable[list[F]], rows: int, size: Callable[[list[F]], int] = len) -> list[list[F]]:
    """As many of the first parts as fit, and at least one."""
    kept: list[list[F]] = []
    for part in parts:
        if kept and (rows := rows - size(part)) < size(kept[0]):
            break
        kept.append(part)
    return kept


def on(ctx: Context, finding: Located) -> Rich:
    """` on CoNLL (split = test)`, where the study has other datasets or settings."""
    dataset = finding.dataset and len(ctx.catalog.datasets) > 1
    return rich(
        rich(" on ", ctx.labels.dataset(finding.dataset)) if dataset else None,
        bracketed(ctx.labels.setting(finding.setting)),
    )


def who(ctx: Context, method: str) -> Rich:
    return (ctx.labels.method(method),) if method else ("the model",)


def score_cell(ctx: Context, finding: Measured | None, *marks: str) -> NumberCell:
    """With its interval, and marked if it rests on few items."""
    if finding is None or finding.value is None:
        return NumberCell("")
    cell = ctx.formats.cell(finding, "interval")
    few = (FEW,) if FEW_ITEMS_CAVEAT in finding.caveats else ()
    return NumberCell(cell.value, interval=cell.interval, marks=(*few, *marks), key=cell.key)


def cell_notes(findings: Sequence[Measured]) -> tuple[Rich, ...]:
    """What the marks and dashes of `score_cell` mean."""
    few = any(FEW_ITEMS_CAVEAT in each.caveats for each in findings)
    undefined = dict.fromkeys(each.caveats[0] for each in findings if each.value is None and each.caveats)
    dash = joined(["A dash is no score.", *list(undefined)[:2]]) if undefined else ()
    return tuple(filter(None, [(FEW_NOTE,) if few else (), dash]))


def left_out(shown: int, total: int, noun: str) -> tuple[Rich, ...]:
    return ((f"The table shows {shown:,} of {total:,} {noun}.",),) if shown < total else ()


def section(ctx: Context, name: str, title: str, statements: Iterable[Rich], *blocks: Block | None) -> Section:
    """The statements make one paragraph, which ends by pointing to the tables and figures."""
    given = [block for block in blocks if block]
    targets = [Ref(block.id) for block in given if isinstance(block, Table | Figure)]
    text = joined([*statements, sentence("See ", listed(targets, 8)) if targets else None])
    return Section(ctx.ids.section(name), title, (*([Paragraph(text)] if text else []), *given))
