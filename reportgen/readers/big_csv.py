"""Big delimited files through pandas' C parser, with the result that reading cell by cell would give."""

import io
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.readers.columns import Coded, Column, Mask, Numeric, as_column, clean_text, concatenate
from reportgen.readers.limits import MEGABYTE
from reportgen.readers.table import Table
from reportgen.stats.threads import in_threads

BIG_BYTES = MEGABYTE

Kind = Literal["number", "category", "object"]

_WHOLE = re.compile(r"0|-?[1-9]\d{0,17}", re.ASCII)
_FRACTION = re.compile(r"(-?\d+(\.\d+)?([eE][+-]?\d+)?)?", re.ASCII)
_FEW_VALUES = 200
# Before 3.1, pandas rounds the last bit of some floats otherwise than Python, unless asked not to.
_EXACT_FLOATS = {"float_precision": "round_trip"} if pd.__version__.startswith("3.0.") else {}


def read_clean(content: bytes, sample: Table, delimiter: str) -> Table | None:
    """None where the rest of the file is less regular than `sample`, its first rows."""
    names = list(sample.columns)
    kinds = [_kind_of(as_column(cells).coded.texts, delimiter) for cells in sample.columns.values()]
    bodies = [_Body(content, span, delimiter, len(names)) for span in _spans(content, kinds)]
    with warnings.catch_warnings(action="ignore"):
        parts = list(in_threads(lambda body: body.columns(kinds, names[-1]), bodies))
    if len(regular := [part for part in parts if part is not None]) < len(parts):
        return None
    columns = [concatenate(pieces) for pieces in zip(*regular, strict=True)]
    return Table(dict(zip(names, columns, strict=True)), np.arange(2, len(columns[0]) + 2, dtype=np.int32))


def _spans(content: bytes, kinds: list[Kind]) -> list[tuple[int, int]]:
    """The lines under the header, less any empty ones at the end, in two halves where two threads can parse them.

    A quoted cell may hold a line break, and making Python strings keeps the other thread waiting.
    """
    tail = content[-4096:]
    start, stop = content.index(b"\n") + 1, len(content) - len(tail) + len(tail.rstrip(b"\r\n"))
    middle = content.find(b"\n", (start + stop) // 2, stop)
    if middle < 0 or "object" in kinds or b'"' in content:
        return [(start, stop)]
    end = middle - (content[middle - 1] == ord("\r"))
    # The parser would pass over an empty line at the end of a half, and every later row would get the wrong line.
    return [(start, stop)] if content[end - 1] in b"\r\n" else [(start, end), (middle + 1, stop)]


def _kind_of(texts: Sequence[str], delimiter: str) -> Kind:
    if len(texts) <= _FEW_VALUES:
        return "category"
    # Among semicolons, `1.234` may be a thousand.
    pattern = _FRACTION if delimiter == "," or any(text.startswith("0.") for text in texts) else _WHOLE
    return "number" if all(map(pattern.fullmatch, texts)) else "object"


class _Spliced(io.BufferedIOBase):
    """One line and then the rest, without a copy of the whole."""

    def __init__(self, first: bytes, rest: memoryview) -> None:
        self._parts = [memoryview(first), rest]

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        part = 0 if self._parts[0] else 1
        chunk = self._parts[part][: None if size is None or size < 0 else size]
        self._parts[part] = self._parts[part][len(chunk) :]
        return bytes(chunk)

    read1 = read


@dataclass(frozen=True)
class _Body:
    """Whole lines of the file."""

    content: bytes
    span: tuple[int, int]
    delimiter: str
    width: int

    def columns(self, kinds: list[Kind], last_name: str) -> list[Column] | None:
        columns = self.parse(dict(enumerate(kinds)))
        if columns is None and "number" in kinds:
            columns = self.parse({at: "object" if kind == "number" else kind for at, kind in enumerate(kinds)})
        return columns if columns is not None and self.is_regular(columns, last_name) else None

    def parse(self, kinds: dict[int, Kind]) -> list[Column] | None:
        """A made-up first row puts a word in each column of text, or pandas would make 10 of the category `010`."""
        first = self.delimiter.join("0" if kinds.get(at) == "number" else "x" for at in range(self.width))
        numbers = [at for at, kind in kinds.items() if kind == "number"]
        options: dict[str, Any] = {
            "sep": self.delimiter,
            "header": None,
            "usecols": None if len(kinds) == self.width else list(kinds),
            "dtype": {at: kind for at, kind in kinds.items() if kind != "number"},
            "keep_default_na": False,
            "na_values": {at: [""] for at in numbers},
            "skip_blank_lines": False,
            "skipinitialspace": True,
        }
        stream = _Spliced(f"{first}\n".encode(), memoryview(self.content)[slice(*self.span)])
        try:
            frame = pd.read_csv(stream, **options, **_EXACT_FLOATS)  # type: ignore[call-overload]
        except (ValueError, OverflowError):
            return None
        if any(frame[at].dtype.kind not in "if" for at in numbers):
            return None
        return [self._column(frame.pop(at), at) for at in kinds]

    def _column(self, series: "pd.Series[Any]", position: int) -> Column:
        if series.dtype.kind in "if":
            prints_itself = series.dtype.kind == "i" and not self.pads_whole_numbers
            return Numeric(series.to_numpy()[1:], None if prints_itself else lambda: self._as_typed(position))
        if isinstance(series.dtype, pd.CategoricalDtype):
            codes, texts = series.cat.codes.to_numpy(), series.cat.categories.tolist()
        else:
            codes, texts = _factorized(series.to_numpy())
        column = Coded(codes[1:], texts)
        if not (column.codes == codes[0]).any():
            column = Coded(column.codes - (column.codes > codes[0]), texts[: codes[0]] + texts[codes[0] + 1 :])
        return column.mapped(clean_text)

    def _as_typed(self, position: int) -> Coded:
        columns = self.parse({position: "object"})
        assert columns is not None, "the same bytes were parsed before"
        return columns[0].coded

    @cached_property
    def pads_whole_numbers(self) -> bool:
        """Whether some cell starts like `007`, `+7` or `-0`, so that its number would not print as it was typed."""
        everything = np.frombuffer(self.content, dtype=np.uint8)[self.span[0] - 1 : self.span[1] + 2]
        for start in range(0, len(everything), MEGABYTE // 8):
            block = everything[start : start + MEGABYTE // 8 + 3]
            before, first, second = block[:-2], block[1:-1], block[2:]
            opens = (before == ord(self.delimiter)) | (before <= ord('"'))
            padded = ((first == ord("0")) & (second - np.uint8(ord("0")) < 10)) | (first == ord("+"))
            minus_zero = (first == ord("-")) & (second == ord("0"))
            minus_zero[:-1] &= block[3:] != ord(".")
            minus_zero[-1:] &= len(block) < MEGABYTE // 8 + 3
            if (opens & (padded | minus_zero)).any():
                return True
        return False

    def is_regular(self, columns: list[Column], last_name: str) -> bool:
        """A row for each line, none of them short or nearly empty, and no rule or repeat of the header."""
        rows = len(columns[0])
        if (b'"' in self.content or b"\r" in self.content) and rows != self.content.count(b"\n", *self.span) + 1:
            return False
        gaps = [_gaps(column) for column in columns]
        gappy = [mask for mask in gaps if mask is not None]
        if len(gappy) > max(self.width - 2, 0) and np.sum(gappy, axis=0).max() > max(self.width - 2, 0):
            return False
        if gaps[-1] is not None and self._delimiters(columns) != rows * (self.width - 1):
            return False
        if any(isinstance(column, Numeric) for column in columns):
            return True
        return not any(text.casefold() == last_name.casefold() or "---" in text for text in columns[-1].coded.texts)

    def _delimiters(self, columns: list[Column]) -> int:
        """How many stand between cells, and not inside one."""
        texts = [column for column in columns if isinstance(column, Coded)] if b'"' in self.content else []
        inside = (np.array([text.count(self.delimiter) for text in each.texts])[each.codes].sum() for each in texts)
        return self.content.count(self.delimiter.encode(), *self.span) - int(sum(inside))


def _factorized(cells: NDArray[Any]) -> tuple[NDArray[np.int32], list[str]]:
    """Ids are often all different, and sorting their hashes shows that in a quarter of a hash table's time."""
    hashes = np.sort(np.fromiter(map(hash, cells), np.int64, len(cells)))
    if (hashes[1:] != hashes[:-1]).all():
        return np.arange(len(cells), dtype=np.int32), cells.tolist()
    codes, distinct = pd.factorize(cells)
    return codes.astype(np.int32), distinct.tolist()


def _gaps(column: Column) -> Mask | None:
    if isinstance(column, Numeric):
        gaps = np.isnan(column.values)
    else:
        gaps = column.codes == (column.texts.index("") if "" in column.texts else -1)
    return gaps if gaps.any() else None
