"""Pydantic's validation errors, reworded as place, fact and remedy."""

import re
from collections.abc import Iterator
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from reportgen.manifest.fields import Model
from reportgen.manifest.origin import KeyPath, Origin
from reportgen.manifest.study import Study
from reportgen.problems import Problem, did_you_mean, quoted

_EXPECTED = {
    "float": "a number",
    "finite": "a finite number",
    "int": "a whole number",
    "bool": "true or false",
    "string": "text",
    "dict": "keys with values",
    "model": "keys with values",
    "list": "a list",
    "tuple": "a list of two numbers",
}
_LIMITS = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}


def reworded(error: ValidationError, origin: Origin) -> list[Problem]:
    details = sorted(error.errors(), key=lambda detail: origin.line(detail["loc"]) or 0)
    return list(dict.fromkeys(Problem("error", origin.place(each["loc"]), *_wording(each)) for each in details))


def _wording(detail: ErrorDetails) -> tuple[str, str]:
    path, kind, context = detail["loc"], detail["type"], detail.get("ctx", {})
    key = next((step for step in reversed(path) if isinstance(step, str) and step != "[key]"), "the manifest")
    if kind == "extra_forbidden":
        return f"unknown key {quoted(key)}", did_you_mean(key, _keys_at(path[:-1]))
    if kind == "missing" and isinstance(path[-1], str):
        return f"{quoted(key)} is missing", "Add it."
    if kind == "value_error":
        fact, _, remedy = str(context["error"]).partition(". ")
        return fact, f"{remedy}." if remedy else ""
    if kind == "literal_error":
        fact = f"unknown key {quoted(key)}" if path[-1] == "[key]" else f"{key} cannot be {_shown(detail['input'])}"
        return fact, did_you_mean(str(detail["input"]), re.findall(r"'([^']*)'", context["expected"]))
    return f"{key} cannot be {_shown(detail['input'])}", f"Give {_expected(kind, context)}."


def _expected(kind: str, context: dict[str, Any]) -> str:
    if limit := next((name for name in _LIMITS if name in context), None):
        return f"a number that is {_LIMITS[limit]} {context[limit]:g}"
    if kind == "string_pattern_mismatch":
        return "letters, digits and the signs : . _ / + - alone"
    if kind == "too_short":
        return "at least one name"
    return _EXPECTED.get(kind.partition("_")[0], _EXPECTED["tuple"])


def _shown(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"a list of {len(value)}"
    if isinstance(value, dict):
        return "keys with values (text in braces needs quotes)"
    return "empty" if value is None else quoted(str(value)[:60])


def _keys_at(path: KeyPath) -> list[str]:
    """The keys that the block at a path may have."""
    model: type[Model] = Study
    steps = iter(path)
    for step in steps:
        if field := model.model_fields.get(str(step)):
            model = next(_models_in(field.annotation), model)
            if "dict[" in str(field.annotation):
                next(steps, None)  # The user's own name, which may happen to equal a key.
    return model.known_keys()


def _models_in(annotation: Any) -> Iterator[type[Model]]:
    if isinstance(annotation, type) and issubclass(annotation, Model):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
