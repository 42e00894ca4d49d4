"""Values out of a tool's JSON, which is never trusted to have the shape that the tool documents."""

from typing import Any


def mapping_at(data: Any, *keys: str) -> dict[str, Any]:
    """The mapping under these keys, or an empty one."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def list_at(data: Any, key: str) -> list[Any]:
    found = mapping_at(data).get(key)
    return found if isinstance(found, list) else []


def as_number(value: Any) -> float | None:
    """A number, a boolean, or text that spells a number; else None."""
    try:
        return float(value) if isinstance(value, int | float | str) else None
    except (ValueError, OverflowError):
        return None


def plain_fields(data: dict[str, Any], prefix: str) -> dict[str, Any]:
    """The members that could name a group of items."""
    return {prefix + key: value for key, value in data.items() if isinstance(value, str | int | float)}
