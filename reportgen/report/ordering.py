"""The order of ids and levels, which are text that often holds numbers."""

import math
import re

_DIGITS = re.compile(r"([0-9]{1,30})")


def as_number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def natural(text: str) -> tuple[int, float, list[str], str]:
    """A sort key: numbers by value, then text in which `run2` comes before `run10`."""
    if (number := as_number(text)) is not None:
        return 0, number, [], text
    return 1, 0.0, [part.zfill(30) if index % 2 else part for index, part in enumerate(_DIGITS.split(text))], text
