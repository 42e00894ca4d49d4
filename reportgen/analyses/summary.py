"""Each method's score on each dataset and metric."""

from collections.abc import Iterator

from reportgen.analyses.derivation import Derivation, located, scored
from reportgen.evidence.samples import Runs
from reportgen.evidence.setting import Setting

MOST_RUNS_KEPT = 100
"""Figures draw each run, up to this many."""


def analyse(setting: Setting) -> Iterator[Derivation]:
    for cell, sample in setting.scores.items():
        at = located(setting, "summary", "score", cell)
        if isinstance(sample, Runs) and 1 < len(sample.values) <= MOST_RUNS_KEPT:
            at["runs"] = tuple(sorted(sample.values.tolist()))
        yield scored(setting, at, sample, setting.metric(cell))
