"""Scores, intervals and tests where the evidence is per item."""

from reportgen.procedures.items.contrasts import compare_items
from reportgen.procedures.items.scores import estimate_items, run_scores

__all__ = ["compare_items", "estimate_items", "run_scores"]
