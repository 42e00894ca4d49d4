"""The fonts that come with matplotlib, which let a report look the same on a machine that has none."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from reportgen.problems import some_of

SERIF = "STIXGeneral"
FALLBACKS = ("DejaVuSerif", "DejaVuSans")

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def font_file(name: str) -> Path:
    """Found without importing matplotlib."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / f"{name}.ttf"


@cache
def characters_of(name: str) -> frozenset[str]:
    from fontTools.ttLib import TTFont

    with TTFont(font_file(name), lazy=True) as font:
        # Numbers in place of the glyphs' names, which take long to read.
        font.setGlyphOrder([str(number) for number in range(font["maxp"].numGlyphs)])
        return frozenset(map(chr, font.getBestCmap()))


def is_covered(character: str) -> bool:
    return any(character in characters_of(name) for name in (SERIF, *FALLBACKS))


def without_controls(text: str) -> str:
    """Control characters have no glyph, and those that override the writing direction can reorder digits."""
    return _CONTROLS.sub("\ufffd", text.replace("\r", " "))


def named_characters(characters: Iterable[str]) -> str:
    return some_of((f"{each} (U+{ord(each):04X})" for each in sorted(characters)), 3)


@contextmanager
def silenced(*loggers: str) -> Iterator[None]:
    """Font libraries log remarks on our own fonts, which a user can do nothing about."""
    levels = {logger: logger.level for logger in map(logging.getLogger, loggers)}
    for logger in levels:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
