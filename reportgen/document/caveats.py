"""Caveats, each said once however many findings share it."""

from collections.abc import Iterable, Sequence

from reportgen.document.context import Context
from reportgen.document.nodes import Block, Bullets, Item
from reportgen.document.prose import bracketed, joined, listed, rich
from reportgen.document.text import Rich
from reportgen.problems import counted
from reportgen.report.findings import Located

_MOST = 6


def whose(ctx: Context, finding: Located, among: Sequence[Located]) -> Rich:
    """`Adapter on CoNLL, backbone = large`: what tells this finding's method and place from the others."""
    labels = ctx.labels
    pair = joined(
        [labels.method(finding.method), labels.method(finding.baseline) if finding.baseline else None], " vs "
    )
    dataset = labels.dataset(finding.dataset) if any(each.dataset != finding.dataset for each in among) else None
    levels = {
        name: level for name, level in finding.setting.items() if any(each.setting.get(name) != level for each in among)
    }
    return joined(
        [pair if finding.method else None, joined([dataset, labels.setting(levels)], ", ")],
        " on " if dataset else " at ",
    ) or ("the model",)


def caveats(ctx: Context, findings: Iterable[Located]) -> tuple[Block, ...]:
    """The most widespread first. One that holds for only some findings says which."""
    every = list(findings)
    holders: dict[str, list[Located]] = {}
    for finding in every:
        for caveat in finding.caveats:
            holders.setdefault(caveat, []).append(finding)
    ranked = sorted(holders, key=lambda caveat: -len(holders[caveat]))
    items = [Item(_placed(ctx, caveat, holders[caveat], every)) for caveat in ranked[:_MOST]]
    if rest := len(ranked[_MOST:]):
        items.append(Item((f"The report’s data files hold {counted(rest, 'further caveat')}.",)))
    return (Bullets(tuple(items), "caveat"),) if items else ()


def _placed(ctx: Context, caveat: str, holders: Sequence[Located], every: Sequence[Located]) -> Rich:
    if len(holders) == len(every):
        return (caveat,)
    first: dict[tuple[object, ...], Located] = {}
    for each in holders:
        first.setdefault((each.method, each.baseline, each.dataset, *each.setting.items()), each)
    if len(first) > 3:
        where: Rich = (f"for {len(holders):,} of {len(every):,} results",)
    else:
        metrics = dict.fromkeys(ctx.labels.metric(each.metric, each.dataset) for each in holders if each.metric)
        only = len({each.metric for each in holders}) < len({each.metric for each in every})
        where = joined(
            [listed(whose(ctx, each, every) for each in first.values()), listed(metrics) if only else None], "; "
        )
    return rich(caveat.removesuffix("."), bracketed(where), ".")
