"""What makes `check` fail."""

from reportgen.report.report import Report


def shortfalls(report: Report) -> dict[str, list[str]]:
    """The ids of the elements, claims and gaps that fall short. Gaps count only in a study of an application."""
    application = report.study.remit.focus == "application"
    return {
        "standard": [element.id for element in report.standard if element.status in ("partial", "missing")],
        "claims": [claim.id for claim in report.claims if claim.verdict != "supported"],
        "gaps": [gap.id for gap in report.gaps if application and gap.status in ("open", "partial")],
    }
