"""The catalog's datasets, and the scores that `metric` and `mean_of` add to them."""

from dataclasses import replace

from reportgen.evidence.evidence import Evidence
from reportgen.evidence.steps.averaging import mean_metric, mixed_metric
from reportgen.evidence.steps.derived import derived_members, with_derived
from reportgen.evidence.steps.primary import primary_parts, with_primary
from reportgen.manifest import Study
from reportgen.manifest.subjects import DatasetOptions, MetricOptions
from reportgen.problems import Problems, did_you_mean, quoted, refusal, some_of
from reportgen.report.catalog import PRIMARY, Dataset, Metric


def with_datasets(
    evidence: Evidence, found: list[str], study: Study, problems: Problems
) -> tuple[Evidence, tuple[Dataset, ...]]:
    parts = primary_parts(evidence, study, problems)
    members = derived_members(evidence, study, problems)
    problems.raise_errors()
    metrics = {metric.name: metric for metric in evidence.known_metrics}
    primaries = {name: _primary(name, names, metrics, study) for name, names in parts.items()}
    evidence = with_primary(evidence, parts)
    for name, its_members in members.items():
        evidence = with_derived(evidence, name, its_members, study)
        if declared := tuple(study.datasets[name].metric):
            parts[name], primaries[name] = declared, _primary(name, declared, metrics, study)
            evidence = with_primary(evidence, {name: declared})
        elif all(member in primaries for member in its_members):
            parts[name] = tuple(dict.fromkeys(metric for member in its_members for metric in parts[member]))
            place = study.place("datasets", name, "mean_of")
            primaries[name] = mean_metric([primaries[member] for member in its_members], "Score", place)
        if not any(cell.dataset == name for cell in evidence.scores):
            fact = f"the members of {quoted(name)} share no metric"
            problems.error(
                study.place("datasets", name), fact, "Give one of them its metric, so that primary is averaged."
            )
    if primaries:
        options = (study.metrics or {}).get(PRIMARY) or MetricOptions()
        primaries = {name: _styled(metric, options) for name, metric in primaries.items()}
        overall = mixed_metric(list(primaries.values()), options.label or "Score")
        alone = list(study.metrics or {}) == [PRIMARY]
        others = (each.model_copy(update={"reported": False}) if alone else each for each in evidence.known_metrics)
        evidence = replace(evidence, known_metrics=(overall, *others))
    names = _in_order(found, members, study)
    return evidence, tuple(
        _dataset(
            name, study, members=members.get(name, ()), primary=primaries.get(name), primary_of=parts.get(name, ())
        )
        for name in names
    )


def primary_scores(evidence: Evidence, study: Study, problems: Problems) -> tuple[Evidence, dict[str, Metric]]:
    """The evidence with `primary` added, and what that metric is on each measured dataset."""
    parts = primary_parts(evidence, study, problems)
    problems.raise_errors()
    metrics = {metric.name: metric for metric in evidence.known_metrics}
    return with_primary(evidence, parts), {name: _primary(name, names, metrics, study) for name, names in parts.items()}


def warn_of_scores_without_dataset(evidence: Evidence, study: Study, problems: Problems) -> None:
    named = [quoted(name) for name in dict.fromkeys(cell.dataset for cell in evidence.scores) if name]
    if named and (methods := dict.fromkeys(cell.method for cell in evidence.scores if not cell.dataset)):
        who = some_of((quoted(method) for method in methods if method), 3) or "the method"
        fact = f"scores of {who} name no dataset, so they are not compared with those on {some_of(named, 3)}"
        remedy = f"Give their source its dataset, as in set: {{dataset: {named[0]}}}."
        problems.warn(study.place("results" if study.results else "predictions"), fact, remedy)


def _primary(dataset: str, names: tuple[str, ...], metrics: dict[str, Metric], study: Study) -> Metric:
    place = study.place("datasets", dataset, "metric")
    if unknown := [name for name in names if name not in metrics]:
        raise refusal(place, f"no metric {quoted(unknown[0])} in the results", did_you_mean(unknown[0], metrics))
    return mean_metric([metrics[name] for name in names], "/".join(metrics[name].label for name in names), place)


def _styled(metric: Metric, options: MetricOptions) -> Metric:
    look: dict[str, object] = {} if options.digits is None else {"digits": options.digits}
    if options.percent is not None and metric.range[1] == 1:
        look |= {"percent": options.percent, "print_scale": 100.0 if options.percent else 1.0}
    return metric.model_copy(update=look)


def _in_order(found: list[str], members: dict[str, tuple[str, ...]], study: Study) -> list[str]:
    """Listed datasets first, except that an average never stands before one of its members."""
    names = list(dict.fromkeys([*study.datasets, *found]))
    for name, its_members in members.items():
        last = max(map(names.index, its_members))
        if names.index(name) < last:
            names.remove(name)
            names.insert(last, name)
    return names


def _dataset(name: str, study: Study, **derived: object) -> Dataset:
    options = study.datasets.get(name) or DatasetOptions()
    labels = {"name": name, "label": options.label or name, "latex": options.latex or ""}
    return Dataset.model_validate({**labels, "kind": options.kind, "reference": options.reference or "", **derived})
