import sqlite3
from contextlib import closing
from math import inf, nan

import pytest

from reportgen.problems import StudyError
from tests.support.tool_files import Reading, mlflow_run, write, write_mlflow_db, write_mlruns


@pytest.fixture(params=[write_mlruns, write_mlflow_db])
def read(request, tmp_path):
    return lambda *runs, **options: Reading(request.param(tmp_path, runs), **options)


def seeded(seed, value, **options):
    return mlflow_run("r", {"model": "cnn", "seed": seed}, {"val/f1": [(1, value, 0)]}, **options)


def test_deleted_runs_are_skipped_and_nan_is_never_zero(read):
    reading = read(seeded(0, 0.5), seeded(1, nan), seeded(2, inf), seeded(3, 0.9, stage="deleted"))
    assert reading.rows("experiment", "seed", "metric", "value") == [
        ("tagging", "0", "val/f1", "0.5"),
        ("tagging", "1", "val/f1", ""),
        ("tagging", "2", "val/f1", "inf"),
    ]
    assert reading.table.roles["step"] is None
    assert "1 deleted run" in reading.said("note")


def test_the_latest_value_at_a_step_counts(read):
    reading = read(mlflow_run("cnn", {}, {"loss": [(9, 0.25, 1), (1, 0.75, 0), (2, 0.5, 1)]}))
    assert reading.rows("method", "step", "value") == [("cnn", "0.0", "0.75"), ("cnn", "1.0", "0.25")]


def test_a_run_that_failed_early_is_a_failed_run_and_a_parent_is_none(read):
    failed = mlflow_run("r", {"model": "cnn", "seed": 1}, {}, status="FAILED")
    reading = read(seeded(0, 0.5), failed, mlflow_run("parent", {}, {}))
    assert reading.rows("seed", "value") == [("0", "0.5"), ("1", "")]
    assert "FAILED" in reading.said("warning")


@pytest.mark.parametrize(("design", "pooled"), [({"model"}, True), ({"model", "lr"}, False)])
def test_runs_without_seeds_are_not_pooled_in_silence(read, design, pooled):
    runs = [mlflow_run("r", {"model": "cnn", "lr": lr}, {"f1": [(1, 0.5, 0)]}) for lr in (0.1, 0.1, 0.2)]
    reading = read(*runs, is_role=design.__contains__)
    assert reading.table.roles["run"] == "run_id"
    assert ('differ in "lr"' in reading.said("warning")) == pooled


@pytest.mark.parametrize("part", ["", "7", f"7/{0:032x}"])
def test_a_store_an_experiment_and_a_run_read_alike(part, tmp_path):
    reading = Reading(write_mlruns(tmp_path, [seeded(0, 0.5)]) / part)
    assert reading.rows("experiment", "value") == [("tagging", "0.5")]
    assert reading.table.files[0].endswith("metrics/val/f1")
    assert not any("mlflow.user" in file.path for file in reading.file.opened)


def test_a_half_written_point_is_left_out(tmp_path):
    store = write_mlruns(tmp_path, [seeded(0, 0.5)])
    write(store / f"7/{0:032x}/metrics/val/f1", "1 0.5 0\n2 0.")
    reading = Reading(store)
    assert reading.rows("value") == [("0.5",)]
    assert "f1:2: the last line is half written" in reading.said("warning")


def test_reading_a_database_leaves_no_trace(tmp_path):
    before = (path := write_mlflow_db(tmp_path, [seeded(0, 0.5)])).read_bytes()
    Reading(path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def test_a_view_in_place_of_a_table_is_refused(tmp_path):
    path = write_mlflow_db(tmp_path, [seeded(0, 0.5)])
    with closing(sqlite3.connect(path)) as store:
        store.executescript("ALTER TABLE metrics RENAME TO kept; CREATE VIEW metrics AS SELECT * FROM kept")
    with pytest.raises(StudyError, match="no MLflow store"):
        Reading(path)
