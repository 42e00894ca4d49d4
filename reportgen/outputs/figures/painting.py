"""A Picture to the bytes of a PDF or an SVG file, through matplotlib."""

import io
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import Normal
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, Transform, TransformedBbox

from reportgen.outputs.figures.canvas import SHARES, XY, Area, Dots, Label, Mark, Picture, Stroke
from reportgen.outputs.figures.drawing import Kind
from reportgen.outputs.figures.lettering import foreign
from reportgen.outputs.figures.style import blend

_METADATA: dict[str, dict[str, Any]] = {
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
}
_FAMILIES = b"font-family: 'STIXGeneral', 'DejaVu Sans'"
_REPORT_FAMILIES = b"font-family: Report Text, Report Symbols"
_BASELINE = 0.77
"""How far down its line a text stands."""


class _LiveText(Text):
    """Stays text in an SVG, where the reader's fonts draw it."""

    def draw(self, renderer: RendererBase) -> None:
        with mpl.rc_context({"svg.fonttype": "none"}):
            super().draw(renderer)


def painted(picture: Picture, kind: Kind, outlines: bool) -> bytes:
    scale = picture.scale
    figure = Figure((picture.width * scale / 72, picture.height * scale / 72), dpi=72, frameon=False)
    for canvas, (x, y) in picture.parts:
        transform = Affine2D().translate(x, y - picture.height).scale(scale / 72, -scale / 72) + figure.dpi_scale_trans
        for mark in canvas.marks:
            for artist in _artists(mark, scale, outlines):
                _add(figure, artist, mark, transform)
    content = io.BytesIO()
    suffix = "pdf" if kind == "pdf" else "svg"
    figure.savefig(content, format=suffix, metadata=_METADATA[suffix])
    return content.getvalue().replace(_FAMILIES, _REPORT_FAMILIES) if kind == "svg_text" else content.getvalue()


def _add(figure: Figure, artist: Artist, mark: Mark, transform: Transform) -> None:
    artist.set_transform(transform)
    artist.set_zorder(1)
    if isinstance(mark, Stroke | Area) and mark.clip:
        left, top, right, bottom = mark.clip
        artist.set_clip_box(TransformedBbox(Bbox([[left, top], [right, bottom]]), transform))
    figure.add_artist(artist)


def _artists(mark: Mark, scale: float, outlines: bool) -> Iterator[Artist]:
    if isinstance(mark, Label):
        yield from _texts(mark, scale, outlines)
    elif isinstance(mark, Dots) and mark.points:
        yield _markers(mark, scale)
    elif isinstance(mark, Stroke) and (path := _path(mark.paths)):
        pen = mark.pen
        dash: Any = (0, pen.dash) if pen.dash else "solid"
        yield PathPatch(
            path, fill=False, ec=pen.colour, lw=pen.width * scale, ls=dash, alpha=pen.opacity, joinstyle="round"
        )
    elif isinstance(mark, Area) and (path := _path(mark.outlines)):
        yield PathPatch(path, fc=mark.colour, ec="none", lw=0, alpha=mark.opacity)


def _path(pieces: Sequence[Sequence[XY]]) -> Path | None:
    pieces = [piece for piece in pieces if len(piece) > 1]
    codes = [Path.LINETO if index else Path.MOVETO for piece in pieces for index in range(len(piece))]
    return Path([point for piece in pieces for point in piece], codes) if pieces else None


def _markers(dots: Dots, scale: float) -> Line2D:
    pen = dots.pen
    x, y = zip(*dots.points, strict=True)
    edge = 0.0 if pen.fill == "full" else 0.8
    return Line2D(
        x,
        y,
        linestyle="none",
        marker=pen.marker,
        markersize=(pen.marker_size + 0.6 - edge) * scale,
        markerfacecolor=blend(pen.colour, "#ffffff", {"full": 0, "pale": 0.6, "hollow": 1}[pen.fill]),
        markeredgecolor=pen.colour,
        markeredgewidth=edge * scale,
        alpha=pen.opacity,
    )


def _texts(label: Label, scale: float, outlines: bool) -> Iterator[Text]:
    box, lettering = label.box, label.lettering
    for number, line in enumerate(label.text.split("\n")):
        depth = (number + _BASELINE) * lettering.line_height
        along = SHARES[label.align]
        at = (box.left + (box.right - box.left) * along, box.top + depth)
        if not label.upright:
            at = (box.left + depth, box.bottom - (box.bottom - box.top) * along)
        yield (_LiveText if lettering.for_screen and foreign(line) else Text)(
            *at,
            line,
            color=label.colour,
            horizontalalignment=label.align,
            verticalalignment="baseline",
            fontproperties=lettering.font(line),
            rotation=0 if label.upright else 90,
            rotation_mode="anchor",
            parse_math=False,
            fontsize=lettering.size * scale,
            path_effects=[Normal()] if outlines else [],
        )
