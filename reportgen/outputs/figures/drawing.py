"""A finished figure."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["pdf", "svg"]
"""A PDF is made for the venue's page, and an SVG for the report's."""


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
