"""Whether a bundle's outputs print its report, and what of that cannot be told."""

from collections.abc import Iterator

from reportgen.api import template_folder
from reportgen.bundle.bag import files_in
from reportgen.bundle.mismatch import Mismatch
from reportgen.bundle.opening import Opened
from reportgen.bundle.printed import check_documents
from reportgen.bundle.redrawing import redraw
from reportgen.problems import counted, quoted, some_of

_OUTPUTS = ("latex/", "html/", "markdown/")


def check_outputs(bundle: Opened, same_release: bool, same_libraries: bool) -> tuple[list[Mismatch], list[str]]:
    """The places that differ, and sentences on what could not be checked."""
    overrides = template_folder(bundle.study)
    templates = [name for name in files_in(overrides) if name.startswith(_OUTPUTS)] if overrides else []
    read = check_documents(bundle.payload, bundle.report, overrides)
    if not same_release:
        limit = (
            "Another release made this bundle, so wording, layout, report.pdf and the figures are covered only by "
            "their hashes. To check them too, verify with the release that made it."
        )
        return read.mismatches, [limit, *_template_limits(templates, read.rearranged)]
    redrawn, undrawn = redraw(bundle, same_libraries)
    # Reading a document back says best what is wrong with it. But one that our own templates give again is right.
    changed = set(map(_file, redrawn))
    mismatches = [each for each in read.mismatches if templates or _file(each) in changed]
    told = set(map(_file, mismatches))
    mismatches += [each for each in redrawn if _file(each) not in told]
    return mismatches, [*_drawing_limits(undrawn), *_template_limits(templates, read.rearranged)]


def _file(mismatch: Mismatch) -> str:
    return mismatch.place.partition(":")[0]


def _drawing_limits(undrawn: list[str]) -> Iterator[str]:
    if undrawn:
        yield (
            f"With the libraries or fonts here, {counted(len(undrawn), 'file')} cannot be drawn again exactly. "
            f"Only their hashes cover the drawings in {some_of(undrawn, 3)}."
        )


def _template_limits(templates: list[str], rearranged: list[str]) -> Iterator[str]:
    if templates:
        yield (
            f"The authors' own templates shaped the documents: {some_of(map(quoted, templates), 3)}. The numbers in "
            "their text were checked, but a template can add words of its own, or change what a page shows."
        )
    if rearranged:
        yield (
            f"A template rearranged {counted(len(rearranged), 'table')}. Their numbers were checked, but not the "
            f"cells that they stand in: {some_of(rearranged, 3)}."
        )
