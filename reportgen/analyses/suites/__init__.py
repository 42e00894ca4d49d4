"""Methods across three or more datasets."""

from collections.abc import Iterator

from reportgen.analyses.derivation import Derivation
from reportgen.analyses.suites.aggregates import aggregate_findings
from reportgen.analyses.suites.pairs import difference_findings, improvement_findings
from reportgen.analyses.suites.ranking import ranking_findings
from reportgen.analyses.suites.suite import suites_of
from reportgen.evidence.setting import Setting


def analyse(setting: Setting) -> Iterator[Derivation]:
    for suite in suites_of(setting):
        yield from suite.coverage_findings()
        differences = list(difference_findings(suite))
        yield from differences
        yield from improvement_findings(suite)
        yield from ranking_findings(suite, differences)
        yield from aggregate_findings(suite)
