"""What a procedure is given and what it returns."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from reportgen.manifest.plans import Statistics
from reportgen.report.catalog import Metric
from reportgen.report.findings import Effect, Unit

Bounds = Callable[[float], tuple[float, float] | None]
"""The two-sided interval at level 1 − alpha, for any alpha; None where the design cannot reach that level."""


@dataclass(frozen=True)
class Request:
    statistics: Statistics
    metric: Metric
    key: str
    """The finding's key, which seeds any resampling."""

    def rng(self) -> np.random.Generator:
        """Depends on the seed and the key alone, so that one more table changes no number."""
        digest = hashlib.sha256(self.key.encode("utf-8", "replace")).digest()
        return np.random.default_rng([self.statistics.seed, int.from_bytes(digest[:8])])


@dataclass(frozen=True, kw_only=True)
class Inference:
    value: float | None
    """None where it is undefined; a caveat then says why."""
    interval: str | None = None
    bounds: Bounds | None = None
    """Not yet clipped to the metric's range."""
    tail_bounds: Bounds | None = None
    """An exact interval, where `bounds` is too narrow at the small alphas that a correction asks for."""
    se: float | None = None
    df: float | None = None
    """With `se`, lets strata be combined and runs be planned. Infinite for a normal reference."""
    n: int | None = None
    unit: Unit | None = None
    counts: dict[str, int] = field(default_factory=dict)
    caveats: tuple[str, ...] = ()
    reason: str = ""
    """Why the design calls for this procedure, in a sentence."""


@dataclass(frozen=True, kw_only=True)
class Score(Inference):
    sd: float | None = None
    failed: tuple[str, ...] = ()
    outliers: tuple[str, ...] = ()
    median: float | None = None


@dataclass(frozen=True, kw_only=True)
class Contrast(Inference):
    test: str | None = None
    paired: bool | None = None
    p: float | None = None
    least_p: Callable[[int], float] | None = None
    """For a discrete test, the smallest p that a given number of units can yield."""
    effect: Effect | None = None
    plannable: bool = True
    """False where the standard error does not shrink as 1/sqrt(n), so that no number of units can be promised."""
    conflict: str = ""
    """Why even a small p would not say which method is better."""
    advice: tuple[tuple[str, str], ...] = ()
    """(fact, remedy) for the terminal, about the study as a whole."""
    warnings: tuple[tuple[str, str], ...] = ()
    """(fact, remedy) for the terminal. The pair's names are put before the fact."""
