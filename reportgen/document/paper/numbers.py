"""Every finding's digits, for a paper to cite by key."""

from reportgen.document.context import Context
from reportgen.document.rounding import whole
from reportgen.report.findings import Difference, Fact, Measured, Series

# Where TeX cannot hold every finding, those of these analyses are the last to go.
_FIRST = ("summary", "suite", "ablation", "comparison", "cost")


def numbers(ctx: Context) -> dict[str, dict[str, str]]:
    """A finding with no value has no entry, so that citing it stops the paper and prints nothing false."""
    findings = [each for each in ctx.report.findings if not isinstance(each, Series) and each.value is not None]
    findings.sort(key=lambda each: _FIRST.index(each.analysis) if each.analysis in _FIRST else len(_FIRST))
    return {finding.key: _fields(ctx, finding) for finding in findings}


def _fields(ctx: Context, finding: Measured | Fact) -> dict[str, str]:
    fields = ctx.formats.fields(finding)
    if "sd" in fields:
        fields["pm"] = f"{fields['value']}\u2009±\u2009{fields['sd']}"
    if "low" in fields:
        fields["interval"] = f"[{fields['low']}, {fields['high']}]"
    if isinstance(finding, Difference):
        fields["abs"] = fields["value"].lstrip("+−")
        if finding.needed is not None:
            fields["needed"] = whole(finding.needed)
    if "p" in fields:
        # Tables print the corrected p, so that is what a sentence beside them gets.
        fields["p_raw"], fields["p"] = fields["p"], fields.get("p_adjusted", fields["p"])
        fields["p_relation"] = f"< {fields['p'][1:]}" if fields["p"].startswith("<") else f"= {fields['p']}"
    return fields
