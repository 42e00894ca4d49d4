"""The stable key of a finding, by which papers cite it."""

from collections.abc import Mapping

_UNPREFIXED = {("summary", "score"), ("comparison", "difference")}
# These are the characters that cannot pass through a LaTeX macro's argument, and the escape itself.
_ESCAPES = {ord(sign): f"!{ord(sign):02X}" for sign in "!%#{}\\~^"}


def plain_number(number: float) -> str:
    """A size or a step, with no decimal point where it is whole."""
    return str(int(number)) if float(number).is_integer() else repr(float(number))


def finding_key(
    analysis: str,
    statistic: str,
    *,
    method: str = "",
    baseline: str = "",
    dataset: str = "",
    metric: str = "",
    cost: str = "",
    setting: Mapping[str, str] | None = None,
    group: Mapping[str, str] | None = None,
    size: float | None = None,
    step: float | None = None,
) -> str:
    """`analysis.statistic:method vs baseline/dataset/metric/cost@name=value…`, less the parts that do not apply."""
    prefix = "" if (analysis, statistic) in _UNPREFIXED else f"{analysis}.{statistic}:"
    who = f"{method} vs {baseline}" if baseline else method
    path = "/".join(part for part in (who, dataset, metric, cost) if part)
    axes = [(name, plain_number(at)) for name, at in (("size", size), ("step", step)) if at is not None]
    levels = sorted([*(setting or {}).items(), *(group or {}).items(), *axes])
    return (prefix + path + "".join(f"@{name}={level}" for name, level in levels)).translate(_ESCAPES)
