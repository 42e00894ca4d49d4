import pytest

from reportgen.problems import StudyError
from reportgen.readers.limits import ALWAYS_UNPACKED_BYTES
from tests.support.tool_files import Reading, inspect_log, write, write_eval, write_zip


@pytest.fixture(params=["json", "ZIP_DEFLATED", "ZIP_ZSTANDARD"])
def read(request, tmp_path):
    def read(log, kind="predictions"):
        if request.param == "json":
            return Reading(write(tmp_path / "log.json", log), kind=kind)
        return Reading(write_eval(tmp_path / "log.eval", log, request.param), kind=kind)

    return read


def test_grades_become_numbers_and_epochs_attempts(read):
    reading = read(inspect_log([(1, 1, "C"), (1, 2, "I"), ("b", 1, "P"), ("b", 2, True), (3, 1, "no"), (3, 2, None)]))
    assert reading.rows("item", "attempt", "judge") == [
        ("1", "1", "1.0"),
        ("1", "2", "0.0"),
        ("b", "1", "0.5"),
        ("b", "2", "1.0"),
        ("3", "1", "0.0"),
        ("3", "2", ""),
    ]
    assert set(reading.rows("method", "dataset")) == {("lab/small", "quiz")}
    assert (reading.table.directions, reading.table.roles["step"]) == ({"judge": "higher"}, None)


def test_a_scorer_with_several_values_gives_several_metrics(read):
    assert read(inspect_log([(1, 1, {"style": 0.25, "fact": "C"})])).rows("judge.style", "judge.fact") == [
        ("0.25", "1.0")
    ]


def test_a_value_that_is_no_grade_is_not_counted_as_wrong(read):
    reading = read(inspect_log([(1, 1, "C"), (2, 1, "unsure")]))
    assert reading.rows("judge") == [("1.0",), ("",)]
    assert "no number or grade" in reading.said("warning")


def test_under_results_a_log_gives_inspects_own_means(read):
    metrics = {"accuracy": {"value": 0.8}, "stderr": {"value": 0.1}}
    log = inspect_log([], results={"scores": [{"name": "judge", "scored_samples": 10, "metrics": metrics}]})
    assert read(log, "results").rows("metric", "value", "se", "count") == [("judge", "0.8", "0.1", "10")]


def test_a_log_without_scores_is_named(read):
    reading = read(inspect_log([(1, 1, None)]))
    assert (len(reading.table), "no scores" in reading.said("warning")) == (0, True)


def test_another_reducer_is_pointed_out(read):
    log = inspect_log([(1, 1, "C"), (1, 2, "I")])
    log["eval"]["config"] = {"epochs": 2, "epochs_reducer": ["max"]}
    assert "reduced them by max" in read(log).said("warning")


def test_a_running_evaluation_is_read_from_its_samples(tmp_path):
    log = inspect_log([(1, 1, "C")])
    members = {"_journal/start.json": {"eval": log["eval"]}, "samples/1_epoch_1.json": log["samples"][0]}
    reading = Reading(write_zip(tmp_path / "log.eval", members), kind="predictions")
    assert reading.rows("item", "judge") == [("1", "1.0")]
    assert "did not finish" in reading.said("warning")


def test_a_log_that_unpacks_too_far_is_refused(tmp_path):
    path = write_zip(tmp_path / "log.eval", {"header.json": {}, "summaries.json": " " * (ALWAYS_UNPACKED_BYTES + 1)})
    with pytest.raises(StudyError, match="unpacks to over the limit of 64 MB"):
        Reading(path, kind="predictions")
