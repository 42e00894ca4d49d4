"""Every analysis, in the order of the report. Each runs on every setting, and yields nothing where it has no data."""

from collections.abc import Callable, Iterable

from reportgen.analyses import (
    ablations,
    comparisons,
    costs,
    detection,
    efficiency,
    errors,
    groups,
    learning_curves,
    partial_order,
    ratings,
    replacing,
    selection,
    shift,
    suites,
    summary,
    training_curves,
)
from reportgen.analyses.derivation import Derivation
from reportgen.evidence.setting import Setting

ANALYSES: dict[str, Callable[[Setting], Iterable[Derivation]]] = {
    "scores": summary.analyse,
    "comparisons": comparisons.analyse,
    "ablations": ablations.analyse,
    "selection": selection.analyse,
    "learning curves": learning_curves.analyse,
    "training curves": training_curves.analyse,
    "costs": costs.analyse,
    "efficiency": efficiency.analyse,
    "suites": suites.analyse,
    "groups": groups.analyse,
    "errors": errors.analyse,
    "thresholds": detection.analyse,
    "replacing": replacing.analyse,
    "raters": ratings.analyse,
    "shift": shift.analyse,
    "partial order": partial_order.analyse,
}
