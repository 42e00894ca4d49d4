"""Trains the two models and writes their predictions. Needs scikit-learn and statsmodels, and downloads nothing."""

import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.datasets import anes96
from threadpoolctl import threadpool_limits

HERE = Path(__file__).parent

BACKGROUND = ["age", "educ", "income", "TVnews", "logpopul"]
ANSWERS = {"selfLR": (1, 7), "ClinLR": (1, 7), "DoleLR": (1, 7), "PID": (0, 6)}
"""The questions on a seven-point scale, and its ends."""
MODELS = {"incumbent": [*BACKGROUND, "selfLR"], "candidate": [*BACKGROUND, *ANSWERS]}
PARTIES = ["Democrat"] * 2 + ["independent"] * 3 + ["Republican"] * 2


def with_slips(people, rng):
    """Simulates asking again: each answer on a scale moves one step, up or down, with a chance of one half."""
    copy = people.copy()
    for question, ends in ANSWERS.items():
        steps = rng.choice([-1, 0, 1], size=len(copy), p=[0.25, 0.5, 0.25])
        copy[question] = (copy[question] + steps).clip(*ends)
    return copy


def describe(people):
    return pd.DataFrame(
        {
            "vote": np.where(people["vote"] == 1, "Dole", "Clinton"),
            "party": [PARTIES[int(code)] for code in people["PID"]],
            "education": np.where(people["educ"] >= 5, "degree", "no degree"),
            "age": people["age"].astype(int),
        }
    )


def main():
    survey = anes96.load_pandas().data.rename_axis("id")
    train, test = train_test_split(survey, test_size=0.6, stratify=survey["vote"], random_state=0)
    test = test.sort_index()
    datasets = {"survey": test, "reasked": with_slips(test, np.random.default_rng(0))}
    describe(test).to_csv(HERE / "respondents.csv")
    costs = []
    for name, features in MODELS.items():
        model = make_pipeline(StandardScaler(), LogisticRegression())
        fit = partial(model.fit, train[features], train["vote"])
        seconds = min(timeit.repeat(fit, timer=time.process_time, repeat=200, number=1))
        costs.append({"method": name, "train_ms": round(1000 * seconds, 1)})
        for dataset, people in datasets.items():
            scores = pd.Series(model.predict_proba(people[features])[:, 1], people.index, name="p_dole")
            (HERE / "predictions" / dataset).mkdir(parents=True, exist_ok=True)
            scores.round(4).to_csv(HERE / "predictions" / dataset / f"{name}.csv")
    pd.DataFrame(costs).assign(dataset="survey").to_csv(HERE / "costs.csv", index=False)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
