"""A study's `results` as one long table of run scores and costs."""

from reportgen.evidence.scores.table import ScoreTable, read_scores

__all__ = ["ScoreTable", "read_scores"]
