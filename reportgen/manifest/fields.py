"""The base model, and the short forms that the manifest allows.

Each short form is widened to one normal form before validation. Unions would do the same, but would answer one
mistake with an error for every alternative.
"""

from collections.abc import Mapping
from os import PathLike, fspath
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator


def as_text(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, PathLike):
        return fspath(value)
    return str(value) if isinstance(value, int | float) else value


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def as_mapping(value: Any) -> Any:
    """A name, or a list of names and mappings, as one mapping of names to their options."""
    merged: dict[Any, Any] = {}
    for entry in as_list(value):
        if isinstance(entry, list | tuple):
            raise ValueError("expected a name, not a list inside a list")
        merged.update(entry if isinstance(entry, Mapping) else {entry: None})
    return {name: {} if options is None else options for name, options in merged.items()}


# YAML editors see `010` as a number and `no` as a boolean, so the schema admits both where we read text.
Text = Annotated[str, BeforeValidator(as_text, json_schema_input_type=str | float | bool)]
Names = Annotated[list[Text], BeforeValidator(as_list, json_schema_input_type=Text | list[Text])]


class Model(BaseModel):
    """A block of the manifest: frozen, and closed to unknown keys."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, serialize_by_alias=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _blank_means_default(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        return {key: value for key, value in data.items() if value is not None or key not in cls.known_keys()}

    @classmethod
    def known_keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]
