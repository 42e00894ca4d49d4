"""Runs that failed or diverged, which a mean hides."""

from collections.abc import Callable, Sequence

from reportgen.document.context import Context, levels_of
from reportgen.document.nodes import Item
from reportgen.document.prose import grouped, listed, rich, sentence
from reportgen.document.text import Rich
from reportgen.problems import counted
from reportgen.report.findings import Estimate


def reliability_statements(ctx: Context) -> list[Item]:
    scores = [
        score
        for score in ctx.headline(ctx.scores)
        if not (score.dataset and ctx.catalog.dataset(score.dataset).members)
    ]
    failed = _tally(ctx, scores, lambda score: score.failed)
    outlying = _tally(ctx, scores, lambda score: score.outliers)
    ours_failed = any(score.failed for score in scores if score.method in ctx.ours)
    items = []
    if failed:
        items.append(
            Item(sentence("failed runs are left out of the scores: ", failed), tone="bad" if ours_failed else "caution")
        )
    if outlying:
        items.append(Item(sentence("outlying runs are kept, and weaken the tests: ", outlying), tone="caution"))
    return items


def _tally(ctx: Context, scores: Sequence[Estimate], runs: Callable[[Estimate], Sequence[str]]) -> Rich:
    counts = {
        method: len({(score.dataset, levels_of(score), index) for score in own for index, _ in enumerate(runs(score))})
        for method, own in grouped(scores, lambda score: score.method).items()
    }
    unit = "fold" if any(score.unit == "fold" for score in scores) else "run"
    ranked = sorted(filter(counts.get, counts), key=lambda method: (method not in ctx.ours, -counts[method]))
    return listed((rich(counted(counts[method], unit), " of ", ctx.labels.method(method)) for method in ranked), 3)
