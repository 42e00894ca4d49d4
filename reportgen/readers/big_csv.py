"""Big delimited files through pandas' C parser, with the result that reading cell by cell would give."""

import io
import re
import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from reportgen.readers.columns import Coded, Column, Mask, Numeric, as_column, clean_text
from reportgen.readers.file import File
from reportgen.readers.limits import MEGABYTE
from reportgen.readers.table import Table

BIG_BYTES = MEGABYTE

_WHOLE = re.compile(r"0|-?[1-9]\d{0,17}", re.ASCII)
_FRACTION = re.compile(r"(-?\d+(\.\d+)?([eE][+-]?\d+)?)?", re.ASCII)
_FEW_VALUES = 200


def read_clean(file: File, sample: Table, delimiter: str) -> Table | None:
    """None where the rest of the file is less regular than `sample`, its first rows."""
    content = file.content
    if not content.endswith(b"\n"):
        return None if _ends_oddly(content, delimiter) else _read(content, sample, delimiter)
    end = len(content.rstrip(b"\r\n")) + 1 if content.endswith((b"\n\n", b"\n\r\n")) else len(content)
    return _read(content[:end], sample, delimiter)


def _ends_oddly(content: bytes, delimiter: str) -> bool:
    """Whether the last cell is shorter than those above it, which the careful reading then looks into."""
    *above, last = (len(line.strip().rpartition(delimiter.encode())[2]) for line in content[-4096:].split(b"\n")[-21:])
    return not above or last < min(above)


def _read(content: bytes, sample: Table, delimiter: str) -> Table | None:
    names = list(sample.columns)
    kinds = [_kind_of(as_column(cells).coded.texts, delimiter) for cells in sample.columns.values()]
    frame = _parse(content, delimiter, len(names), dict(enumerate(kinds)))
    if frame is None and "number" in kinds:
        kinds = ["text" if kind == "number" else kind for kind in kinds]
        frame = _parse(content, delimiter, len(names), dict(enumerate(kinds)))
    if frame is None or len(frame) != content.count(b"\n") - content.endswith(b"\n"):
        return None
    has_whole = any(dtype.kind == "i" for dtype in frame.dtypes)
    plain = has_whole and not _pads_whole_numbers(content, delimiter)
    columns = [
        _column(frame.pop(position), partial(_as_typed, content, delimiter, len(names), position), plain)
        for position in range(len(names))
    ]
    if not _is_regular(columns, names, content, delimiter):
        return None
    return Table(dict(zip(names, columns, strict=True)), np.arange(2, len(columns[0]) + 2, dtype=np.int32))


def _kind_of(texts: Sequence[str], delimiter: str) -> str:
    if len(texts) <= _FEW_VALUES:
        return "category"
    # Among semicolons, `1.234` may be a thousand.
    pattern = _FRACTION if delimiter == "," or any(text.startswith("0.") for text in texts) else _WHOLE
    return "number" if all(map(pattern.fullmatch, texts)) else "text"


def _parse(content: bytes, delimiter: str, width: int, kinds: dict[int, str]) -> pd.DataFrame | None:
    numbers = [position for position, kind in kinds.items() if kind == "number"]
    dtypes: dict[Any, Any] = {at: object if kind == "text" else kind for at, kind in kinds.items() if at not in numbers}
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            frame: pd.DataFrame = pd.read_csv(
                io.BytesIO(content),
                sep=delimiter,
                header=0,
                names=list(range(width)),
                usecols=None if len(kinds) == width else list(kinds),
                dtype=dtypes,
                keep_default_na=False,
                na_values={position: [""] for position in numbers},
                skip_blank_lines=False,
                skipinitialspace=True,
                float_precision="round_trip",
            )
    except (ValueError, OverflowError):
        return None
    return frame if all(frame[position].dtype.kind in "if" for position in numbers) else None


def _column(series: "pd.Series[Any]", as_typed: "partial[Coded]", plain: bool) -> Column:
    if series.dtype.kind in "if":
        return Numeric(series.to_numpy(), None if plain and series.dtype.kind == "i" else as_typed)
    return _coded(series)


def _coded(series: "pd.Series[Any]") -> Coded:
    if isinstance(series.dtype, pd.CategoricalDtype):
        return Coded(series.cat.codes.to_numpy(), series.cat.categories.tolist()).mapped(clean_text)
    codes, distinct = pd.factorize(series.to_numpy())
    return Coded(codes.astype(np.int32), distinct.tolist()).mapped(clean_text)


def _as_typed(content: bytes, delimiter: str, width: int, position: int) -> Coded:
    frame = _parse(content, delimiter, width, {position: "text"})
    assert frame is not None, "the same bytes were parsed before"
    return _coded(frame[position])


def _pads_whole_numbers(content: bytes, delimiter: str) -> bool:
    """Whether any cell starts like `007`, `+7` or `-0`, so that its number would print otherwise than it was typed."""
    everything = np.frombuffer(content, dtype=np.uint8)
    for start in range(0, len(everything), MEGABYTE // 4):
        block = everything[start : start + MEGABYTE // 4 + 3]
        before, first, second = block[:-2], block[1:-1], block[2:]
        padded = ((first == ord("0")) & (second - np.uint8(ord("0")) < 10)) | (first == ord("+"))
        opens = (before == ord(delimiter)) | (before <= ord('"'))
        if (padded & opens).any():
            return True
        minus_zero = (first == ord("-")) & (second == ord("0")) & opens
        if (minus_zero[:-1] & (block[3:] != ord("."))).any():
            return True
    return False


def _blank(column: Column) -> Mask:
    return np.isnan(column.values) if isinstance(column, Numeric) else ~column.filled


def _is_regular(columns: list[Column], names: list[str], content: bytes, delimiter: str) -> bool:
    """No short or nearly empty row, no rule and no repeat of the header."""
    filled = np.zeros(len(columns[0]), dtype=np.int32)
    for column in columns:
        filled += ~_blank(column)
    if filled.min() < min(2, len(columns)):
        return False
    if _blank(columns[-1]).any() and _delimiters(columns, content, delimiter) != (len(filled) + 1) * (len(names) - 1):
        return False
    if any(isinstance(column, Numeric) for column in columns):
        return True
    name = names[-1].casefold()
    return not any(text.casefold() == name or "---" in text for text in columns[-1].coded.texts)


def _delimiters(columns: list[Column], content: bytes, delimiter: str) -> int:
    """How many stand between cells, and not inside one."""
    texts = [column for column in columns if isinstance(column, Coded)] if b'"' in content else []
    inside = (np.array([text.count(delimiter) for text in column.texts])[column.codes].sum() for column in texts)
    return content.count(delimiter.encode()) - int(sum(inside))
