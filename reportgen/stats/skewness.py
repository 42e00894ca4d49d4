"""Skewness that chance does not explain."""

import math

from reportgen.stats.arrays import Floats, is_constant

_FEWEST = 5
_STANDARD_ERRORS = 2.8
_OF_THE_GREATEST = 0.94


def evident_skewness(values: Floats) -> float:
    """The moment coefficient of skewness where about 1% of normal samples of this size reach it, and otherwise 0.

    Its standard error under normality is Pearson's (1930). Few values cannot lie 2.8 of those from zero, so their
    cut-off is a share of the greatest skewness that they can have. Both constants rest on simulation.
    """
    n = len(values)
    if n < _FEWEST or is_constant(values):
        return 0.0
    centred = values - values.mean()
    centred /= abs(centred).max()
    squares = centred * centred
    skewness = float(squares @ centred / n / (squares.sum() / n) ** 1.5)
    error, greatest = math.sqrt(6 * (n - 2) / ((n + 1) * (n + 3))), (n - 2) / math.sqrt(n - 1)
    return skewness if abs(skewness) > min(_STANDARD_ERRORS * error, _OF_THE_GREATEST * greatest) else 0.0
