"""What every output is given, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.document.nodes import Document
from reportgen.problems import Problems
from reportgen.report.report import Report

if TYPE_CHECKING:
    from reportgen.outputs.figures.drawing import Drawing

Files = dict[str, bytes]
"""Paths inside the build folder, with forward slashes, and their contents."""


@dataclass(frozen=True)
class Rendering:
    report: Report
    problems: Problems
    compose: Callable[[Report], Document]
    figures: bool = True
    overrides: Path | None = None
    """The author's own templates."""
    drawings: dict[str, dict[str, "Drawing"]] = field(default_factory=dict, compare=False, repr=False)
    """What `figures.drawn` has made so far, by kind."""
    awaited: dict[str, Callable[[], dict[str, "Drawing"] | None]] = field(
        default_factory=dict, compare=False, repr=False
    )
    """For each kind that another process is drawing, the call that waits for it."""

    @cached_property
    def document(self) -> Document:
        """Composed on first use: report.json needs none."""
        return self.compose(self.report)


Output = Callable[[Rendering], Files]
