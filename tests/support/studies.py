"""Small studies for tests."""

import pandas as pd
import yaml

import reportgen


def runs(method, scores, metric="accuracy", first_seed=0, **columns):
    """One row for each score, with seeds counted up."""
    return [
        {"method": method, "seed": first_seed + seed, metric: score, **columns} for seed, score in enumerate(scores)
    ]


def write_study(folder, rows, **manifest):
    """Writes runs.csv and study.yaml, and returns the manifest's path."""
    folder.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(rows).to_csv(folder / "runs.csv", index=False)
    path = folder / "study.yaml"
    text = yaml.safe_dump({"results": "runs.csv", **manifest}, sort_keys=False, allow_unicode=True)
    path.write_text(text, encoding="utf-8")
    return path


def analyze_rows(rows, **manifest):
    return reportgen.analyze({"results": pd.DataFrame(rows), **manifest})


def warnings_of(report):
    return "\n".join(str(problem) for problem in report.problems if problem.severity == "warning")
