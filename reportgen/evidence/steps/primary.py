"""`primary`: each dataset's own headline metric under one name."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.evidence.evidence import Evidence
from reportgen.evidence.items import Items, mean_of_metrics
from reportgen.evidence.samples import Absent, Cell, RunId, Runs, Sample, Stated
from reportgen.evidence.steps.averaging import mean_of_stated, mean_within_runs
from reportgen.manifest import Study
from reportgen.problems import Problems, did_you_mean, quoted
from reportgen.report.catalog import PRIMARY


def as_the_files_see_it(study: Study) -> Study:
    """`metrics` may list `primary` to set its look, but no file supplies it."""
    if PRIMARY not in (study.metrics or {}) or not any(options.metric for options in study.datasets.values()):
        return study
    others = {name: options for name, options in (study.metrics or {}).items() if name != PRIMARY}
    return study.model_copy(update={"metrics": others or None})


def primary_parts(evidence: Evidence, study: Study, problems: Problems) -> dict[str, tuple[str, ...]]:
    """The metrics that make up each dataset's `primary`; empty where no dataset declares one."""
    if not any(options.metric for options in study.datasets.values()):
        return {}
    logged: dict[str, set[str]] = defaultdict(set)
    for cell in evidence.scores:
        logged[cell.dataset].add(cell.metric)
    listed = [metric.name for metric in evidence.known_metrics if metric.reported]
    if PRIMARY in listed:
        problems.error(
            study.place("metrics"), f"the files hold a metric named {PRIMARY}", "Give it another with rename."
        )
    parts = {}
    for dataset, metrics in logged.items():
        options = study.datasets.get(dataset)
        if options and options.mean_of:
            continue
        declared = options.metric if options else []
        for name in (name for name in declared if name not in metrics):
            fact = f"{quoted(dataset)} has no metric {quoted(name)}"
            problems.error(study.place("datasets", dataset, "metric"), fact, did_you_mean(name, sorted(metrics)))
        if names := declared or [name for name in listed if name in metrics][:1]:
            parts[dataset] = tuple(names)
    return parts


def with_primary(evidence: Evidence, parts: dict[str, tuple[str, ...]]) -> Evidence:
    found: dict[Cell, list[Sample]] = defaultdict(list)
    for cell, sample in evidence.ordered(lambda cell: cell.metric).scores.items():
        if cell.metric in parts.get(cell.dataset, ()):
            found[cell._replace(metric=PRIMARY)].append(sample)
    means = {cell: _mean(samples, len(parts[cell.dataset])) for cell, samples in found.items()}
    # A number quoted for `primary` itself is the paper's own, and so outranks one that we would compute.
    given = {cell: sample for cell, sample in evidence.scores.items() if cell.metric == PRIMARY}
    return replace(evidence, scores=evidence.scores | means | {c: s for c, s in given.items() if isinstance(s, Stated)})


def _mean(samples: Sequence[Sample], wanted: int) -> Sample:
    if len(samples) < wanted:
        return Absent("One of the metrics that this score averages is missing.")
    if wanted == 1:
        return samples[0]
    weights = [1 / wanted] * wanted
    if len(items := [sample for sample in samples if isinstance(sample, Items)]) == wanted:
        return mean_of_metrics(items)
    if len(stated := [sample for sample in samples if isinstance(sample, Stated)]) == wanted:
        return mean_of_stated(stated, weights)
    runs = [sample for sample in samples if isinstance(sample, Runs)]
    if len(runs) < wanted:
        return Absent("The metrics that this score averages rest on different kinds of evidence.")
    if all(each.pairable for each in runs):
        return mean_within_runs(runs, weights)
    by_row = [_named_by_row(each) for each in runs]
    if len({frozenset((*each.ids, *each.failed)) for each in by_row}) > 1 or not all(each.ids for each in by_row):
        return Absent("The runs have no ids, so the metrics that this score averages cannot be matched.")
    return mean_within_runs(by_row, weights)


def _named_by_row(runs: Runs) -> Runs:
    """Made-up ids say nothing across metrics, but two scores on one line belong to one run."""
    rows = sorted(runs.source_rows(), key=lambda row: row.place)
    scored = [row for row in rows if row.value is not None] if len({row.place for row in rows}) == len(rows) else []
    return replace(
        runs,
        ids=tuple(RunId(row.place) for row in scored),
        values=np.array([row.value for row in scored], dtype=float),
        failed=tuple(RunId(row.place) for row in rows if row.value is None),
    )
