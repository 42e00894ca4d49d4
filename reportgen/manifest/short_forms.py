"""Keys of the manifest whose values take several shapes."""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated, Any

from pydantic import BeforeValidator

from reportgen.manifest.fields import Text, as_list, as_mapping, as_text

_BINARY_ERRORS = {"false_positive", "false_negative"}


def named(options: Any) -> BeforeValidator:
    """Names with options, where a bare name or a list of names will do."""
    mapping = dict[str, options | None]
    return BeforeValidator(as_mapping, json_schema_input_type=Text | list[Text | mapping] | mapping)


def _number(value: Any, mistake: str) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        raise ValueError(mistake) from None
    if not math.isfinite(number):
        raise ValueError(mistake)
    return number


def _bin_edges(column: str, written: Any) -> list[float]:
    mistake = f'the bin edges of "{column}" are not ascending numbers. Write them like {{{column}: [18, 40, 65]}}'
    edges = [_number(edge, mistake) for edge in as_list(written)]
    if not edges or any(low >= high for low, high in pairwise(edges)):
        raise ValueError(mistake)
    return edges


def _group_parts(entry: Any) -> list[Any]:
    parts: list[Any] = []
    for part in as_list(entry):
        if isinstance(part, Mapping):
            parts += [{as_text(column): _bin_edges(column, edges)} for column, edges in part.items()]
        elif isinstance(as_text(part), str):
            parts.append(as_text(part))
        else:
            raise ValueError("a group is not a column. Write a name, a list of names, or {name: [bin edges]}")
    if not parts:
        raise ValueError("a group is empty. Name a column of the predictions")
    return parts


_GroupPart = str | dict[str, list[float]]
Groups = Annotated[
    list[list[_GroupPart]],
    BeforeValidator(
        lambda value: [_group_parts(entry) for entry in as_list(value)],
        json_schema_input_type=_GroupPart | list[_GroupPart | list[_GroupPart]],
    ),
]


def _as_error_costs(value: Any) -> Any:
    mistake = (
        "error_costs has neither of its forms. "
        "Write {false_positive: COST, false_negative: COST} or {TRUTH: {PREDICTION: COST}}, with numbers as costs"
    )
    if not isinstance(value, Mapping):
        raise ValueError(mistake)
    if all(isinstance(row, Mapping) for row in value.values()):
        return {truth: {name: _number(cost, mistake) for name, cost in row.items()} for truth, row in value.items()}
    if set(value) != _BINARY_ERRORS:
        raise ValueError(mistake)
    return {error: _number(cost, mistake) for error, cost in value.items()}


ErrorCosts = Annotated[dict[Text, float | dict[Text, float]], BeforeValidator(_as_error_costs)]
