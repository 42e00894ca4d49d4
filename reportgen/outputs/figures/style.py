"""The page that a figure is made for, and how each method looks on it."""

from dataclasses import dataclass, replace
from typing import Literal

from reportgen.document.figures import Look
from reportgen.outputs.figures.lettering import Lettering

INK = "#1a1a1a"
MUTED = "#6b6b6b"
FAINT = "#b4b4b4"
GRID = "#e6e6e6"

Dash = tuple[float, ...]
Fill = Literal["full", "pale", "hollow"]

# Warm for ours and cool for the rest: that contrast survives every common kind of colour blindness.
_STRONG = ("#d94801", "#8c2d04", "#e08a00")
_QUIET = ("#3b6ba5", "#4d4d4d", "#3d9a94", "#8a6bb1", "#62a3cf", "#8f8f8f", "#24455f")
_OUR_MARKERS = ("o", "*", "h", "8")
# Plump shapes first: a hollow cross looks much like a filled one.
_MARKERS = ("s", "^", "D", "v", "p", "<", ">", "d", "P", "X")
_OUR_DASHES: tuple[Dash, ...] = ((), (7, 1.2), (7, 1.2, 1.2, 1.2))
_DASHES: tuple[Dash, ...] = ((4, 1.6), (1.2, 1.4), (5, 1.5, 1.2, 1.5), (2.4, 1.4), (8, 2), (4, 1.4, 1, 1.4, 1, 1.4))
# Markers of one nominal size differ in area.
_MARKER_SCALES = {"s": 0.86, "D": 0.8, "*": 1.5, "P": 1.1, "X": 1.1, "p": 1.08, "h": 1.08}


@dataclass(frozen=True)
class Pen:
    colour: str = INK
    width: float = 0.6
    dash: Dash = ()
    marker: str = "o"
    size: float = 4.6
    fill: Fill = "full"
    opacity: float = 1.0

    @property
    def marker_size(self) -> float:
        return self.size * _MARKER_SCALES.get(self.marker, 1.0)

    @property
    def solid(self) -> "Pen":
        return replace(self, dash=())


RULE = Pen(INK, 0.55)
GRID_LINE = Pen(GRID, 0.45)
REFERENCE = Pen(MUTED, 0.7, (4, 2.5))
LEADER = Pen(MUTED, 0.35)


@dataclass(frozen=True)
class Style:
    """Lengths are in points."""

    narrow: float
    wide: float
    tallest: float
    large: Lettering
    """For titles and the axes' labels."""
    small: Lettering
    outlines: bool = False
    ours: tuple[int, ...] = ()
    """The index of each of our methods in the whole document."""

    def pen(self, look: Look) -> Pen:
        if look.ours:
            rank = self.ours.index(look.index) if look.index in self.ours else 0
            return Pen(_STRONG[rank % 3], 1.5, _OUR_DASHES[rank % 3], _OUR_MARKERS[rank % 4], 5.2)
        rank = look.index - sum(index < look.index for index in self.ours)
        return Pen(_QUIET[rank % len(_QUIET)], 1.0, _DASHES[rank % len(_DASHES)], _MARKERS[rank % len(_MARKERS)])


def blend(colour: str, other: str, share: float) -> str:
    """`share` is that of the other colour."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(one + (two - one) * share) for one, two in pairs).hex()


def text_colour(pen: Pen) -> str:
    """Thin letters need a darker shade than a line does."""
    return blend(pen.colour, "#000000", 0.22)
