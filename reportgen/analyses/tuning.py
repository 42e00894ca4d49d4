"""The caveats that picking a configuration puts on later findings."""

from typing import Any

from reportgen.evidence.samples import Cell, Choice
from reportgen.evidence.setting import Setting
from reportgen.report.catalog import PRIMARY

_OPTIMISTIC = "The configuration was picked on this very score, which makes it optimistic."
_UNEQUAL = "The methods were given unequal numbers of configurations, which favours the one with more."


def tuning_caveats(setting: Setting, at: dict[str, Any]) -> list[str]:
    select = setting.study.select
    if select is None or at["analysis"] == "selection" or not at.get("metric"):
        return []
    sides = [_choices(setting, at, at[side]) for side in ("method", "baseline") if side in at]
    scored_on = {at["metric"]}
    if at["metric"] == PRIMARY:
        scored_on.update(*(setting.catalog.dataset(name).primary_of for name in _datasets(setting, at)))
    elif select.by == PRIMARY and any(
        at["metric"] in setting.catalog.dataset(name).primary_of for name in _datasets(setting, at)
    ):
        scored_on.add(PRIMARY)
    on_itself = select.by in scored_on and any(
        each.read_here and len(each.candidates) > 1 for side in sides for each in side
    )
    tried = {max((len(each.candidates) for each in side), default=1) for side in sides}
    return [caveat for caveat, holds in ((_OPTIMISTIC, on_itself), (_UNEQUAL, len(tried) > 1)) if holds]


def _datasets(setting: Setting, at: dict[str, Any]) -> list[str]:
    """A finding on a derived dataset or on the whole suite rests on the choices made for its members."""
    if not at.get("dataset"):
        return [dataset.name for dataset in setting.catalog.datasets]
    names = [at["dataset"]]
    for name in names:
        names.extend(setting.catalog.dataset(name).members)
    return names


def _choices(setting: Setting, at: dict[str, Any], method: str) -> list[Choice]:
    cells = (
        Cell(method, name, "", size)
        for name in _datasets(setting, at)
        for size in {at.get("size") or setting.sizes.get(name), None}
    )
    return [setting.evidence.choices[cell] for cell in cells if cell in setting.evidence.choices]
