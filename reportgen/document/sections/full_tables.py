"""The appendix of tables too long for the body."""

from reportgen.document.context import Context
from reportgen.document.nodes import Section
from reportgen.document.sections.comparisons import comparison_table, is_long
from reportgen.document.sections.results import score_tables


def full_tables(ctx: Context) -> Section | None:
    tables = list(score_tables(ctx).appendix)
    if ctx.comparisons and is_long(comparison_table(ctx)):
        tables.append(comparison_table(ctx))
    return Section(ctx.ids.section("full-tables"), "Full tables", tuple(tables)) if tables else None
