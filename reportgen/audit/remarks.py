"""Where the remit promises more than the evidence holds."""

from collections.abc import Iterator

from reportgen.manifest.subjects import DRAWN_LIKE_TRAINING_DATA
from reportgen.report.catalog import PRIMARY
from reportgen.report.findings import Located
from reportgen.report.report import Report

_APPLICATION_COSTS = ("latency", "money")


def remit_remarks(report: Report) -> Iterator[str]:
    remit, catalog = report.study.remit, report.catalog
    datasets = [dataset for dataset in catalog.datasets if not dataset.members]
    if remit.style == "exhaustive" and len(datasets) == 1 and datasets[0].kind in (None, *DRAWN_LIKE_TRAINING_DATA):
        yield "The remit calls the evaluation exhaustive, but it rests on one test set."
    if remit.orientation == "extrinsic" and not _has_application_measure(report):
        yield "The remit calls the evaluation extrinsic, but no measure concerns the application that the model serves."
    categories = {metric.category for metric in catalog.reported_metrics if metric.name != PRIMARY}
    if remit.focus == "application" and categories and categories <= {"auc", "f_score"}:
        yield (
            "The study is about an application, but rests on AUC or F-scores alone, "
            "which do not show how often each kind of error occurs at the deployed threshold."
        )
    if remit.mode == "qualitative" and report.select(Located, "summary", "score"):
        yield "The remit calls the evaluation qualitative, but all the evidence in this report is quantitative."


def _has_application_measure(report: Report) -> bool:
    """A metric that is none of the well-known intrinsic ones may well be the application's own."""
    own_metric = any(metric.category is None and metric.name != PRIMARY for metric in report.catalog.reported_metrics)
    costs = any(cost.kind in _APPLICATION_COSTS for cost in report.catalog.costs)
    return own_metric or costs or bool(report.study.error_costs)
