"""Krippendorff's alpha: 1 where raters always agree, and 0 where they agree no more than chance would have it.

Any rater may skip any item. An item with one rating says nothing of agreement (Krippendorff, 2011). Alpha is tallied
by item, so that it can be resampled.
"""

import numpy as np

from reportgen.stats.arrays import Floats
from reportgen.stats.tallies import Codes, Sums, ratio


def nominal_alpha(counts: Floats) -> Sums:
    """`counts` is (items, classes): how many raters gave each class."""
    counts = counts * (counts.sum(axis=1, keepdims=True) > 1)
    raters = counts.sum(axis=1)
    disagreement = (raters**2 - (counts**2).sum(axis=1)) / np.maximum(raters - 1, 1)

    def reduce(sums: Floats) -> Floats:
        n = sums[:, 1:].sum(axis=1)
        return 1 - ratio((n - 1) * sums[:, 0], n * n - (sums[:, 1:] ** 2).sum(axis=1))

    return Sums(np.column_stack([disagreement, counts]), reduce)


def interval_alpha(item: Codes, ratings: Floats) -> Sums:
    """One entry for each rating: its item, numbered from 0, and its value."""
    centred = ratings - ratings[0]
    raters, total, squares = (np.bincount(item, centred**power) for power in (0, 1, 2))
    disagreement = (raters * squares - total**2) / np.maximum(raters - 1, 1)

    def reduce(sums: Floats) -> Floats:
        within, n, total, squares = sums.T
        spread = n * squares - total**2
        return 1 - ratio((n - 1) * within, np.where(spread > 1e-12 * n * squares, spread, 0))

    return Sums(np.column_stack([disagreement, raters, total, squares]) * (raters > 1)[:, None], reduce)
