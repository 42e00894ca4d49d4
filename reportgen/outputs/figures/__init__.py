"""Figures as vector drawings. matplotlib is imported only once there is one to draw."""

from reportgen.outputs.figures.drawing import Drawing
from reportgen.outputs.figures.studio import drawn

__all__ = ["Drawing", "drawn"]
