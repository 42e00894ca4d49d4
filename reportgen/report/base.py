"""What every part of report.json has in common."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class Record(BaseModel):
    """Frozen, and never NaN or infinite. Unknown keys are ignored, so that a release may add some."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, serialize_by_alias=True, defer_build=True)


def _is_blank(value: object) -> bool:
    return value is None or value in ("", (), {})


def optional(default: Any = None) -> Any:
    """A field that report.json leaves out where it does not apply."""
    if isinstance(default, dict):
        return Field(default_factory=dict, exclude_if=_is_blank)
    return Field(default=default, exclude_if=_is_blank)
