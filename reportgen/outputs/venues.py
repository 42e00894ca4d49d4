"""The measures of each venue's page, as its style file sets them."""

from dataclasses import dataclass
from typing import Literal

Typeface = Literal["times", "libertine", "computer_modern"]


@dataclass(frozen=True)
class Venue:
    """Lengths are in inches, and type sizes in points."""

    text_width: float
    column_width: float
    typeface: Typeface
    body_size: float
    table_size: float
    caption_size: float
    caption_above: bool = True
    """For tables. A figure's caption is always below."""
    outline_figure_text: bool = False
    """The venue forbids both kinds of font that matplotlib can embed."""

    @property
    def two_columns(self) -> bool:
        return self.column_width < self.text_width


VENUES = {
    "neurips": Venue(5.5, 5.5, "times", 10, 10, 10),
    "iclr": Venue(5.5, 5.5, "times", 10, 10, 10),
    "icml": Venue(6.75, 3.25, "times", 10, 10, 9),
    "acl": Venue(6.299, 3.031, "times", 11, 11, 10, caption_above=False),
    "cvpr": Venue(6.875, 3.281, "times", 10, 10, 9),
    "aaai": Venue(7.0, 3.313, "times", 10, 10, 10, caption_above=False, outline_figure_text=True),
    "ieee": Venue(7.14, 3.487, "times", 10, 8, 8),
    "acm": Venue(7.006, 3.337, "libertine", 9, 9, 9),
    "lncs": Venue(4.803, 4.803, "computer_modern", 10, 9, 9),
    "jmlr": Venue(6.0, 6.0, "computer_modern", 11, 11, 11),
    "tmlr": Venue(6.5, 6.5, "computer_modern", 10, 10, 10),
}


def venue_named(name: str | None) -> Venue:
    return VENUES[name or "neurips"]
