"""Joins the evidence from `results` with that from `predictions`."""

from reportgen.evidence.evidence import Evidence
from reportgen.manifest import Study
from reportgen.problems import Problems, did_you_mean, quoted, some_of
from reportgen.report.catalog import Metric


def merged(runs: Evidence, items: Evidence, study: Study, problems: Problems) -> Evidence:
    if twice := runs.scores.keys() & items.scores.keys():
        names = some_of(map(quoted, sorted({cell.metric for cell in twice})))
        fact = f"both the results and the predictions give {names}; the predictions are used"
        problems.warn(study.place("results"), fact, "Keep one of them to silence this.")
    return Evidence(
        scores=runs.scores | items.scores,
        costs=runs.costs | items.costs,
        trajectories=runs.trajectories | items.trajectories,
        predictions=items.predictions,
        known_metrics=_metrics((*items.known_metrics, *runs.known_metrics), study, problems),
        known_costs=tuple({cost.name: cost for cost in (*runs.known_costs, *items.known_costs)}.values()),
        totals=runs.totals,
    )


def _metrics(found: tuple[Metric, ...], study: Study, problems: Problems) -> tuple[Metric, ...]:
    known: dict[str, Metric] = {}
    for metric in found:
        if known.setdefault(metric.name, metric).range != metric.range:
            fact = f"{quoted(metric.name)} is a fraction in the predictions and a percentage in the results"
            problems.error(study.place("results"), fact, "Add scale: 0.01 to that source.")
    listed = list(study.metrics or {})
    supplied = {*known, *(entry.metric for entry in study.quoted)}
    for name in (name for name in listed if name not in supplied):
        problems.error(
            study.place("metrics", name), f"no metric {quoted(name)} in the files", did_you_mean(name, known)
        )
    return tuple(
        sorted(known.values(), key=lambda each: listed.index(each.name) if each.name in listed else len(listed))
    )
