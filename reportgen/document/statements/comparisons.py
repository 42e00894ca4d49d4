"""How ours, or else the best method, fares against the others."""

from collections import Counter
from collections.abc import Iterator, Sequence

from reportgen.document import wording
from reportgen.document.context import Context, place_of
from reportgen.document.duels import Duel, duels_of
from reportgen.document.grid.layout import Grid, Layout
from reportgen.document.grid.standing import contenders
from reportgen.document.nodes import Item
from reportgen.document.places import by_place, is_average, opener
from reportgen.document.prose import bracketed, grouped, joined, listed, rich, sentence
from reportgen.document.statements.one_place import in_one_place
from reportgen.document.text import Rich
from reportgen.problems import counted
from reportgen.report.findings import Difference, Estimate, Located

_FEW_PLACES = 2


def comparison_statements(ctx: Context) -> list[Item]:
    scores = [
        score for score in ctx.headline(ctx.scores) if score.value is not None and not ctx.is_variant(score.method)
    ]
    places = {place_of(score) for score in scores}
    differences = [each for each in ctx.comparisons if place_of(each) in places]
    averages = [score for score in scores if is_average(ctx, score.dataset)]
    spelled_out = by_place(ctx, scores if len(places) <= _FEW_PLACES else averages)[:_FEW_PLACES]
    items = [item for own in spelled_out for item in _in_place(ctx, own, differences)]
    if len(places) > _FEW_PLACES:
        rest = {place_of(own[0]) for own in by_place(ctx, scores)} - {place_of(own[0]) for own in spelled_out}
        items += _counted(
            ctx, [each for each in scores if place_of(each) in rest], [d for d in differences if place_of(d) in rest]
        )
    return [
        *items,
        *_other_metrics(ctx, [each for each in ctx.at_main(ctx.comparisons) if place_of(each) not in places]),
    ]


def _in_place(ctx: Context, scores: Sequence[Estimate], differences: Sequence[Difference]) -> Iterator[Item]:
    here = [each for each in differences if place_of(each) == place_of(scores[0])]
    if subjects := [name for name in ctx.ours if duels_of(name, here)]:
        for subject in subjects:
            yield from in_one_place(ctx, duels_of(subject, here))
        return
    ranked = next(iter(_ranked(ctx, scores)), [])
    if len(ranked) < 2:
        yield _described(ctx, scores)
        return
    yield _leader(ctx, ranked)
    yield from in_one_place(ctx, duels_of(ranked[0].method, here))


def _ranked(ctx: Context, scores: Sequence[Estimate]) -> list[list[Estimate]]:
    return contenders(Grid(ctx, Layout(), scores, ()), scores)


def _described(ctx: Context, scores: Sequence[Estimate]) -> Item:
    """Where nothing can be ranked."""
    first, labels = scores[0], ctx.labels
    metric = labels.metric_in_text(first.metric, first.dataset)
    if len(scores) == 1:
        who = rich(" of ", labels.method(first.method)) if first.method else None
        details = bracketed(wording.interval(ctx, first), wording.sample_size([first]), separator="; ")
        return Item(sentence(opener(ctx, first), "the ", metric, who, " is ", wording.score(ctx, first), details))
    ends = (min(scores, key=lambda score: score.value or 0), max(scores, key=lambda score: score.value or 0))
    low, high = (rich(wording.score(ctx, score), bracketed(labels.method(score.method))) for score in ends)
    return Item(sentence(opener(ctx, first), "the ", metric, " ranges from ", low, " to ", high))


def _leader(ctx: Context, ranked: Sequence[Estimate]) -> Item:
    best, labels = ranked[0], ctx.labels
    tied = [score for score in ranked if ctx.formats.value(score) == ctx.formats.value(best)]
    names = listed((labels.method(score.method) for score in tied), 3)
    runner_up = next(iter(ranked[len(tied) :]), None)
    then = (
        rich("; ", labels.method(runner_up.method), " follows with ", wording.score(ctx, runner_up))
        if runner_up
        else None
    )
    metric = labels.metric_in_text(best.metric, best.dataset)
    verb = " share" if len(tied) > 1 else " has"
    field = f" of the {len(ranked):,} methods" if len(ranked) > 2 else ""
    return Item(
        sentence(opener(ctx, best), names, verb, " the best ", metric, field, ", ", wording.score(ctx, best), then)
    )


def _counted(ctx: Context, scores: Sequence[Estimate], differences: Sequence[Difference]) -> Iterator[Item]:
    """With many places, count and name the exceptions."""
    subjects = [duels for name in ctx.ours if (duels := duels_of(name, differences))]
    for duels in subjects:
        yield from _losses(ctx, duels)
        yield _wins(ctx, duels)
    if subjects:
        return
    if contests := [rivals for rivals in _ranked(ctx, scores) if len(rivals) > 1]:
        yield _most_often_best(ctx, contests)
    else:
        yield from (_described(ctx, own) for own in by_place(ctx, scores)[:3])


def _noun(findings: Sequence[Located]) -> str:
    return "setting" if len({tuple(each.setting.items()) for each in findings}) > 1 else "dataset"


def _of_places(count: int, findings: Sequence[Located]) -> str:
    noun, total = _noun(findings), len({place_of(each) for each in findings})
    share = "none of the" if not count else "all" if count == total else f"{count:,} of"
    return f"{'on' if noun == 'dataset' else 'in'} {share} {counted(total, noun)}"


def _measure(ctx: Context, findings: Sequence[Located]) -> Rich:
    names = {ctx.labels.metric_in_text(each.metric, each.dataset) for each in findings}
    return (names.pop(),) if len(names) == 1 else ("score",)


def _losses(ctx: Context, duels: Sequence[Duel]) -> Iterator[Item]:
    lost = grouped((duel for duel in duels if duel.outcome == "worse"), lambda duel: place_of(duel.finding))
    if not lost:
        return
    labels, findings = ctx.labels, [duel.finding for duel in duels]
    several = len({duel.rival for duel in duels}) > 1
    exceptions = (
        rich(
            labels.place(own[0].finding),
            bracketed(listed((labels.method(duel.rival) for duel in own), 2)) if several else None,
        )
        for own in lost.values()
    )
    rival = "a baseline" if several else labels.method(duels[0].rival)
    claim = rich(
        labels.method(duels[0].subject), " has a significantly worse ", _measure(ctx, findings), " than ", rival
    )
    yield Item(sentence(claim, " ", _of_places(len(lost), findings), ": ", listed(exceptions, 3)), tone="bad")


def _wins(ctx: Context, duels: Sequence[Duel]) -> Item:
    """The hardest rivals come first, so that a cut list does not flatter."""
    tested = [duel for duel in duels if duel.outcome != "not tested"]
    directed = any(duel.finding.better is not None for duel in duels)

    def won(duel: Duel) -> bool:
        if tested:
            return duel.outcome in ("better", "different") and (directed or duel.above)
        return bool(duel.ahead) if directed else duel.above and duel.size > 0

    rivals = sorted(
        grouped(tested or duels, lambda duel: duel.rival).values(), key=lambda own: sum(map(won, own)) / len(own)
    )
    counts = grouped(rivals, lambda own: _of_places(sum(map(won, own)), [duel.finding for duel in own]))
    clauses = [
        rich(listed((ctx.labels.method(own[0].rival) for own in alike), 3), " ", count)
        for count, alike in counts.items()
    ]
    rest = sum(map(len, list(counts.values())[3:]))
    adjective = f"{'significantly ' if tested else ''}{'better' if directed else 'higher'}"
    claim = rich(
        ctx.labels.method(duels[0].subject), f" has a {adjective} ", _measure(ctx, [duel.finding for duel in duels])
    )
    others = f"; it does so at least as often against the other {counted(rest, 'baseline')}" if rest else ""
    return Item(
        sentence(
            claim,
            " than ",
            joined(clauses[:3], ", than "),
            others,
            "" if tested else ". No single one of these differences is tested",
        )
    )


def _most_often_best(ctx: Context, contests: Sequence[Sequence[Estimate]]) -> Item:
    wins = Counter(score.method for rivals in contests for score in rivals if score.value == rivals[0].value)
    firsts = [rivals[0] for rivals in contests]
    (leader, count), *others = wins.most_common(3)
    rest = listed(rich(ctx.labels.method(name), f" on {times:,}") for name, times in others)
    claim = rich(ctx.labels.method(leader), " has the best ", _measure(ctx, firsts), " ", _of_places(count, firsts))
    return Item(sentence(joined([claim, rest], ", "), " (ties count for each)" if wins.total() > len(contests) else ""))


def _other_metrics(ctx: Context, differences: Sequence[Difference]) -> Iterator[Item]:
    """Beyond the headline metric, only a loss that the headline does not show is news."""
    known = {
        (duel.subject, duel.rival, duel.finding.dataset, *duel.finding.setting.items())
        for subject in ctx.ours
        for duel in duels_of(subject, ctx.headline(ctx.comparisons))
        if duel.outcome == "worse"
    }
    for subject in ctx.ours:
        for duels in grouped(duels_of(subject, differences), lambda duel: duel.finding.metric).values():
            lost = [duel for duel in duels if duel.outcome == "worse"]
            if any((subject, d.rival, d.finding.dataset, *d.finding.setting.items()) not in known for d in lost):
                one_place = len({place_of(duel.finding) for duel in lost}) == 1
                yield from in_one_place(ctx, lost, complete=False) if one_place else _losses(ctx, duels)
