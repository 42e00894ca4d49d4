"""The measures of the report's own page, in points. templates/html/print.css sets the same ones."""

TEXT_WIDTH = 374.0
"""About 80 characters."""
FULL_WIDTH = 494.0
"""Wide tables and figures reach into the margins."""
FIGURE_HEIGHT = 590.0
