"""How scores change from a reference dataset to another, and which predictions flip on a perturbed copy."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.analyses.derivation import Derivation, difference_finding, family_of, located, request, score_finding
from reportgen.analyses.per_item import predictions_of
from reportgen.evidence.items import Items, Predictions
from reportgen.evidence.items.metrics import ready
from reportgen.evidence.items.predictions import Task, present, shared_positions
from reportgen.evidence.items.rightness import rightness_of
from reportgen.evidence.samples import Cell, Floats, Runs, Sample
from reportgen.evidence.setting import Setting
from reportgen.problems import quoted
from reportgen.procedures.choice import compare, estimate
from reportgen.procedures.items import estimate_items
from reportgen.procedures.items.contrasts import compare_paired, on_shared_items
from reportgen.procedures.items.unpaired import compare_scores, compare_unpaired
from reportgen.procedures.results import Contrast, Request
from reportgen.report.catalog import Metric

_SHARE = Metric(name="", label="", range=(0, 1))
_AMOUNT = Metric(name="", label="", range=(0, None))
_COPIED_ONLY = "Only the items that have a perturbed copy are compared."


def analyse(setting: Setting) -> Iterator[Derivation]:
    references = {dataset.name: dataset.reference for dataset in setting.catalog.datasets if dataset.reference}
    if not references:
        return
    for cell, sample in setting.scores.items():
        origin = setting.cell(cell.method, references.get(cell.dataset, cell.dataset), cell.metric)
        if cell.dataset in references and origin in setting.scores and _same_metric(setting, cell, origin):
            yield _change(setting, cell, sample, setting.scores[origin])
    yield from _flips(setting, {name: to for name, to in references.items() if _is_perturbed(setting, name)})


def _same_metric(setting: Setting, cell: Cell, origin: Cell) -> bool:
    """`primary` may be another metric on each dataset."""
    return setting.metric(cell).label == setting.metric(origin).label


def _is_perturbed(setting: Setting, dataset: str) -> bool:
    return setting.catalog.dataset(dataset).kind == "perturbed"


def _change(setting: Setting, cell: Cell, sample: Sample, reference: Sample) -> Derivation:
    at, metric = located(setting, "shift", "change", cell), setting.metric(cell)
    contrast = _contrast(sample, reference, _is_perturbed(setting, cell.dataset), request(setting, metric, at))
    if not setting.catalog.method(cell.method).compare:
        contrast = replace(contrast, test=None, p=None, effect=None)
    family = family_of(setting, "shift", cell)
    return difference_finding(setting, at, replace(contrast, warnings=()), metric, (sample, reference), family)


def _contrast(sample: Sample, reference: Sample, perturbed: bool, request: Request) -> Contrast:
    """Runs pair by id, as one trained model is scored on both. Ids mean the same item only on a perturbed copy."""
    if isinstance(sample, Runs) and isinstance(reference, Runs):
        return compare(sample, reference, request)
    if not (isinstance(sample, Items) and isinstance(reference, Items)):
        return compare_scores(estimate(sample, request), estimate(reference, request))
    if perturbed and sample.predictions.identified:
        copy, original = on_shared_items(sample, reference)
        if len(copy.predictions.items) == sample.item_count and _have_the_same_positives(copy, original):
            contrast = compare_paired(copy, original, request)
            whole = sample.item_count == reference.item_count
            return contrast if whole else replace(contrast, caveats=(*contrast.caveats, _COPIED_ONLY))
    return compare_unpaired(sample, reference, request)


def _have_the_same_positives(a: Items, b: Items) -> bool:
    """A perturbation that changes truths also changes which items a rate is over."""
    p, q = a.predictions, b.predictions
    if p.task.positive is None or q.task.positive is None:
        return True
    return np.array_equal(p.truths == p.task.positive, q.truths == q.task.positive)


def _flips(setting: Setting, references: dict[str, str]) -> Iterator[Derivation]:
    predictions, judged = predictions_of(setting), rightness_of(setting) if references else {}
    for cell, copy in predictions.items():
        origin = setting.cell(cell.method, references.get(cell.dataset, cell.dataset))
        if cell.dataset not in references or origin not in predictions or not copy.identified:
            continue
        copy, original = _matched(copy, predictions[origin])
        if not len(copy.items):
            fact = f"{quoted(cell.dataset)} and {quoted(origin.dataset)} share no item id, so no flips are counted"
            setting.problems.warn(setting.study.place("datasets", cell.dataset), fact, "Give a copy its original's id.")
        elif copy.runs and all(p.row.shape[1] == 1 for p in (copy, original)):
            scored = [judged[each].sample for each in (cell, origin) if each in judged]
            if (moved := _moved(copy, original, scored)) is not None:
                yield _flip_finding(setting, cell, copy, moved)


def _matched(a: Predictions, b: Predictions) -> tuple[Predictions, Predictions]:
    """On the same items, and the same runs unless each has just one."""
    mine, theirs = shared_positions(a.items, b.items)
    a, b = a.take(mine), b.take(theirs)
    if len(a.runs) == len(b.runs) == 1:
        return a, b
    shared = [run for run in a.runs if run in b.runs]
    return a.of_runs([*map(a.runs.index, shared)]), b.of_runs([*map(b.runs.index, shared)])


def _moved(a: Predictions, b: Predictions, judged: list[Items]) -> Floats | None:
    """For each entry: 1 where a class, or right and wrong, flips; for a number, how far it moves."""
    if all("prediction" in p.outputs for p in (a, b)) and a.task.kind == b.task.kind:
        new, old = a.outputs["prediction"], b.outputs["prediction"]
        if not a.task.classes:
            return np.abs(np.subtract(new, old, dtype=np.float64))
        code = {name: index for index, name in enumerate(b.task.classes)}
        differs = np.array([code.get(name, -2) for name in a.task.classes])[new] != old
    elif len(judged) == 2:
        new, old = (sample.formula.inputs(p)[0] for sample, p in zip(judged, (a, b), strict=True))
        differs = new != old
    else:
        return None
    return np.where(present(new) & present(old), differs, np.nan)


def _flip_finding(setting: Setting, cell: Cell, p: Predictions, moved: Floats) -> Derivation:
    is_number = p.task.kind == "regression"
    statistic, metric = ("movement", _AMOUNT) if is_number else ("flips", _SHARE)
    rows = replace(p.pooled(), task=Task(), truth=None, outputs={}, columns={statistic: moved})
    sample, at = Items(rows, ready(statistic, None if is_number else 1)), located(setting, "shift", statistic, cell)
    return score_finding(setting, at, estimate_items(sample, request(setting, metric, at)), metric, (sample,))
