"""A finished figure."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["pdf", "svg", "svg_text"]
"""A PDF is made for the venue's page, and an SVG for the report's. `svg_text` leaves its letters to the report's own
fonts, which makes them searchable in report.pdf and far quicker to set there than outlines are."""


@dataclass(frozen=True)
class Drawing:
    content: bytes
    width: float
    """In inches, as is the height."""
    height: float
    wide: bool = False
    """Needs both columns of a two-column page."""
    missing: str = ""
    """The characters that no font could draw."""
