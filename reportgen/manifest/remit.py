"""What the authors say of their evaluation: its remit, its design and its gaps."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from reportgen.manifest.fields import Model, Names, Text

ElementId = Literal[
    "mean", "uncertainty", "significance", "effect_size", "runs", "compute", "ablation", "learning_curve"
]
GapId = Literal[
    "provenance",
    "social_responsibilities",
    "system_considerations",
    "interpretive_epistemics",
    "disaggregated_analyses",
    "incommensurables",
    "disparate_harms",
    "data_drifts",
]


class Remit(Model):
    """Why the evaluation was done, for whom, and of what kind it is."""

    focus: Literal["learner", "application"] = "learner"
    """Is this about the learning method, or about fitness for an application?"""
    motivation: Text | None = None
    goal: Text | None = None
    perspective: Names = Field(default_factory=list)
    prompted_by: Names = Field(default_factory=list)
    consumers: Names = Field(default_factory=list)
    orientation: Literal["intrinsic", "extrinsic"] | None = None
    kind: Literal["investigation", "experiment"] | None = None
    type: Literal["black_box", "glass_box"] | None = None
    yardstick: Literal["ideal", "attainable", "exemplar", "given", "judged"] | None = None
    style: Literal["suggestive", "indicative", "exhaustive"] | None = None
    mode: Literal["quantitative", "qualitative", "hybrid"] | None = None
    new_method: bool | None = None
    """Requires an ablation. By default true where a study of a learner names ours."""
    data_sensitive: bool = False
    """Requires a learning curve."""


class Design(Model):
    """The model under test and how it was tested."""

    ends: Text | None = None
    """What the model is for."""
    context: Text | None = None
    """The people and systems around it."""
    constitution: Text | None = None
    """Its structure and training data."""
    factors: Text | None = None
    """The environment variables and system parameters that were tested."""
    criteria: Text | None = None
    procedure: Text | None = None


class GapStatement(Model):
    """The authors' own words on one gap."""

    statement: Text | None = None
    not_applicable: Text | None = None
    """Why the gap does not apply."""

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if bool((self.statement or "").strip()) == bool((self.not_applicable or "").strip()):
            raise ValueError("a gap takes one statement. Write a sentence, or {not_applicable: REASON}")
        return self


def _as_statement(value: Any) -> Any:
    return value if isinstance(value, Mapping | GapStatement) else {"statement": value}


Gap = Annotated[GapStatement, BeforeValidator(_as_statement, json_schema_input_type=str | GapStatement)]
