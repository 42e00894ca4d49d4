"""Small per-item studies for tests."""

import numpy as np
import pandas as pd
import pytest
import yaml

import reportgen
from reportgen.problems import StudyError


def write_predictions(folder, rows, source=None, **manifest):
    """Writes items.csv and study.yaml, and returns the manifest's path."""
    folder.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(rows).to_csv(folder / "items.csv", index=False)
    study = {"predictions": {"path": "items.csv", **(source or {})}, "statistics": {"resamples": 1000}, **manifest}
    (folder / "study.yaml").write_text(yaml.safe_dump(study, sort_keys=False), encoding="utf-8")
    return folder / "study.yaml"


def analyze_items(folder, rows, source=None, **manifest):
    return reportgen.analyze(write_predictions(folder, rows, source, **manifest))


def errors_of(folder, rows, source=None, **manifest):
    with pytest.raises(StudyError) as caught:
        analyze_items(folder, rows, source, **manifest)
    return str(caught.value)


def detections(n=300, runs=1, seed=0):
    """Two simulated detectors on the same items, of which `new` is the better, and weak in the south."""
    rng = np.random.default_rng(seed)
    items = {"id": np.arange(n), "label": rng.integers(2, size=n), "region": rng.choice(["north", "south", "west"], n)}
    items |= {"age": rng.integers(10, 90, n), "site": rng.integers(12, size=n)}
    frames = []
    for model, noise in (("old", 1.6), ("new", np.where(items["region"] == "south", 1.6, 0.4))):
        for run in range(runs):
            p = np.round(1 / (1 + np.exp(1 - 2 * items["label"] + rng.normal(0, noise, n))), 2)
            frames.append(pd.DataFrame({"model": model, "seed": run, **items, "p": p, "pred": (p >= 0.5).astype(int)}))
    return pd.concat(frames, ignore_index=True)


def measurements(n=200, runs=1, seed=0):
    """Two simulated regressors on the same items."""
    rng = np.random.default_rng(seed)
    items = {"id": np.arange(n), "label": np.round(rng.gamma(2, 3, n), 1), "region": rng.choice(["north", "south"], n)}
    frames = [
        pd.DataFrame({"model": model, "seed": run, **items, "pred": slope * items["label"] + rng.normal(1, 1, n)})
        for model, slope in (("old", 0.6), ("new", 0.9))
        for run in range(runs)
    ]
    return pd.concat(frames, ignore_index=True)


def of(rows, model):
    return rows[rows["model"] == model]
