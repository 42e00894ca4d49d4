"""A table as a document has it, against the record: the same digits, bold and marks in the same cells."""

import re
from collections.abc import Iterator, Sequence

from reportgen.bundle.printed.digits import numbers_in
from reportgen.bundle.printed.reading import ReadCell, Row
from reportgen.bundle.printed.record import PrintedCell, PrintedTable
from reportgen.problems import quoted

_MARKS = "†‡"


class Rearranged(Exception):
    """The rows do not have the cells that the record has."""


def cell_faults(table: PrintedTable, rows: Sequence[Row], restyled: bool) -> Iterator[str]:
    """A table that is too wide or too long comes in parts, so a row of the record may be met a few cells at a time.

    A template of the author's, which `restyled` tells of, may leave out a spread, a mark or the bold.
    """
    recorded = table.rows
    names = [_letters(*(cell.text for cell in row[: table.stub])) for row in recorded]
    reached = [table.stub] * len(recorded)
    at = -1
    for row in rows:
        stub, cells = row[: table.stub], row[table.stub :]
        if not cells:
            continue
        unfinished = (index for index in range(len(recorded)) if reached[index] < len(recorded[index]))
        goes_on = 0 <= at < len(recorded) - 1 and reached[at + 1] < reached[at]
        following = at + 1 if goes_on else next(unfinished, None)
        candidates = [] if following is None else [following]
        if goes_on and (first := next(unfinished, following)) != following:
            candidates.append(first)
        tried = {
            index: list(_row_faults(recorded[index][reached[index] :], cells, restyled))
            for index in candidates
            if reached[index] + len(cells) <= len(recorded[index])
        }
        name = _letters(*(cell.text for cell in stub))
        best = min(tried, key=lambda index: (len(tried[index]), names[index] != name), default=None)
        if _is_blank(cells) and (best is None or tried[best] or names[best] != name):
            continue
        if best is None:
            raise Rearranged
        at, label = best, " ".join(cell.text for cell in recorded[best][: table.stub]).strip()
        reached[at] += len(cells)
        yield from (f"row {quoted(label)} {fault}" for fault in tried[at])
        if name != names[at] and name and name in names:
            yield f"the numbers of {quoted(label)} stand in another's row"
    if any(cell.is_number and cell.text for row, end in zip(recorded, reached, strict=True) for cell in row[end:]):
        raise Rearranged


def _letters(*texts: str) -> str:
    return re.sub(r"[\W_]+", "", "".join(texts))


def _is_blank(cells: Sequence[ReadCell]) -> bool:
    """As is the title of a group of rows, in Markdown."""
    return not any(cell.text.strip() for cell in cells)


def _row_faults(recorded: Sequence[PrintedCell], cells: Sequence[ReadCell], restyled: bool) -> Iterator[str]:
    for wanted, cell in zip(recorded, cells, strict=False):
        if wanted.is_number and not _agrees(wanted, cell, restyled):
            found = _shown(" ".join(cell.text.split()), cell.bold)
            yield f"has {found} where the report gives {_shown(wanted.text + wanted.marks, wanted.bold)}"
        elif not wanted.is_number and _decimals(cell.text) - _decimals(wanted.text):
            yield f"has {quoted(' '.join(cell.text.split()))} where the report gives {quoted(wanted.text)}"


def _agrees(wanted: PrintedCell, cell: ReadCell, restyled: bool) -> bool:
    numbers, own = numbers_in(cell.text), numbers_in(f"{wanted.text} {wanted.marks}")
    marks, own_marks = ({mark for mark in _MARKS if mark in text} for text in (cell.text, wanted.marks))
    if not restyled:
        return (numbers, marks, cell.bold) == (own, own_marks, wanted.bold)
    rest = iter(own)
    return (
        numbers[:1] == own[:1]
        and all(each in rest for each in numbers)
        and marks <= own_marks
        and cell.bold <= wanted.bold
    )


def _shown(text: str, bold: bool) -> str:
    return quoted(text) + (" in bold" if bold else "")


def _decimals(text: str) -> set[str]:
    return {number.lstrip("<>-") for number in numbers_in(text) if "." in number}


def foreign_numbers(tables: Sequence[PrintedTable], rows: Sequence[Row]) -> list[str]:
    """For a table that a template has laid out anew: the decimal numbers that the record has nowhere."""
    known = _decimals(" ".join(cell.text for table in tables for row in table.rows for cell in row))
    return sorted(_decimals(" ".join(cell.text for row in rows if len(row) > 1 for cell in row)) - known)
