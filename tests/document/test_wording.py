"""Sentences and headings that would mislead if they said less."""

from reportgen.document.text import plain
from tests.support.documents import document_of, field, findings_of, node, rows_of, sentences


def test_significant_differences_are_counted_by_side():
    document = document_of(field({"new": 0.9, "weak": 0.8, "weaker": 0.7, "strong": 0.95}), ours="new")
    assert "All 3 differences are significant: 2 in favour of new and 1 against it." in " ".join(
        sentences(document.sections)
    )
    assert "The outcome is that for new." in plain(node(document, "comparisons").caption)


def test_the_best_rank_does_not_hide_a_better_mean():
    means = [{"new": 0.82, "old": 0.8, "weak": 0.6}] * 7 + [{"new": 0.5, "old": 0.9, "weak": 0.6}]
    rows = [row for index, each in enumerate(means) for row in field(each, dataset=f"d{index}")]
    found = " ".join(findings_of(document_of(rows, ours="new")))
    assert "on 1 of 8 datasets: d7, by up to 0.400." in found
    assert "new has the best mean rank" in found
    assert "The best mean is that of old, 0.81" in found


def test_a_small_cost_ratio_is_a_percentage():
    methods = {"new": {"costs": {"size": 3}}, "old": {"costs": {"size": 1200}}}
    rows = field({"new": 0.9, "old": 0.8})
    document = document_of(rows, ours="new", methods=methods, costs={"size": {"kind": "parameters"}})
    assert "new needs 0.250% of the size of old." in " ".join(findings_of(document))


def test_metrics_that_agree_need_no_table_of_the_partial_order():
    rows = [row | {"f1": row["accuracy"] - 0.1} for row in field({"a": 0.9, "b": 0.8, "c": 0.7})]
    text = " ".join(sentences(document_of(rows, ours="a").sections))
    assert "a dominates b and c, and no two metrics disagree on the order." in text
    assert "The partial order across" not in text


def test_a_benchmark_table_reads_like_a_papers():
    tasks = {f"t{index}": "eval_mcc" if index == 0 else "eval_accuracy" for index in range(6)}
    rows = [
        row
        for model in ("RoBERTa-base", "RoBERTa-large")
        for task, metric in tasks.items()
        for row in field({"old": 0.8, "new": 0.9}, metric, dataset=task, backbone=model)
    ]
    document = document_of(
        rows,
        ours="new",
        methods={"old": {}, "new": {}},
        factors={"backbone": {}},
        datasets={task: {"metric": metric} for task, metric in tasks.items()},
        quoted={"method": "prior", "dataset": "t0", "metric": "eval_mcc", "value": 0.7},
        tables={"glue": {"columns": "dataset", "sections": "backbone"}},
    )
    table = node(document, "glue")
    assert [plain(group.title) for group in table.groups] == ["RoBERTa-base", "RoBERTa-large"]
    assert [plain(column.header) for column in table.columns[1:3]] == ["MCC", "Acc."]
    assert [row[0] for row in rows_of(table)[:3]] == ["old", "prior", "new (ours)"]
