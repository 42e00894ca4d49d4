"""The long table of scores to samples: attempts averaged, steps reduced to a final score, failed runs set aside."""

from reportgen.evidence.runs.gathering import gather_runs

__all__ = ["gather_runs"]
