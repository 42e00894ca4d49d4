"""Pads the numbers of a column to one shape, so that centring them aligns their decimal points."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Literal, NamedTuple

from reportgen.document.tables import NumberCell
from reportgen.outputs.latex.escaping import printable, with_math_plus
from reportgen.outputs.latex.fonts import Font

_WHOLE = re.compile(r"[−+<>≤≥]?[\d,]*")
# Characters of one width pad for each other.
_SHAPES = str.maketrans("123456789+<>≤≥", "000000000−−−−−")
_THIN = "\u2009"
PLUS_MINUS = f"{_THIN}±{_THIN}"
_SCRIPT_SCALE = 0.85


class Part(NamedTuple):
    """Text, or the room that it would take."""

    role: Literal["text", "blank", "marks", "hanging_marks", "blank_marks"]
    text: str


@dataclass(frozen=True)
class AlignedNumber:
    source: NumberCell
    before: str
    """The text whose width is left blank before the value."""
    value: str
    rest: tuple[Part, ...]
    """What follows the value: its spread, its marks, and room for those of other rows."""


@cache
def _halves(digits: str) -> tuple[str, str]:
    """The shapes of what stands left and right of the place of the decimal point."""
    shape = printable(digits).translate(_SHAPES)
    cut = len(found[0]) if (found := _WHOLE.match(shape)) else 0
    return shape[:cut], shape[cut:]


def _room(shapes: set[str]) -> dict[str, str]:
    """For each shape, what it lacks of the least shape that covers them all."""
    widest: Counter[str] = Counter()
    for shape in shapes:
        widest |= Counter(shape)
    return {shape: "".join(sorted((widest - Counter(shape)).elements())) for shape in shapes | {""}}


class _Slot:
    """One number of each cell: the value or the SD."""

    def __init__(self, numbers: Sequence[str]) -> None:
        self._before = _room({_halves(number)[0] for number in numbers})
        self._after = _room({_halves(number)[1] for number in numbers})
        self.blank = self._before[""] + self._after[""]

    def pad(self, number: str) -> list[Part]:
        whole, fraction = _halves(number)
        return [Part("blank", self._before[whole]), Part("text", number), Part("blank", self._after[fraction])]


def _interval(cell: NumberCell) -> str:
    """Its ends are not aligned with those of other rows: that would leave holes inside the brackets."""
    return f"\u00a0[{cell.interval[0]},{_THIN}{cell.interval[1]}]" if cell.interval else ""


class NumberColumn:
    """The shape that the numbers of one column share."""

    def __init__(self, cells: Sequence[NumberCell], font: Font) -> None:
        self._value, self._sd = _Slot([cell.value for cell in cells]), _Slot([cell.sd for cell in cells])
        self._spread_room = _room({self._spread_shape(cell) for cell in cells})
        marks = max(sorted({printable("".join(cell.marks)) for cell in cells}), key=font.ems, default="")
        self.overhangs = len(marks) == 1
        """A single mark hangs into the gap after the column. Several get room of their own."""
        self._marks = "" if self.overhangs else marks
        marks_width = font.ems(self._marks) * _SCRIPT_SCALE + 0.08 if self._marks else 0.0
        self.width = max(font.ems(self._value.blank + self._spread_room[""]) + marks_width, font.ems("–"))
        """In ems."""

    def align(self, cell: NumberCell) -> AlignedNumber:
        before, _, *parts = self._value.pad(cell.value)
        if cell.sd:
            parts += [Part("text", PLUS_MINUS), *self._sd.pad(cell.sd)]
        parts += [Part("text", _interval(cell)), Part("blank", self._spread_room[self._spread_shape(cell)])]
        parts = _merged(parts)
        # Marks stay beside the digits, and the blank room goes after them.
        cut = len(parts) - (bool(parts) and parts[-1].role == "blank")
        return AlignedNumber(
            cell, before.text, with_math_plus(cell.value), (*parts[:cut], *self._marks_of(cell), *parts[cut:])
        )

    def _spread_shape(self, cell: NumberCell) -> str:
        return (PLUS_MINUS + self._sd.blank if cell.sd else "") + _interval(cell).translate(_SHAPES)

    def _marks_of(self, cell: NumberCell) -> list[Part]:
        own = printable("".join(cell.marks))
        if own == self._marks:
            return [Part("marks", own)] if own else []
        return _merged([Part("hanging_marks", own), Part("blank_marks", self._marks)])


def _merged(parts: Sequence[Part]) -> list[Part]:
    alike = groupby((part for part in parts if part.text), lambda part: part.role)
    return [Part(role, "".join(part.text for part in run)) for role, run in alike]
