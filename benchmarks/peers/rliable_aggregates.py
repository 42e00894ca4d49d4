"""Each method's mean, median, interquartile mean and optimality gap, by rliable."""

import json
import sys
import time

import numpy as np
import pandas as pd
from rliable import library, metrics

AGGREGATES = {
    "mean": metrics.aggregate_mean,
    "median": metrics.aggregate_median,
    "iqm": metrics.aggregate_iqm,
    "optimality_gap": metrics.aggregate_optimality_gap,
}


def main(path: str, resamples: int) -> None:
    scores = {
        method: rows.pivot(index="run", columns="dataset", values="accuracy").to_numpy()
        for method, rows in pd.read_csv(path).groupby("method")
    }
    # rliable draws its resamples from NumPy's global generator.
    np.random.seed(0)
    start = time.perf_counter()
    values, intervals = library.get_interval_estimates(
        scores, lambda runs: np.array([aggregate(runs) for aggregate in AGGREGATES.values()]), reps=resamples
    )
    seconds = time.perf_counter() - start
    estimates = {
        f"{method}/{name}": [values[method][index], *intervals[method][:, index]]
        for method in values
        for index, name in enumerate(AGGREGATES)
    }
    print(json.dumps({"estimates": estimates, "seconds": seconds}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
