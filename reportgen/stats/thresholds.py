"""What a score detects at each threshold: the ROC and precision–recall curves."""

from dataclasses import dataclass

import numpy as np

from reportgen.stats.arrays import Floats
from reportgen.stats.rank_metrics import Detection
from reportgen.stats.tallies import Codes, ratio


@dataclass(frozen=True)
class Sweep:
    """The positives and negatives that score at least each threshold. Thresholds descend from infinity.

    The rates need some of each class.
    """

    thresholds: Floats
    true_positives: Floats
    false_positives: Floats
    positives: float
    negatives: float

    @classmethod
    def of(cls, detection: Detection) -> "Sweep":
        ordering = detection.ordering
        scores = detection.scores[ordering.order[ordering.starts]].astype(np.float64)
        hits, alarms = (np.cumsum(np.append(0, each[::-1])) for each in detection.totals)
        return cls(np.append(np.inf, scores[::-1]), hits, alarms, float(hits[-1]), float(alarms[-1]))

    def at(self, points: Codes) -> "Sweep":
        hits, alarms = self.true_positives[points], self.false_positives[points]
        return Sweep(self.thresholds[points], hits, alarms, self.positives, self.negatives)

    @property
    def false_negatives(self) -> Floats:
        return self.positives - self.true_positives

    @property
    def recall(self) -> Floats:
        return self.true_positives / self.positives

    @property
    def false_positive_rate(self) -> Floats:
        return self.false_positives / self.negatives

    @property
    def precision(self) -> Floats:
        return ratio(self.true_positives, self.true_positives + self.false_positives)

    def positions(self, thresholds: Floats) -> Codes:
        """The points at which any thresholds operate."""
        return len(self.thresholds) - 1 - np.searchsorted(self.thresholds[::-1], thresholds)

    def thinned(self, points: int) -> Codes:
        """At most this many points, evenly spaced along the ROC curve, with both of its ends."""
        along = self.recall + self.false_positive_rate
        return np.unique(np.append(np.searchsorted(along, np.linspace(0, 2, points)[:-1]), len(along) - 1))
