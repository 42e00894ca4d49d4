"""Draws each figure of a rendering once."""

from reportgen.document.figures import Figure
from reportgen.outputs.figures.drawing import Drawing, Kind
from reportgen.outputs.fonts import named_characters
from reportgen.outputs.rendering import Rendering
from reportgen.progress import announce


def drawn(rendering: Rendering, kind: Kind) -> dict[str, Drawing]:
    """By figure id. Empty where the rendering has no figures."""
    if kind not in rendering.drawings:
        rendering.drawings[kind] = _draw_all(rendering, kind)
    return rendering.drawings[kind]


def _draw_all(rendering: Rendering, kind: Kind) -> dict[str, Drawing]:
    figures = [block for block in rendering.document.walk() if isinstance(block, Figure) and block.panels]
    if not (rendering.figures and figures):
        return {}
    announce("Drawing figures")
    from reportgen.outputs.figures.artist import draw, style_for

    style = style_for(kind, rendering.document.venue, figures)
    drawings = {figure.id: draw(figure, kind, style) for figure in figures}
    if missing := {each for drawing in drawings.values() for each in drawing.missing}:
        rendering.problems.warn(
            "latex/figures",
            f"no installed font has {named_characters(missing)}, so the figures show code points in their place",
            "Install a TrueType font that has them, or set a `label` in other letters.",
        )
    return drawings
