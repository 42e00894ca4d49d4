"""What changed between two reports, beginning with what changes the paper."""

from reportgen.diff.changes import Changes, compare
from reportgen.diff.loading import load_report

__all__ = ["Changes", "compare", "load_report"]
