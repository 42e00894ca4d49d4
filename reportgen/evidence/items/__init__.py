"""Evidence with one row per test item."""

from reportgen.evidence.items.items import Items, mean_of_metrics
from reportgen.evidence.items.predictions import Predictions
from reportgen.evidence.items.reading import read_predictions

__all__ = ["Items", "Predictions", "mean_of_metrics", "read_predictions"]
