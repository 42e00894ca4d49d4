"""Two methods across a suite: wins and losses, Wilcoxon's test, and the probability of improvement."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.analyses.derivation import Derivation, difference_finding, family_of, request, score_finding
from reportgen.analyses.suites.aggregates import NO_INTERVAL, bootstrap_caveats
from reportgen.analyses.suites.suite import Suite
from reportgen.analyses.suites.weak_cells import improvement_caveats
from reportgen.evidence.samples import Cell, Floats
from reportgen.procedures.choice import compare_across_datasets
from reportgen.procedures.results import Score
from reportgen.report.catalog import Metric
from reportgen.report.findings import Effect, SuiteDifference
from reportgen.stats.aggregates import bootstrap_improvement
from reportgen.stats.arrays import without_noise
from reportgen.stats.effects import common_language
from reportgen.stats.resampling import Replicates

_CHANCE = Metric(name="probability", label="Probability", better="higher", range=(0.0, 1.0))


def difference_findings(suite: Suite) -> Iterator[Derivation]:
    metric = suite.scale.metric
    family = family_of(suite.setting, "suite", Cell("", "", suite.name))
    for method, baseline in suite.pairs:
        datasets = suite.shared(method, baseline)
        if not datasets:
            continue
        a, b = suite.means(method, datasets), suite.means(baseline, datasets)
        contrast = compare_across_datasets(a, b)
        if metric.sign and contrast.p is not None:
            contrast = replace(contrast, effect=Effect(common_language=_chance(_runs(suite, method, baseline))))
        at = suite.at("difference", method, baseline=baseline, caveats=suite.scale.caveats) | _tally(a, b, metric.sign)
        samples = suite.behind(datasets, method, baseline)
        yield difference_finding(suite.setting, at, contrast, metric, samples, family, SuiteDifference)


def _tally(a: Floats, b: Floats, sign: int) -> dict[str, int | None]:
    gains = sign * without_noise(a - b, float(np.abs([a, b]).max()))
    outcomes = {"wins": gains > 0, "ties": gains == 0, "losses": gains < 0}
    return {name: int(outcome.sum()) if sign else None for name, outcome in outcomes.items()}


def _runs(suite: Suite, method: str, baseline: str) -> dict[str, tuple[Floats, Floats]]:
    """Both methods' runs on each shared dataset, signed so that more is better."""
    runs = {}
    for name in suite.shared(method, baseline):
        a, b = (suite.scale.metric.sign * suite.scores[each][name] for each in (method, baseline))
        scale = float(max(np.abs(a).max(), np.abs(b).max()))
        runs[name] = without_noise(a, scale), without_noise(b, scale)
    return runs


def _chance(runs: dict[str, tuple[Floats, Floats]]) -> float:
    return float(np.mean([common_language(a, b) for a, b in runs.values()]))


def improvement_findings(suite: Suite) -> Iterator[Derivation]:
    for method, baseline in suite.pairs if suite.scale.metric.sign else ():
        if runs := _runs(suite, method, baseline):
            yield _improvement(suite, method, baseline, runs)


def _improvement(suite: Suite, method: str, baseline: str, runs: dict[str, tuple[Floats, Floats]]) -> Derivation:
    at = suite.at("probability_of_improvement", method, baseline=baseline)
    samples = suite.behind(list(runs), method, baseline)
    score = Score(
        value=_chance(runs),
        n=len(runs),
        unit="dataset",
        counts={"dataset": len(runs)},
        caveats=(NO_INTERVAL,),
        reason="The chance that a run of the method beats a run of the baseline, averaged over datasets.",
    )
    draws = {name: (suite.draws(method, name) or 0, suite.draws(baseline, name) or 0) for name in runs}
    if all(all(each) for each in draws.values()):
        rng, resamples = request(suite.setting, _CHANCE, at).rng(), suite.setting.study.statistics.resamples
        total = sum(bootstrap_improvement(*runs[name], draws[name], resamples, rng) for name in runs)
        bounds = Replicates(np.asarray(total) / len(runs)).bounds
        weak = improvement_caveats(score.value or 0, [side for sides in runs.values() for side in sides])
        score = replace(
            score, interval="stratified_bootstrap", bounds=bounds, caveats=bootstrap_caveats(samples) or weak
        )
    return score_finding(suite.setting, at, score, _CHANCE, samples)
