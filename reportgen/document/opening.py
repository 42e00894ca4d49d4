"""Page one: the remit, what was found, the main table and what is missing."""

from reportgen.document.context import Context
from reportgen.document.nodes import Block, Paragraph


def opening(ctx: Context) -> tuple[Block, ...]:
    return tuple(Paragraph((remark,), "caveat") for remark in ctx.report.remarks)
