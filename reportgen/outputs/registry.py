"""The output formats, each imported only when it is asked for."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.outputs.rendering import Files, Output, Rendering
from reportgen.outputs.sheets import sheet_files
from reportgen.problems import Problems, StudyError, did_you_mean, quoted, refusal
from reportgen.progress import announce
from reportgen.report.report import Report

if TYPE_CHECKING:
    from reportgen.document.nodes import Document

FORMATS = ("json", "latex", "html", "pdf", "markdown")
"""Each but the first is a module of this package with a function `render`."""

_TITLES = {"json": "report.json", "latex": "LaTeX", "html": "HTML", "pdf": "PDF", "markdown": "Markdown"}


def render(
    report: Report, formats: Sequence[str], problems: Problems, *, figures: bool = True, overrides: Path | None = None
) -> Files:
    """Every file of these formats, in memory."""
    if unknown := [name for name in formats if name not in FORMATS]:
        raise refusal("--format", f"there is no format {quoted(unknown[0])}", did_you_mean(unknown[0], FORMATS))
    if overrides:
        from reportgen.outputs.overrides import warn_of_unused

        warn_of_unused(overrides, problems)
    rendering = Rendering(report, problems, _compose, figures, overrides)
    wanted = [name for name in FORMATS if name in formats]
    with _collector_paused():
        with _paper_figures_meanwhile(rendering, wanted):
            written = {name: _write(name, rendering) for name in wanted if name != "latex"}
        if "latex" in wanted:
            written["latex"] = _write("latex", rendering)
    files = {path: content for name in wanted for path, content in written[name].items()}
    if wanted and not files:
        # The one format asked for could not be made, and its warning says why.
        raise StudyError(replace(problem, severity="error") for problem in problems)
    return files | sheet_files(rendering.document) if set(wanted) - {"json"} else files


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Laying out pages makes very many objects that all stay in use, and searching them for garbage is slow."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _paper_figures_meanwhile(rendering: Rendering, formats: Sequence[str]) -> AbstractContextManager[None]:
    if not ("latex" in formats and {"html", "pdf"} & set(formats)):
        return nullcontext()
    from reportgen.outputs.figures import drawing_for_the_paper

    return drawing_for_the_paper(rendering)


def _write(name: str, rendering: Rendering) -> Files:
    announce(f"Writing {_TITLES[name]}")
    output: Output = _json if name == "json" else import_module(f"reportgen.outputs.{name}").render
    return output(rendering)


def _json(rendering: Rendering) -> Files:
    return {"report.json": rendering.report.to_json().encode()}


def _compose(report: Report) -> "Document":
    from reportgen.document.compose import compose

    return compose(report)
