"""Trains seven learners on ten small classification datasets and writes results.csv.

Needs scikit-learn. It takes about a minute on one core. Scores repeat under the same library versions; times do not.
"""

import csv
import time
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

SEEDS = range(10)
SYNTHETIC_ROWS = 600
TEST_SHARE = 0.4
DRAWN_SHARE = 0.7  # Of the rows outside the test set, the share that one seed trains on.


def above_median(features, target):
    return features, (target > np.median(target)).astype(int)


def all_datasets():
    """Five real datasets that ship with scikit-learn, then five synthetic ones."""
    return {
        "iris": datasets.load_iris(return_X_y=True),
        "wine": datasets.load_wine(return_X_y=True),
        "breast-cancer": datasets.load_breast_cancer(return_X_y=True),
        "digits": datasets.load_digits(return_X_y=True),
        "diabetes": above_median(*datasets.load_diabetes(return_X_y=True)),
        "moons": datasets.make_moons(SYNTHETIC_ROWS, noise=0.3, random_state=0),
        "circles": datasets.make_circles(SYNTHETIC_ROWS, noise=0.2, factor=0.5, random_state=0),
        "hastie": datasets.make_hastie_10_2(SYNTHETIC_ROWS, random_state=0),
        "hypercube": datasets.make_classification(SYNTHETIC_ROWS, n_informative=5, n_classes=3, random_state=0),
        "friedman": above_median(*datasets.make_friedman1(SYNTHETIC_ROWS, noise=1, random_state=0)),
    }


def learners(seed):
    single = {
        "bayes": GaussianNB(),
        "logistic": LogisticRegression(max_iter=1000),
        "knn": KNeighborsClassifier(),
        "tree": DecisionTreeClassifier(random_state=seed),
        "forest": RandomForestClassifier(random_state=seed),
        "svm": SVC(),
    }
    vote = VotingClassifier([(name, single[name]) for name in ("logistic", "knn", "forest")], voting="soft")
    return {name: make_pipeline(StandardScaler(), learner) for name, learner in {**single, "vote": vote}.items()}


def rows_of_dataset(dataset, features, labels):
    pool, test, pool_labels, truths = train_test_split(
        features, labels, test_size=TEST_SHARE, stratify=labels, random_state=0
    )
    for seed in SEEDS:
        train, _, train_labels, _ = train_test_split(
            pool, pool_labels, train_size=DRAWN_SHARE, stratify=pool_labels, random_state=seed
        )
        for method, learner in learners(seed).items():
            start = time.process_time()
            learner.fit(train, train_labels)
            seconds = time.process_time() - start
            yield method, dataset, seed, round(accuracy_score(truths, learner.predict(test)), 6), f"{seconds:.6f}"


def main():
    with (Path(__file__).parent / "results.csv").open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["method", "dataset", "seed", "accuracy", "train_seconds"])
        for dataset, (features, labels) in all_datasets().items():
            writer.writerows(rows_of_dataset(dataset, features, labels))
            print(f"finished {dataset}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
