"""Files to rows with roles: path patterns, usual names, `where`, `join`, `wide` and `rename`."""

from reportgen.evidence.sources.inputs import Inputs
from reportgen.evidence.sources.rows import Rows

__all__ = ["Inputs", "Rows"]
