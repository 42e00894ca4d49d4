"""`select`: one configuration for each method, dataset and setting."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from reportgen.evidence.evidence import Evidence
from reportgen.evidence.ordering import natural
from reportgen.evidence.samples import Cell, Choice, Floats, Levels, Sample
from reportgen.manifest import Study
from reportgen.manifest.plans import Select
from reportgen.problems import Problems, did_you_mean, quoted, refusal, some_of
from reportgen.report.catalog import Factor, Metric

UnitScores = Callable[[Sample, Metric], Floats]


def with_selection(
    evidence: Evidence, factors: tuple[Factor, ...], study: Study, unit_scores: UnitScores, problems: Problems
) -> Evidence:
    select = study.select
    if select is None:
        return evidence
    metric = _deciding_metric(evidence, select, study)
    _check_where(select, factors, study)
    candidates: dict[Cell, dict[Levels, Sample]] = defaultdict(dict)
    for cell, sample in evidence.scores.items():
        if cell.metric == select.by and select.where.items() <= dict(cell.levels).items():
            candidates[_contest(cell, select)][_configuration(cell, select)] = sample
    chosen = _winners(evidence, candidates, select, metric, unit_scores)
    if undecided := [contest for contest, winner in chosen.items() if winner is None]:
        names = some_of(dict.fromkeys(" on ".join(map(quoted, filter(None, each[:2]))) for each in undecided), 3)
        fact = f"no configuration of {names or 'the method'} has a score of {quoted(select.by)}"
        problems.error(study.place("select", "by"), fact, "Log it for every run, or keep one configuration with where.")
        problems.raise_errors()
    choices = {
        _unconfigured(cell, select)._replace(metric=""): Choice(
            candidates[contest], chosen[contest] or (), select.where.items() <= dict(cell.levels).items()
        )
        for cell in evidence.scores
        if (contest := _contest(cell, select)) in candidates and set(candidates[contest]) != {()}
    }

    def kept(cell: Cell) -> Iterator[Cell]:
        if _configuration(cell, select) in ((), chosen.get(_contest(cell, select))):
            yield _unconfigured(cell, select)

    return replace(evidence.ordered(lambda cell: len(cell.levels)).moved(kept), choices=choices)


def _deciding_metric(evidence: Evidence, select: Select, study: Study) -> Metric:
    metrics, place = {metric.name: metric for metric in evidence.known_metrics}, study.place("select", "by")
    if select.by not in metrics:
        raise refusal(place, f"no metric {quoted(select.by)} in the results", did_you_mean(select.by, metrics))
    if not metrics[select.by].sign:
        raise refusal(place, f"the direction of {quoted(select.by)} is unknown", "Give its better under metrics.")
    return metrics[select.by]


def _check_where(select: Select, factors: tuple[Factor, ...], study: Study) -> None:
    levels = {factor.name: factor.levels for factor in factors}
    for name, level in select.where.items():
        place = study.place("select", "where", name)
        if name not in levels:
            raise refusal(place, f"{quoted(name)} is not a factor", "List it under factors.")
        if level not in levels[name]:
            raise refusal(place, f"{quoted(name)} has no level {quoted(level)}", did_you_mean(level, levels[name]))


def _winners(
    evidence: Evidence,
    candidates: dict[Cell, dict[Levels, Sample]],
    select: Select,
    metric: Metric,
    unit_scores: UnitScores,
) -> dict[Cell, Levels | None]:
    """A method that was run in one configuration alone needs no deciding score."""
    tried: dict[Cell, set[Levels]] = defaultdict(set)
    for cell in evidence.scores:
        tried[_contest(cell, select)].add(_configuration(cell, select))
    winners: dict[Cell, Levels | None] = {}
    for contest, configurations in tried.items():
        scores = {levels: unit_scores(sample, metric) for levels, sample in candidates.get(contest, {}).items()}
        gains = {levels: float(f"{metric.sign * each.mean():.12g}") for levels, each in scores.items() if len(each)}
        ordered = sorted(gains, key=lambda levels: [natural(level) for _, level in levels])
        only = next(iter(configurations)) if len(configurations) == 1 else None
        winners[contest] = max(ordered, key=gains.__getitem__, default=only)
    return winners


def _configuration(cell: Cell, select: Select) -> Levels:
    return tuple(pair for pair in cell.levels if pair[0] in select.over)


def _unconfigured(cell: Cell, select: Select) -> Cell:
    return cell._replace(levels=tuple(pair for pair in cell.levels if pair[0] not in select.over))


def _contest(cell: Cell, select: Select) -> Cell:
    """All that shares one choice: it spans the metrics, and the levels of the factors in `where`."""
    levels = tuple(pair for pair in cell.levels if pair[0] not in select.over and pair[0] not in select.where)
    return cell._replace(metric="", levels=levels)
