import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

from tests.support.tool_files import Reading, write


@pytest.fixture(scope="module")
def search():
    grid = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 40]}, cv=3, return_train_score=True)
    return grid.fit(*load_iris(return_X_y=True)).cv_results_


SAVED = {
    "frame.csv": lambda search: pd.DataFrame(search).to_csv(),
    "frame.json": lambda search: pd.DataFrame(search).to_json(),
    "records.json": lambda search: pd.DataFrame(search).to_json(orient="records"),
    "lists.json": lambda search: json.dumps(search, default=lambda array: array.tolist()),
}


@pytest.mark.parametrize("name", SAVED)
def test_the_folds_average_to_scikit_learns_own_means(search, name, tmp_path):
    reading = Reading(write(tmp_path / name, SAVED[name](search)))
    rows = pd.DataFrame(
        reading.rows("method", "fold", "score", "train_score"), columns=["method", "fold", "test", "train"]
    )
    means = rows.astype({"test": float, "train": float}).groupby("method")[["test", "train"]].mean()
    assert list(means.index) == ["n_neighbors=1", "n_neighbors=40"]
    assert sorted(set(rows["fold"])) == ["0", "1", "2"]
    np.testing.assert_allclose(means["test"], search["mean_test_score"])
    np.testing.assert_allclose(means["train"], search["mean_train_score"])
    assert reading.table.metrics == ["score", "train_score"]
    assert reading.table.directions["score"] == "higher"


def test_candidates_are_no_methods_once_the_study_uses_a_parameter(search, tmp_path):
    path = write(tmp_path / "cv.csv", SAVED["frame.csv"](search))
    assert "method" not in Reading(path, is_role="param_n_neighbors".__eq__).table.roles


def test_many_splits_may_be_repeats(tmp_path):
    text = ",".join(["param_C", *(f"split{fold}_test_score" for fold in range(15))]) + "\n1" + ",0.5" * 15 + "\n"
    assert "repeats" in Reading(write(tmp_path / "cv.csv", text)).said("warning")


@pytest.mark.parametrize("name", ["frame.csv", "frame.json", "lists.json"])
def test_a_parameter_set_to_none_differs_from_one_that_is_not_set(name, tmp_path):
    search = {
        "param_depth": [2, None, None],
        "params": [{"depth": 2}, {"depth": None}, {}],
        "split0_test_score": [0.1, 0.2, 0.3],
    }
    rows = Reading(write(tmp_path / name, SAVED[name](search))).rows("param_depth", "score")
    assert [(depth or "", score) for depth, score in rows[1:]] == [("None", "0.2"), ("", "0.3")]
