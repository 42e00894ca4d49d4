"""The Pareto frontier of gain against cost."""

import numpy as np
from numpy.typing import NDArray

from reportgen.stats.arrays import Floats


def on_frontier(gains: Floats, costs: Floats) -> NDArray[np.bool_]:
    """True unless another point gains as much and costs as little, and strictly one of the two. Ties both stay."""
    kept = np.zeros(len(gains), dtype=bool)
    best_gain, its_cost = -np.inf, np.inf
    for index in np.lexsort((-gains, costs)):
        if gains[index] > best_gain:
            best_gain, its_cost = gains[index], costs[index]
        kept[index] = gains[index] == best_gain and costs[index] == its_cost
    return kept
