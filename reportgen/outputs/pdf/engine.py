"""WeasyPrint, kept from the network, the disk and the terminal."""

import base64
import io
import logging
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Any

from reportgen.outputs.fonts import SERIF, silenced
from reportgen.outputs.html.webfonts import subset
from reportgen.outputs.pdf.floats import BEARABLE_GAP, float_figures, tighten_opening, worst_gap

_MOST_LAYOUTS = 3
_CLOCK = "SOURCE_DATE_EPOCH"


def is_available() -> bool:
    """Without Pango the import prints a banner and fails."""
    try:
        with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            import weasyprint  # noqa: F401
    except (OSError, ImportError):
        return False
    return True


@contextmanager
def _clock_stopped() -> Iterator[None]:
    """fontTools stamps the time on each font that WeasyPrint has it save, unless this variable gives one."""
    before = os.environ.get(_CLOCK)
    os.environ[_CLOCK] = "0"
    try:
        yield
    finally:
        del os.environ[_CLOCK]
        if before is not None:
            os.environ[_CLOCK] = before


class Engine(logging.Handler):
    """Lays out HTML, and notes what it had to leave out."""

    def __init__(self) -> None:
        from weasyprint.text.fonts import FontConfiguration
        from weasyprint.urls import URLFetcher

        super().__init__(logging.WARNING)
        self._fetcher = URLFetcher(allowed_protocols={"data"})
        # It warns on a machine with no fonts, which is no matter: the page brings its own.
        with warnings.catch_warnings(action="ignore"):
            self._fonts = FontConfiguration()
        self._images: dict[str, Any] = {}
        self._missing: set[str] = set()
        self.refused_files = False

    def lay_out(self, html: str) -> Any:
        from weasyprint import HTML

        with self._listening():
            source = HTML(string=html, url_fetcher=self._fetcher)
            attempts = [source.render(self._fonts, cache=self._images)]
            if tighten_opening(attempts[0], source.etree_element):
                attempts = [source.render(self._fonts, cache=self._images)]
            while (
                len(attempts) < _MOST_LAYOUTS and worst_gap(attempts[-1]) > BEARABLE_GAP and float_figures(attempts[-1])
            ):
                attempts.append(source.render(self._fonts, cache=self._images))
        return min(attempts, key=worst_gap)

    def write(self, laid_out: Any) -> bytes:
        with self._listening():
            content: bytes = laid_out.write_pdf()
        return content

    def missing_among(self, characters: Sequence[str]) -> set[str]:
        """Those that no installed font has. Only setting them tells."""
        from weasyprint import HTML

        if characters:
            # WeasyPrint crashes where there is no font at all, so the sample brings one.
            font = base64.b64encode(subset(SERIF, frozenset(" x"))).decode()
            face = f"@font-face {{ font-family: Own; src: url(data:font/woff;base64,{font}) }}"
            sample = f"<style>{face} html {{ font-family: Own, serif }}</style>{' '.join(characters)}"
            with self._listening():
                HTML(string=sample, url_fetcher=self._fetcher).write_pdf(font_config=self._fonts)
        return self._missing & set(characters)

    def emit(self, record: logging.LogRecord) -> None:
        message = str(record.msg)
        if message.startswith(".notdef") and isinstance(record.args, tuple):
            self._missing.add(str(record.args[0]))
        elif message.startswith(("Failed to load", "Relative URI")):
            self.refused_files = True

    @contextmanager
    def _listening(self) -> Iterator[None]:
        logger = logging.getLogger("weasyprint")
        propagates, logger.propagate = logger.propagate, False
        logger.addHandler(self)
        try:
            with silenced("fontTools"), _clock_stopped():
                yield
        finally:
            logger.removeHandler(self)
            logger.propagate = propagates
