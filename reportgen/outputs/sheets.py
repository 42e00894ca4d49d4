"""Whole tables as CSV files."""

import csv
import io
import re

from reportgen.document.nodes import Document
from reportgen.document.tables import Sheet
from reportgen.outputs.rendering import Files

_NUMBER = re.compile(r"[-+−]?(\d[\d,]*\.?\d*|\.\d+)([eE][-+]?\d+)?%?", re.ASCII)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def sheet_path(name: str) -> str:
    return f"data/{name}.csv"


def sheet_files(document: Document) -> Files:
    return {sheet_path(block.name): csv_bytes(block) for block in document.walk() if isinstance(block, Sheet)}


def csv_bytes(sheet: Sheet) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_field, row) for row in (sheet.header, *sheet.rows))
    return text.getvalue().encode()


def _field(text: str) -> str:
    """A spreadsheet runs a field that starts like a formula, unless an apostrophe comes first."""
    if not text.lstrip(" ").startswith((*_FORMULA_STARTS, "−")):
        return text
    if _NUMBER.fullmatch(text):
        return text.replace("−", "-")
    return text if text.startswith("−") else f"'{text}"
