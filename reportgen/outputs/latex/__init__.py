"""Fragments for a paper: tables, figures, numbers, the methods paragraph, the checklist and the gaps appendix."""

from reportgen.outputs.latex.fragments import Fragments
from reportgen.outputs.rendering import Files, Rendering


def render(rendering: Rendering) -> Files:
    return Fragments(rendering).files()
