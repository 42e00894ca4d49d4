"""The findings that a claim is about: one, or one for each dataset, level or group."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reportgen.analyses.derivation import Derivation
from reportgen.audit.claims.resolving import Resolved
from reportgen.report.catalog import Catalog, Metric
from reportgen.report.findings import Difference

_AVERAGE = "To test the average over the datasets, declare one with mean_of and name it in the claim."


@dataclass(frozen=True)
class Place:
    at: dict[str, str]
    metric: Metric
    derivation: Derivation | None = None
    reversed: bool = False
    """The finding is the baseline minus the method."""
    lack: str = ""
    """Why there is no finding."""
    advice: str = ""


class Finder:
    def __init__(self, derivations: Sequence[Derivation], catalog: Catalog) -> None:
        self._catalog = catalog
        self._index: dict[tuple[str, ...], list[Derivation]] = defaultdict(list)
        for each in derivations:
            found = each.finding
            self._index[found.analysis, found.statistic, found.method, found.baseline, found.metric].append(each)

    def places(self, claim: Resolved) -> list[Place]:
        """Never empty."""
        return list(self._places(claim)) or [self._nowhere(claim, {}, claim.dataset)]

    def _places(self, claim: Resolved) -> Iterator[Place]:
        name = claim.written.in_every or ""
        if claim.across == "factor":
            for level in self._catalog.factor(name).levels:
                yield self._place(replace(claim, setting=claim.setting | {name: level}), {name: level}, claim.dataset)
        elif claim.across == "dataset":
            yield from (self._place(claim, {name: dataset}, dataset) for dataset in self._datasets(claim))
        elif claim.across == "group":
            yield from self._groups(claim, name)
        else:
            yield self._place(claim, {}, claim.dataset)

    def _datasets(self, claim: Resolved) -> list[str]:
        """Those on which any method has the metric, so that a method cannot pass by skipping one."""
        scored = {
            each.finding.dataset
            for key, found in self._index.items()
            if key[:2] == ("summary", "score") and key[4] == claim.metric
            for each in found
            if each.finding.setting == claim.setting
        }
        return [dataset.name for dataset in self._catalog.datasets if dataset.name in scored and not dataset.members]

    def _groups(self, claim: Resolved, column: str) -> Iterator[Place]:
        for each, reversed_ in self._candidates(claim, "groups"):
            found = each.finding
            if list(found.group) == [column] and claim.dataset in (None, found.dataset):
                at = found.group | ({"dataset": found.dataset} if claim.dataset is None else {})
                yield Place(at, self._catalog.metric(claim.metric, found.dataset), each, reversed_)

    def _place(self, claim: Resolved, at: dict[str, str], dataset: str | None) -> Place:
        if dataset is None:
            return self._on_suite(claim, at)
        for analysis in ("comparison", "ablation") if claim.written.baseline else ("summary",):
            for each, reversed_ in self._candidates(claim, analysis):
                if each.finding.dataset == dataset:
                    return Place(at, self._catalog.metric(claim.metric, dataset), each, reversed_)
        return self._nowhere(claim, at, dataset)

    def _on_suite(self, claim: Resolved, at: dict[str, str]) -> Place:
        found = next(self._candidates(claim, "suite"), None)
        if found is None:
            return self._nowhere(claim, at, None)
        finding, metric = found[0].finding, self._catalog.metric(claim.metric)
        normalized = ("suite", "normalized", "", "", claim.metric) in self._index
        if normalized or (isinstance(finding, Difference) and finding.better is not None and not metric.sign):
            metric = Metric(name=metric.name, label=metric.label, better="higher")
        few = isinstance(finding, Difference) and (finding.can_reject is False or finding.p is None)
        scale = "On this suite, margins and thresholds are in normalised scores." if normalized else ""
        return Place(at, metric, *found, advice=_AVERAGE if few else scale * (claim.written.kind != "beats"))

    def _candidates(self, claim: Resolved, analysis: str) -> Iterator[tuple[Derivation, bool]]:
        method, baseline = claim.method, claim.written.baseline
        statistic = "difference" if baseline else "mean" if analysis == "suite" else "score"
        for pair, reversed_ in (((method, baseline), False), ((baseline, method), True))[: 2 if baseline else 1]:
            for each in self._index.get((analysis, statistic, *pair, claim.metric), []):
                if each.finding.setting == claim.setting:
                    yield each, reversed_

    def _nowhere(self, claim: Resolved, at: dict[str, str], dataset: str | None) -> Place:
        methods = [self._catalog.method(name) for name in (claim.method, claim.written.baseline or claim.method)]
        if any(method.quoted for method in methods):
            lack, advice = "A number quoted from another paper is not tested.", "Rerun that method yourself."
        elif not all(method.compare for method in methods):
            lack, advice = "One of the methods is shown for reference, and not tested.", "Remove its compare: false."
        elif claim.about_suite:
            lack, advice = "There is no suite of three or more comparable datasets to test this on.", _AVERAGE
        else:
            lack = "The study holds no such score or comparison."
            advice = "Check that the scores exist there, and that ours and baselines compare the two methods."
        return Place(at, self._catalog.metric(claim.metric, dataset or ""), lack=lack, advice=advice)
