"""`select`: one configuration for each method, dataset and setting."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from reportgen.evidence.evidence import Evidence
from reportgen.evidence.samples import Cell, Choice, Floats, Levels, Sample
from reportgen.evidence.steps.datasets import primary_scores
from reportgen.manifest import Study
from reportgen.manifest.plans import Select
from reportgen.problems import Problems, did_you_mean, quoted, refusal, some_of
from reportgen.report.catalog import PRIMARY, Factor, Metric
from reportgen.report.ordering import natural

UnitScores = Callable[[Sample, Metric], Floats]


def with_selection(
    evidence: Evidence, factors: tuple[Factor, ...], study: Study, unit_scores: UnitScores, problems: Problems
) -> Evidence:
    select = study.select
    if select is None:
        return evidence
    deciding, metrics = _deciding(evidence, select, study, problems)
    _check_where(select, factors, study)
    candidates: dict[Cell, dict[Levels, Sample]] = defaultdict(dict)
    for cell, sample in deciding.scores.items():
        if cell.metric == select.by and cell.dataset in metrics and select.where.items() <= dict(cell.levels).items():
            candidates[_contest(cell, select)][_configuration(cell, select)] = sample
    chosen = _winners(evidence, candidates, select, metrics, unit_scores)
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


def _deciding(
    evidence: Evidence, select: Select, study: Study, problems: Problems
) -> tuple[Evidence, dict[str, Metric]]:
    """Evidence that holds the deciding scores, and their metric on each dataset."""
    known, place = {metric.name: metric for metric in evidence.known_metrics}, study.place("select", "by")
    if select.by == PRIMARY and any(options.metric for options in study.datasets.values()):
        evidence, metrics = primary_scores(evidence, study, problems)
    elif select.by in known:
        metrics = {cell.dataset: known[select.by] for cell in evidence.scores}
    else:
        raise refusal(place, f"no metric {quoted(select.by)} in the results", did_you_mean(select.by, known))
    if not all(metric.sign for metric in metrics.values()):
        raise refusal(place, f"the direction of {quoted(select.by)} is unknown", "Give its better under metrics.")
    return evidence, metrics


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
    metrics: dict[str, Metric],
    unit_scores: UnitScores,
) -> dict[Cell, Levels | None]:
    """A method that was run in one configuration alone needs no deciding score."""
    tried: dict[Cell, set[Levels]] = defaultdict(set)
    for cell in evidence.scores:
        tried[_contest(cell, select)].add(_configuration(cell, select))
    winners: dict[Cell, Levels | None] = {}
    for contest, configurations in tried.items():
        gains = _gains(candidates[contest], metrics[contest.dataset], unit_scores) if contest in candidates else {}
        ordered = sorted(gains, key=lambda levels: [natural(level) for _, level in levels])
        only = next(iter(configurations)) if len(configurations) == 1 else None
        winners[contest] = max(ordered, key=gains.__getitem__, default=only)
    return winners


def _gains(samples: dict[Levels, Sample], metric: Metric, unit_scores: UnitScores) -> dict[Levels, float]:
    scores = {levels: unit_scores(sample, metric) for levels, sample in samples.items()}
    return {levels: float(f"{metric.sign * each.mean():.12g}") for levels, each in scores.items() if len(each)}


def _configuration(cell: Cell, select: Select) -> Levels:
    return tuple(pair for pair in cell.levels if pair[0] in select.over)


def _unconfigured(cell: Cell, select: Select) -> Cell:
    return cell._replace(levels=tuple(pair for pair in cell.levels if pair[0] not in select.over))


def _contest(cell: Cell, select: Select) -> Cell:
    """All that shares one choice: it spans the metrics, and the levels of the factors in `where`."""
    levels = tuple(pair for pair in cell.levels if pair[0] not in select.over and pair[0] not in select.where)
    return cell._replace(metric="", levels=levels)
