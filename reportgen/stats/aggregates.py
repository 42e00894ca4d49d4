"""One method's scores across a suite, with the stratified bootstrap of Agarwal et al. (2021).

A suite is a sequence with one array of run scores for each dataset. Datasets are fixed and runs are resampled, so
an interval speaks of this suite alone.
"""

from collections.abc import Sequence

import numpy as np

from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.resampling import in_batches

AGGREGATES = ("mean", "median", "iqm", "optimality_gap")


def draws_for(n: int, folds: int = 0) -> int:
    """How many of n scores to draw so that the mean of a resample varies as much as the mean itself.

    That is n − 1 for runs. For folds it is the number that gives Nadeau and Bengio's variance.
    """
    return max(1, int((n - 1) / (1 + n / (folds - 1)))) if folds else n - 1


def aggregates(suite: Sequence[Floats], worst: float, ideal: float) -> Floats:
    """The four AGGREGATES. The gap is the mean shortfall from `ideal`, as a share of the way from `worst`."""
    counts = np.array([len(runs) for runs in suite])
    row: Floats = _aggregate(np.concatenate(suite)[np.newaxis], counts, worst, ideal)[0]
    return row


def bootstrap_aggregates(
    suite: Sequence[Floats], draws: Sequence[int], worst: float, ideal: float, resamples: int, rng: np.random.Generator
) -> Floats:
    """(resamples, 4)."""
    scores, counts = np.concatenate(suite), np.array(draws)
    lengths = np.array([len(runs) for runs in suite])
    starts = np.repeat(np.cumsum(lengths) - lengths, counts)
    choices = np.repeat(lengths, counts).astype(np.float32)

    def resample(rows: int) -> Floats:
        picks = (rng.random((rows, len(starts)), dtype=np.float32) * choices).astype(np.intp)
        picks += starts
        return _aggregate(scores.take(picks), counts, worst, ideal)

    return in_batches(resample, resamples, len(starts))


def _aggregate(scores: Floats, counts: Ints, worst: float, ideal: float) -> Floats:
    """(rows, runs of all datasets in turn) to (rows, 4). Sorts `scores` in place."""
    means = np.add.reduceat(scores, np.cumsum(counts) - counts, axis=1) / counts
    means.sort(axis=1)
    median = (means[:, (len(counts) - 1) // 2] + means[:, len(counts) // 2]) / 2
    scores.sort(axis=1)
    cut = scores.shape[1] // 4
    iqm = scores[:, cut : scores.shape[1] - cut].mean(axis=1)
    capped = (np.minimum if ideal > worst else np.maximum)(scores, ideal).mean(axis=1)
    return np.column_stack([means.mean(axis=1), median, iqm, (ideal - capped) / (ideal - worst)])


def bootstrap_improvement(
    a: Floats, b: Floats, draws: tuple[int, int], resamples: int, rng: np.random.Generator
) -> Floats:
    """On one dataset, the chance that a run of `a` exceeds one of `b`. The two sides are resampled apart."""
    wins = (np.sign(np.subtract.outer(a, b)) + 1) / 2
    if np.ptp(wins) == 0:
        return np.full(resamples, wins[0, 0])

    def resample(rows: int) -> Floats:
        first, second = _draw_counts(len(a), draws[0], rows, rng), _draw_counts(len(b), draws[1], rows, rng)
        chances: Floats = np.einsum("ij,ij->i", first @ wins, second) / (draws[0] * draws[1])
        return chances

    return in_batches(resample, resamples, len(a) + len(b))


def _draw_counts(n: int, draws: int, rows: int, rng: np.random.Generator) -> Floats:
    """(rows, n): how often each run is drawn."""
    picks = rng.integers(n, size=(rows, draws)) + n * np.arange(rows)[:, np.newaxis]
    return np.bincount(picks.ravel(), minlength=rows * n).reshape(rows, n).astype(float)


def performance_profile(suite: Sequence[Floats], thresholds: Floats) -> Floats:
    """The share of runs above each threshold, every dataset weighing the same."""
    shares: Floats = np.mean([(runs[:, np.newaxis] > thresholds).mean(axis=0) for runs in suite], axis=0)
    return shares
