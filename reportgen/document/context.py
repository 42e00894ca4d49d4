"""What every section is given: the report, and one way to name, colour and print its parts."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TypeVar

from reportgen.document.figures import Look
from reportgen.document.formats import Formats
from reportgen.document.ids import Ids
from reportgen.document.labels import Labels
from reportgen.report.findings import Difference, Estimate, Located
from reportgen.report.report import Report

F = TypeVar("F", bound=Located)
Levels = tuple[tuple[str, str], ...]
"""A setting that can be a dictionary's key."""


def levels_of(finding: Located) -> Levels:
    return tuple(finding.setting.items())


class Context:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.study = report.study
        self.catalog = report.catalog
        self.alpha = report.study.statistics.alpha
        self.formats = Formats(report)
        self.labels = Labels(report.catalog, self.formats)
        self.ids = Ids(report.study.tables)

    @cached_property
    def scores(self) -> list[Estimate]:
        return self.report.select(Estimate, "summary", "score")

    @cached_property
    def comparisons(self) -> list[Difference]:
        return self.report.select(Difference, "comparison", "difference")

    @cached_property
    def costs(self) -> list[Estimate]:
        return self.report.select(Estimate, "cost", "score")

    @cached_property
    def ours(self) -> list[str]:
        return [method.name for method in self.catalog.methods if method.role == "ours"]

    @cached_property
    def metrics(self) -> list[str]:
        """The reported metrics that have scores, the headline first."""
        scored = {score.metric for score in self.scores}
        return [metric.name for metric in self.catalog.reported_metrics if metric.name in scored]

    @cached_property
    def methods(self) -> list[str]:
        """In printing order: ours last, unless the manifest lists every method."""
        names = [method.name for method in self.catalog.methods]
        unlisted = [name for name in names if name not in self.study.methods]
        if all(self.catalog.method(name).role == "variant" or self.catalog.method(name).quoted for name in unlisted):
            return names
        return sorted(names, key=lambda name: name in self.ours)

    def in_order(self, methods: Iterable[str]) -> list[str]:
        """These methods, once each, in printing order."""
        return sorted(set(methods), key=self._positions.__getitem__)

    def look(self, method: str) -> Look:
        return self._looks[method]

    def is_main(self, setting: Mapping[str, str]) -> bool:
        """Whether every factor that names a main level is at it."""
        return all(
            setting.get(factor.name, factor.main) == factor.main for factor in self.catalog.factors if factor.main
        )

    def at_main(self, findings: Iterable[F]) -> list[F]:
        """The findings at the main levels, or all of them where there are none."""
        every = list(findings)
        return [finding for finding in every if self.is_main(finding.setting)] or every

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.methods)}

    @cached_property
    def _looks(self) -> dict[str, Look]:
        """The first colours are the most distinct, so they go to the methods that are drawn most."""
        ranked = sorted(
            self.catalog.methods, key=lambda each: (each.role != "ours", each.quoted, each.role == "variant")
        )
        return {method.name: Look(index, method.role == "ours") for index, method in enumerate(ranked)}
