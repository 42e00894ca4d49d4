"""Report to Document: the parts of a report, in order."""

from collections.abc import Callable, Iterable

from reportgen.document.context import Context
from reportgen.document.nodes import Document, Section
from reportgen.document.opening import opening
from reportgen.report.report import Report

SectionWriter = Callable[[Context], Section | None]
"""Gives None where the study has nothing for the section."""

SECTIONS: tuple[SectionWriter, ...] = (
    # results, claims, ablations, curves, sweeps, suite, efficiency
    # groups, errors, shift
    # standard
    # methods
)

APPENDICES: tuple[SectionWriter, ...] = (
    # gaps
    # remit, inputs, full tables
)


def compose(report: Report) -> Document:
    ctx = Context(report)
    return Document(
        title=report.study.title or "Evaluation report",
        authors=tuple(report.study.authors),
        venue=report.study.venue,
        opening=opening(ctx),
        sections=_written(ctx, SECTIONS),
        appendices=_written(ctx, APPENDICES),
        generator=report.generator,
    )


def _written(ctx: Context, writers: Iterable[SectionWriter]) -> tuple[Section, ...]:
    return tuple(section for write in writers if (section := write(ctx)))
