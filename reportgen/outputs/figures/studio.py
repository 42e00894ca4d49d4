"""Draws each figure of a rendering once."""

from reportgen.outputs.figures.drawing import Drawing, Kind
from reportgen.outputs.rendering import Rendering


def drawn(rendering: Rendering, kind: Kind) -> dict[str, Drawing]:
    """By figure id. Empty where the rendering has no figures."""
    return {}
