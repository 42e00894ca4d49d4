"""Figures as vector drawings. matplotlib is imported only once there is one to draw.

A figure is laid out in points on a Canvas, so that every label's place is known before anything is painted.
"""

from reportgen.outputs.figures.drawing import Drawing
from reportgen.outputs.figures.studio import drawing_meanwhile, drawn

__all__ = ["Drawing", "drawing_meanwhile", "drawn"]
