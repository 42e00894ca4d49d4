"""report.html: one file that needs no other and makes no request."""

from reportgen.outputs.html.page import Page
from reportgen.outputs.rendering import Files, Rendering


def render(rendering: Rendering) -> Files:
    return {"report.html": Page(rendering).for_screen().encode()}
