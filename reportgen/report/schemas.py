"""The JSON Schemas of the manifest and of report.json."""

import json
from typing import Literal

from reportgen.manifest import Study
from reportgen.report.report import Report


def schema_text(name: Literal["manifest", "report"]) -> str:
    schema = Study.model_json_schema() if name == "manifest" else Report.model_json_schema(mode="serialization")
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=1) + "\n"
