"""What each component contributes."""

from collections.abc import Iterator, Sequence

from reportgen.document import wording
from reportgen.document.context import Context, place_of
from reportgen.document.duels import Duel, amount, bounds
from reportgen.document.nodes import Item
from reportgen.document.places import by_place, is_average, opener
from reportgen.document.prose import bracketed, grouped, joined, listed, rich, sentence
from reportgen.document.text import Name, Rich
from reportgen.report.findings import Contribution


def contributions(ctx: Context) -> list[Contribution]:
    return ctx.report.select(Contribution, "ablation", "difference")


def largest_first(ctx: Context, findings: Sequence[Contribution]) -> list[Contribution]:
    sign = ctx.catalog.metric(findings[0].metric, findings[0].dataset).sign
    return sorted(
        findings, key=lambda each: (each.value is None, -(sign * (each.value or 0) if sign else abs(each.value or 0)))
    )


def component(finding: Contribution) -> Rich:
    """`gating`, or `pooling: attention for mean`."""
    choice = rich(": ", Name(finding.replaces[0]), " for ", Name(finding.replaces[1])) if finding.replaces else None
    return rich(Name(finding.component), choice)


def component_among(ctx: Context, finding: Contribution, others: Sequence[Contribution]) -> Rich:
    """A component that is measured more than once is told apart by the variant that it is added to."""
    repeated = sum(component(each) == component(finding) for each in others) > 1
    return rich(component(finding), bracketed(rich("over ", ctx.labels.method(finding.baseline))) if repeated else None)


def ablation_statements(ctx: Context) -> list[Item]:
    findings = [each for each in ctx.headline(contributions(ctx)) if each.value is not None]
    places = [largest_first(ctx, own) for own in by_place(ctx, findings)]
    spelled_out = places if len(places) <= 2 else [own for own in places if is_average(ctx, own[0].dataset)][:2]
    summaries = (
        [_in_one_place(ctx, own) for own in spelled_out]
        if spelled_out
        else [_counted(ctx, findings)]
        if findings
        else []
    )
    return [*_harmful(ctx, places), *(item for item in summaries if item.text)]


def _outcome(finding: Contribution) -> str:
    return Duel(finding, finding.method).outcome


def _harmful(ctx: Context, places: Sequence[Sequence[Contribution]]) -> Iterator[Item]:
    harmful = [each for own in places for each in own if _outcome(each) == "worse"]
    for own in grouped(harmful, lambda each: (component(each), each.method, each.baseline)).values():
        worst = max(own, key=lambda each: abs(each.value or 0))
        change = rich("removing ", Name(worst.component), " from ", ctx.labels.method(worst.method))
        if worst.replaces:
            change = rich(
                "using ",
                Name(worst.replaces[1]),
                " in place of ",
                Name(worst.replaces[0]),
                " for ",
                Name(worst.component),
            )
        elsewhere = listed((ctx.labels.place(each) for each in own if each is not worst), 3)
        claim = sentence(opener(ctx, worst), change, " helps, by ", amount(ctx, worst), bounds(ctx, worst))
        yield Item(joined([claim, sentence("it also helps on ", elsewhere) if elsewhere else None]), tone="bad")


def _in_one_place(ctx: Context, findings: Sequence[Contribution]) -> Item:
    outcomes = grouped(findings, _outcome)

    def names(own: Sequence[Contribution]) -> Rich:
        return listed((component_among(ctx, each, findings) for each in own), 3)

    clauses = []
    if helpful := outcomes.get("better"):
        first, *others = helpful
        rest = listed((rich(names([each]), " ", wording.gap(ctx, each)) for each in others), 2)
        lead = rich(names([first]), " accounts for ", amount(ctx, first), bounds(ctx, first))
        clauses.append(joined([lead, rest], ", "))
    if differing := outcomes.get("different"):
        clauses.append(rich("the score changes significantly with ", names(differing)))
    if unsettled := outcomes.get("not established"):
        limits = [each for each in unsettled if each.detectable is not None]
        widest = max(limits, key=lambda each: each.detectable or 0, default=None)
        reach = (
            rich("this design detects ", wording.points(ctx, widest, ctx.formats.fields(widest)["detectable"]))
            if widest
            else None
        )
        clauses.append(rich("no effect is established for ", names(unsettled), bracketed(reach)))
    if untested := outcomes.get("not tested"):
        clauses.append(rich("the effect of ", names(untested), " could not be tested"))
    start = opener(ctx, findings[0]) or ("In the ablation, ",)
    return Item(sentence(start, joined(clauses, "; ")) if clauses else ())


def _counted(ctx: Context, findings: Sequence[Contribution]) -> Item:
    total = len({place_of(each) for each in findings})
    noun = "settings" if any(each.setting for each in findings) else "datasets"
    if all(each.p is None for each in findings):
        return Item((f"The ablation covers {total:,} {noun}, but none of its differences could be tested.",))
    contrasts = list(grouped(findings, lambda each: (each.method, each.baseline)).values())
    firsts = [own[0] for own in contrasts]
    directed = any(each.better is not None for each in findings)
    counts = [(sum(_outcome(each) in ("better", "different") for each in own), own[0]) for own in contrasts]
    ranked = sorted(counts, key=lambda entry: -entry[0])
    clauses = listed(rich(component_among(ctx, first, firsts), f" on {count:,}") for count, first in ranked)
    effect = "helps" if directed else "changes the score"
    return Item(sentence(f"Of {total:,} {noun}, each component {effect} significantly on this many: ", clauses))
