"""Accuracy, recall and the false positive rate in each group, by fairlearn."""

import json
import sys
import time
from typing import Any

import pandas as pd
from fairlearn.metrics import MetricFrame, false_positive_rate, true_positive_rate
from sklearn.metrics import accuracy_score

RATES = {"accuracy": accuracy_score, "recall": true_positive_rate, "false_positive_rate": false_positive_rate}


def main(path: str, resamples: int) -> None:
    items = pd.read_csv(path)
    start = time.perf_counter()
    frame = _rates(items, resamples)
    seconds = time.perf_counter() - start
    tables = [frame.by_group, *frame.by_group_ci]
    estimates = {
        f"{group}/{rate}": [table.loc[group, rate] for table in tables]
        for group in frame.by_group.index
        for rate in RATES
    }
    print(json.dumps({"estimates": estimates, "seconds": seconds}))


def _rates(items: pd.DataFrame, resamples: int) -> Any:
    return MetricFrame(
        metrics=RATES,
        y_true=items["truth"],
        y_pred=items["prediction"],
        sensitive_features=items["region"],
        n_boot=resamples,
        ci_quantiles=[0.025, 0.975],
        random_state=0,
    )


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
