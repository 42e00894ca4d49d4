"""One of the two reports, as its documents print it."""

from collections import defaultdict
from functools import cached_property

from reportgen.document.compose import compose
from reportgen.document.nodes import Document
from reportgen.document.tables import NumberCell, Table
from reportgen.report.findings import COORDINATES, Estimate, Finding, Series
from reportgen.report.keys import finding_key
from reportgen.report.report import Report


def identity(finding: Finding) -> str:
    """The key, less the headline size: a result at a new headline size takes the old one's place in the paper."""
    if finding.size is None or finding.analysis == "curve":
        return finding.key
    at = {name: getattr(finding, name) for name in COORDINATES if name != "size"}
    return finding_key(finding.analysis, finding.statistic, **at)


def _contest(score: Estimate) -> str:
    return finding_key(
        score.analysis, score.statistic, dataset=score.dataset, metric=score.metric, setting=score.setting
    )


class Side:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.findings = {identity(each): each for each in report.findings if not isinstance(each, Series)}

    @cached_property
    def _document(self) -> Document:
        return compose(self.report)

    def printed(self, finding: Finding) -> dict[str, str]:
        """Field: digits. Empty for a finding with no value."""
        return self._document.numbers.get(finding.key, {})

    @cached_property
    def daggers(self) -> dict[str, str]:
        """By identity, the significance mark of each score in the first table that shows it."""
        marks: dict[str, str] = {}
        keys = {each.key: name for name, each in self.findings.items() if each.analysis == "summary"}
        for table in self._document.walk():
            rows = (row for group in table.groups for row in group.rows) if isinstance(table, Table) else ()
            for cell in (cell for row in rows for cell in row):
                if isinstance(cell, NumberCell) and cell.key in keys:
                    marks.setdefault(keys[cell.key], "".join(mark for mark in cell.marks if mark in "†‡"))
        return marks

    @cached_property
    def best(self) -> dict[str, dict[str, str]]:
        """Where methods compete: each best one with its score. Scores that tie as printed share the place."""
        catalog = self.report.catalog
        contests: dict[str, list[tuple[float, Estimate]]] = defaultdict(list)
        for score in self.findings.values():
            if isinstance(score, Estimate) and score.value is not None and (sign := self._sign(score)):
                method = catalog.method(score.method)
                if method.compare and (method.role != "variant" or not catalog.has_rivals):
                    contests[_contest(score)].append((sign * score.value, score))
        return {place: self._leaders(rivals) for place, rivals in contests.items() if len(rivals) > 1}

    def _sign(self, score: Estimate) -> int:
        """0 for a score by which methods are not ranked."""
        if score.analysis == "suite" and score.statistic in ("mean_rank", "optimality_gap"):
            return -1
        if score.analysis == "suite" and score.statistic in ("mean", "median", "iqm"):
            normalized = finding_key("suite", "normalized", metric=score.metric, setting=score.setting)
            return 1 if normalized in self.findings else self.report.catalog.metric(score.metric).sign
        return self.report.catalog.metric(score.metric, score.dataset).sign if score.analysis == "summary" else 0

    def _leaders(self, rivals: list[tuple[float, Estimate]]) -> dict[str, str]:
        top = self.printed(max(rivals, key=lambda rival: rival[0])[1])["value"]
        return {score.method: top for _, score in rivals if self.printed(score)["value"] == top}
