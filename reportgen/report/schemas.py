"""The JSON Schemas of the manifest and of report.json."""

import ast
import inspect
import json
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import DataclassSchema, ModelSchema

from reportgen.manifest import Study
from reportgen.report.report import Report


def schema_text(name: Literal["manifest", "report"]) -> str:
    if name == "manifest":
        schema = Study.model_json_schema(schema_generator=_Described)
    else:
        schema = Report.model_json_schema(schema_generator=_Described, mode="serialization")
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=1) + "\n"


class _Described(GenerateJsonSchema):
    """Describes each field by its docstring. pydantic's own option would parse the source whenever a command starts."""

    def model_schema(self, schema: ModelSchema) -> JsonSchemaValue:
        aliases = {name: field.alias for name, field in schema["cls"].model_fields.items() if field.alias}
        return _described(super().model_schema(schema), schema["cls"], aliases)

    def dataclass_schema(self, schema: DataclassSchema) -> JsonSchemaValue:
        return _described(super().dataclass_schema(schema), schema["cls"], {})


def _described(schema: JsonSchemaValue, cls: type, aliases: dict[str, str]) -> JsonSchemaValue:
    ours = [base for base in reversed(cls.__mro__) if base not in BaseModel.__mro__]
    for name, text in dict(field for base in ours for field in _docstrings(base)).items():
        if text and (field := schema["properties"].get(aliases.get(name, name))):
            field["description"] = text
    return schema


def _docstrings(cls: type) -> Iterator[tuple[str, str]]:
    """Each field that the class itself declares, with the string that follows it, if any."""
    [definition] = ast.parse(inspect.getsource(cls)).body
    for statement, following in pairwise([*ast.iter_child_nodes(definition), None]):
        match statement, following:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                yield name, inspect.cleandoc(text)
            case ast.AnnAssign(target=ast.Name(id=name)), _:
                yield name, ""
