"""The outputs made again and compared byte for byte, which only the release that made a bundle can do."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from reportgen.api import template_folder
from reportgen.bundle import layout
from reportgen.bundle.bag import files_in
from reportgen.bundle.companions import findings_csv
from reportgen.bundle.mismatch import Mismatch
from reportgen.bundle.opening import Opened
from reportgen.bundle.printed.record import record_of
from reportgen.document.compose import compose
from reportgen.outputs.registry import FORMATS, render
from reportgen.problems import Problems, quoted

_EMBEDDED = re.compile(rb"data:[\w/+.;=-]+,[\w+/=]*|<svg\b.*?</svg>", re.DOTALL)
# The fonts that come with reportgen have these letters. Any other is drawn with what the machine has installed.
_OWN_LETTERS = re.compile("[\0-\u017f\u0391-\u03c9\u2009-\u2026\u2190-\u2193\u2212\u2248\u2264\u2265]*")
_CONTEXT = 30


def redraw(bundle: Opened, same_libraries: bool) -> tuple[list[Mismatch], list[str]]:
    """The files that differ, and those whose drawings could not be compared."""
    report = bundle.report
    outputs = render(report, FORMATS, Problems(), overrides=template_folder(bundle.study))
    fresh = {f"{layout.BUILD}/{name}": content for name, content in outputs.items() if name != "report.json"}
    fresh[layout.FINDINGS] = findings_csv(report)
    fresh[layout.PRINTED] = record_of(compose(report), report).to_json()
    present = [f"{layout.BUILD}/{name}" for name in files_in(bundle.payload / layout.BUILD) if name != "report.json"]
    draws_alike = same_libraries and bool(_OWN_LETTERS.fullmatch(report.model_dump_json()))
    mismatches: list[Mismatch] = []
    unchecked: list[str] = []
    for name in dict.fromkeys([*fresh, *present]):
        path, place = bundle.payload / name, f"{layout.PAYLOAD}/{name}"
        old, new = path.read_bytes() if path.is_file() else None, fresh.get(name)
        if old == new:
            continue
        if not draws_alike and _differs_only_in_drawings(name, old, new):
            unchecked += [place] if old is not None else []
        else:
            mismatches += _described(place, old, new)
    return mismatches, unchecked


def _differs_only_in_drawings(name: str, old: bytes | None, new: bytes | None) -> bool:
    if old is None or new is None:
        return name == f"{layout.BUILD}/report.pdf"
    if name.endswith(".html"):
        return _EMBEDDED.sub(b"", old) == _EMBEDDED.sub(b"", new)
    return name.endswith(".pdf")


def _described(place: str, old: bytes | None, new: bytes | None) -> Iterator[Mismatch]:
    if old is None or new is None:
        yield Mismatch(place, "this output is missing" if old is None else "the report gives no such file")
        return
    if not place.endswith(".pdf"):
        lines = (content.decode(errors="replace").split("\n") for content in (old, new))
        for number, (was, now) in enumerate(zip_longest(*lines, fillvalue=""), 1):
            if was != now:
                at = next(index for index, pair in enumerate(zip_longest(was, now)) if pair[0] != pair[1])
                fact = f"it has {_round(was, at)} where the report gives {_round(now, at)}"
                yield Mismatch(f"{place}:{number}", fact)
                return
    yield Mismatch(place, "this is not the file that the report gives")


def _round(line: str, at: int) -> str:
    return quoted(line[max(0, at - _CONTEXT) : at + _CONTEXT].strip())
