"""Distributions of scores with a known mean.

Each maps a standard normal variate to a score, so that designs can make scores depend on each other by adding
normal parts, and the mean stays known.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.stats.arrays import Floats


@dataclass(frozen=True)
class Law:
    score: Callable[[Floats], Floats]
    mean: float


@dataclass(frozen=True)
class Population:
    name: str
    good: Law
    poor: Law

    @property
    def gap(self) -> float:
        return self.good.mean - self.poor.mean


def _exponential(z: Floats) -> Floats:
    return -special.log_ndtr(z)


def _normal(mean: float) -> Law:
    return Law(lambda z: mean + 0.02 * z, mean)


def _skewed(tail: float) -> Law:
    return Law(lambda z: 0.82 - tail * _exponential(z), 0.82 - tail)


def _near_ceiling(errors: float, items: int = 500) -> Law:
    """Accuracy with a geometric number of errors, so that scores tie and many are perfect."""
    scale = 1 / math.log1p(1 / errors)
    return Law(lambda z: 1 - np.floor(scale * _exponential(z)) / items, 1 - errors / items)


def _rate(chance: float) -> Law:
    return Law(lambda z: (z > special.ndtri(1 - chance)).astype(np.float64), chance)


NORMAL = Population("normal", _normal(0.8), _normal(0.75))
SKEWED = Population("skewed", _skewed(0.02), _skewed(0.04))
NEAR_CEILING = Population("near ceiling", _near_ceiling(2.5), _near_ceiling(5))
SHAPES = (NORMAL, SKEWED, NEAR_CEILING)

USUAL_RATE = Population("80% right", _rate(0.8), _rate(0.7))
HIGH_RATE = Population("98% right", _rate(0.98), _rate(0.95))
RATES = (USUAL_RATE, HIGH_RATE)


def blend(*parts: tuple[float, Floats], rest: Floats) -> Floats:
    """A standard normal variate made of independent ones, each given with its share of the variance."""
    left = 1 - sum(share for share, _ in parts)
    return sum((math.sqrt(share) * part for share, part in parts), math.sqrt(left) * rest)
