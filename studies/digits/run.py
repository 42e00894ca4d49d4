"""Trains every method on scikit-learn's digits and writes results/METHOD.csv.

Needs scikit-learn. It takes about a minute on one core. Scores repeat under the same library versions; times do not.
"""

import csv
import time
from functools import partial
from pathlib import Path

import numpy as np
from scipy import ndimage
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

SEEDS = range(10)
SIZES = (25, 50, 100, 200, 400, 800)
POOL = 1200  # The first images are drawn on for training, and the other 597 are the test set of every run.
NOISE = 0.2  # The SD of the noise in the perturbed test set, on pixels that run from 0 to 1.
SHIFTS = [(0, 0), (0.5, 0), (-0.5, 0), (0, 0.5), (0, -0.5)]
DIRECTIONS = 8
COLUMNS = ["dataset", "train_size", "seed", "accuracy", "macro_f1", "train_accuracy"]
COSTS = ["train_seconds", "parameters", "latency_ms"]


def deskewed(images):
    """Shears each image so that its ink stands upright."""
    rows, columns = np.mgrid[:8, :8]
    weights = images / images.sum(axis=(1, 2), keepdims=True)

    def average(values):
        return (weights * values).sum(axis=(1, 2), keepdims=True)

    down, across = rows - average(rows), columns - average(columns)
    slant = average(down * across) / average(down**2)
    index = np.arange(len(images))[:, None, None]
    return ndimage.map_coordinates(
        images, np.broadcast_arrays(index, rows, columns + slant * down), order=1, mode="grid-constant"
    )


def stroke_directions(images):
    """How much edge runs in each of eight directions, in each 2 × 2 cell."""
    down, across = np.gradient(images, axis=(1, 2))
    angles = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
    agreement = np.cos(np.arctan2(down, across)[..., None] - angles).clip(min=0) ** 4
    edges = np.hypot(down, across)[..., None] * agreement
    cells = edges.reshape(len(images), 4, 2, 4, 2, DIRECTIONS).sum(axis=(2, 4))
    return np.sqrt(cells).reshape(len(images), -1)


class StrokeSVM(ClassifierMixin, BaseEstimator):
    """The baseline's SVM, behind three steps that each can be switched off."""

    def __init__(self, deskew=True, directions=True, augment=True):
        self.deskew = deskew
        self.directions = directions
        self.augment = augment

    def fit(self, pixels, labels):
        shifts = SHIFTS if self.augment else SHIFTS[:1]
        images = self._upright(pixels)
        copies = [ndimage.shift(images, (0, *shift), order=1, mode="grid-constant") for shift in shifts]
        self.svm_ = SVC(C=10).fit(self._features(np.concatenate(copies)), np.tile(labels, len(shifts)))
        return self

    def predict(self, pixels):
        return self.svm_.predict(self._features(self._upright(pixels)))

    def _upright(self, pixels):
        images = pixels.reshape(-1, 8, 8)
        return deskewed(images) if self.deskew else images

    def _features(self, images):
        return stroke_directions(images) if self.directions else images.reshape(len(images), -1)


METHODS = {
    "logistic": partial(LogisticRegression, C=10, max_iter=1000),
    "knn": partial(KNeighborsClassifier, 3, weights="distance"),
    "forest": RandomForestClassifier,
    "mlp": partial(MLPClassifier, (64,), solver="lbfgs", alpha=0.01, max_iter=1000),
    "svm": partial(SVC, C=10),
    "stroke": StrokeSVM,
    "stroke-no-deskew": partial(StrokeSVM, deskew=False),
    "stroke-no-directions": partial(StrokeSVM, directions=False),
    "stroke-no-shifts": partial(StrokeSVM, augment=False),
}


def parameters(model):
    """How many fitted numbers the model needs in order to predict, stored examples included."""
    match model:
        case StrokeSVM():
            return parameters(model.svm_)
        case SVC():
            return model.support_vectors_.size + model.dual_coef_.size + model.intercept_.size
        case LogisticRegression():
            return model.coef_.size + model.intercept_.size
        case MLPClassifier():
            return sum(layer.size for layer in model.coefs_ + model.intercepts_)
        case KNeighborsClassifier():
            return model.n_samples_fit_ * (model.n_features_in_ + 1)
        case RandomForestClassifier():
            # A feature and a threshold for each split, and a class for each leaf.
            return sum(2 * tree.tree_.node_count - tree.tree_.n_leaves for tree in model.estimators_)


def timed(action, *arguments):
    """The result and the CPU seconds, which other work on the machine disturbs less than it does the clock."""
    start = time.process_time()
    return action(*arguments), time.process_time() - start


def evaluated(model, pixels, labels):
    predicted, seconds = timed(model.predict, pixels)
    return {
        "accuracy": round(accuracy_score(labels, predicted), 6),
        "macro_f1": round(f1_score(labels, predicted, average="macro"), 6),
        "latency_ms": f"{1000 * seconds / len(labels):.6f}",
    }


def rows_of_run(method, size, seed, pixels, labels):
    train_pixels, _, train_labels, _ = train_test_split(
        pixels[:POOL], labels[:POOL], train_size=size, stratify=labels[:POOL], random_state=seed
    )
    model = METHODS[method]()
    if "random_state" in model.get_params():
        model.set_params(random_state=seed)
    _, seconds = timed(model.fit, train_pixels, train_labels)
    # One model serves both test sets. Its training is logged once, so that totals do not count it twice.
    training = {
        "train_accuracy": round(model.score(train_pixels, train_labels), 6),
        "train_seconds": f"{seconds:.6f}",
        "parameters": parameters(model),
    }
    clean, truths = pixels[POOL:], labels[POOL:]
    noisy = (clean + np.random.default_rng(0).normal(0, NOISE, clean.shape)).clip(0, 1)
    run = {"train_size": size, "seed": seed}
    yield {"dataset": "clean", **run, **evaluated(model, clean, truths), **training}
    yield {"dataset": "noisy", **run, **evaluated(model, noisy, truths)}


def main():
    pixels, labels = load_digits(return_X_y=True)
    folder = Path(__file__).parent / "results"
    folder.mkdir(exist_ok=True)
    for method in METHODS:
        with (folder / f"{method}.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, COLUMNS + COSTS, lineterminator="\n")
            writer.writeheader()
            for size in SIZES:
                for seed in SEEDS:
                    writer.writerows(rows_of_run(method, size, seed, pixels / 16, labels))
        print(f"wrote results/{method}.csv")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
