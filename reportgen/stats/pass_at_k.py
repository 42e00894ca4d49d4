"""The chance that at least one of k attempts passes."""

import numpy as np
from scipy import special

from reportgen.stats.arrays import Floats
from reportgen.stats.tallies import Codes


def pass_at_k(attempts: Codes, passes: Codes, k: int) -> Floats:
    """The unbiased estimate 1 − C(n−c, k)/C(n, k) (Chen et al., 2021), and NaN with fewer than k attempts.

    Assumes that an item's attempts are independent.
    """
    n, failures = np.maximum(attempts, k).astype(np.float64), (attempts - passes).astype(np.float64)
    enough = np.maximum(failures, k)
    log_all_fail = (special.gammaln(enough + 1) - special.gammaln(n + 1)) - (
        special.gammaln(enough - k + 1) - special.gammaln(n - k + 1)
    )
    chance = passes / n if k == 1 else np.where(failures < k, 1.0, 0.0 - np.expm1(log_all_fail))
    return np.where(attempts < k, np.nan, chance)
