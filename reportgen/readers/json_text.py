"""JSON and JSON Lines, parsed once, with the line on which each value starts."""

import json
import re
from typing import Any

from reportgen.manifest.origin import KeyPath
from reportgen.problems import StudyError, quoted, refusal
from reportgen.readers.file import File
from reportgen.readers.limits import MAX_DEPTH, MAX_JSON_BYTES, megabytes

LINES_SUFFIXES = (".jsonl", ".ndjson", ".jsonlines")

_BETWEEN = re.compile(r"[\s,:]*")
_SPACE = re.compile(r"\s*")


class _RepeatedKeyError(ValueError):
    pass


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        for key, value in pairs:
            if repr(members[key]) != repr(value):
                raise _RepeatedKeyError(key)
    return members


_DECODER = json.JSONDecoder(object_pairs_hook=_object, strict=False)
_SKIPPER = json.JSONDecoder(strict=False)


def json_of(file: File) -> Any:
    """The value in a `.json` file; None for a file with another name, or with several values."""
    values = file.once(_values) if file.suffix == ".json" else []
    return values[0][1] if len(values) == 1 else None


def json_values(file: File) -> list[tuple[int, Any]]:
    """Each top-level value with its line: one for JSON, many for JSON Lines."""
    return file.once(_values)


def _values(file: File) -> list[tuple[int, Any]]:
    if len(file.content) > MAX_JSON_BYTES:
        raise refusal(file.path, f"this JSON is over the limit of {megabytes(MAX_JSON_BYTES)}", "Save it as CSV.")
    text = file.text
    values: list[tuple[int, Any]] = []
    line, counted_to, end = 1, 0, 0
    while (start := _skip(_SPACE, text, end)) < len(text):
        line, counted_to = line + text.count("\n", counted_to, start), start
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            if not values or not isinstance(error, json.JSONDecodeError) or not _is_unfinished(text[start:]):
                raise _invalid(file, line, error) from None
            file.warn(line, "the last line is half written and is left out", "Build again once the job has finished.")
            break
        values.append((line, value))
    return values


def _is_unfinished(rest: str) -> bool:
    return "\n" not in rest.rstrip() and not rest.endswith("}\n")


def _invalid(file: File, line: int, error: Exception) -> StudyError:
    if isinstance(error, RecursionError):
        return too_deep(file.place(line))
    if isinstance(error, _RepeatedKeyError):
        return refusal(file.place(line), f"the key {quoted(error)} is given twice with different values", "Keep one.")
    if not isinstance(error, json.JSONDecodeError):
        return refusal(file.place(line), "a number here has thousands of digits", "Write it as text.")
    if error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated"):
        return refusal(file.place(error.lineno), "this JSON is cut short", "Build again once the job has finished.")
    return refusal(
        file.place(line if file.suffix in LINES_SUFFIXES else error.lineno),
        f"this is not valid JSON: {error.msg[0].lower()}{error.msg[1:].removesuffix(' at')}",
        "JSON has double quotes, no comments and no comma before a closing bracket.",
    )


def too_deep(place: str) -> StudyError:
    return refusal(place, f"this file nests deeper than {MAX_DEPTH} levels", "Flatten it.")


def _skip(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start


class JsonLines:
    """The line of the value at a path of keys and indices, in a file that holds one valid JSON value."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._children: dict[KeyPath, dict[str | int, tuple[int, int]]] = {}

    def __call__(self, path: KeyPath) -> int:
        return self._start(path)[1]

    def _start(self, path: KeyPath) -> tuple[int, int]:
        if not path:
            offset = _skip(_SPACE, self._text, 0)
            return offset, self._text.count("\n", 0, offset) + 1
        if path[:-1] not in self._children:
            self._children[path[:-1]] = self._scan(*self._start(path[:-1]))
        return self._children[path[:-1]].get(path[-1]) or self._start(path[:-1])

    def _scan(self, start: int, line: int) -> dict[str | int, tuple[int, int]]:
        text, children = self._text, dict[str | int, tuple[int, int]]()
        opening, end = text[start], start + 1
        while opening in "[{" and text[offset := _skip(_BETWEEN, text, end)] not in "]}":
            key: str | int = len(children)
            if opening == "{":
                key, end = _SKIPPER.raw_decode(text, offset)
                offset = _skip(_BETWEEN, text, end)
            line, start = line + text.count("\n", start, offset), offset
            children[key] = (offset, line)
            end = _SKIPPER.raw_decode(text, offset)[1]
        return children
