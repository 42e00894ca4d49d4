"""What every output is given, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from reportgen.document.nodes import Document
from reportgen.problems import Problems
from reportgen.report.report import Report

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

    @cached_property
    def document(self) -> Document:
        """Composed on first use: report.json needs none."""
        return self.compose(self.report)


Output = Callable[[Rendering], Files]
