"""The effect size beside a test over items."""

import math

import numpy as np

from reportgen.evidence.items import Items
from reportgen.report.findings import Effect
from reportgen.stats.effects import Standardized, common_language


def effect_of(value: float, se: float, n: int, sides: tuple[Items, ...] = (), sign: int = 0) -> Effect | None:
    """The difference over the SD of one unit's share in it. For a mean that is the SD of the paired differences."""
    if n < 3 or (value and not se):
        return None
    return standardized(Standardized(value / (se * math.sqrt(n)) if value else 0.0, n - 1), sides, sign)


def standardized(size: Standardized, sides: tuple[Items, ...] = (), sign: int = 0) -> Effect:
    scores = [sign * side.by_run[np.isfinite(side.by_run)] for side in sides]
    over_runs = sign and scores and all(len(each) > 1 for each in scores)
    return Effect(
        cohens_d=size.cohens_d,
        hedges_g=size.hedges_g,
        common_language=common_language(*scores) if over_runs else None,
        magnitude=size.magnitude,
    )
