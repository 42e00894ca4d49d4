"""Our templates, with the author's laid over them in a sandbox."""

import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined, TemplateNotFound, TemplateSyntaxError
from jinja2.exceptions import SecurityError

from reportgen.outputs.overrides import Layers
from reportgen.outputs.sandbox import BoundedEnvironment, TooCostly
from reportgen.problems import StudyError, did_you_mean, quoted, refusal


class Templates:
    """The templates of one output. `finalize` turns whatever a template prints into that output's escaped text."""

    def __init__(
        self,
        overrides: Path | None,
        finalize: Callable[..., Any],
        filters: Mapping[str, Callable[..., Any]] | None = None,
        **syntax: Any,
    ) -> None:
        self._layers = Layers(overrides)
        # The sandbox checks every step, which doubles the time; our own templates can be spared that.
        kind = BoundedEnvironment if overrides else Environment
        self._environment: Environment = kind(
            loader=self._layers,
            undefined=StrictUndefined,
            finalize=finalize,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
            **syntax,
        )
        self._environment.filters.update(filters or {})

    def render(self, name: str, /, **context: Any) -> str:
        """`name` starts with the output's folder, as in `latex/table.tex`."""
        try:
            return self._environment.get_template(name).render(context)
        except StudyError:
            raise
        except Exception as error:
            # With no override in use, the fault is ours and not the study's.
            if not self._layers.in_use:
                raise
            raise refusal(self._place(error, name), *self._explained(error)) from None

    def _place(self, error: Exception, name: str) -> str:
        """The innermost line of an override, else that of the built-in template which it broke."""
        if isinstance(error, TemplateSyntaxError) and error.filename:
            return f"{error.filename}:{error.lineno}"
        frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        for files in (self._layers.in_use, self._layers.built_in_use):
            if places := [f"{file}:{line}" for file, line in frames if file in files]:
                return places[-1]
        return self._layers.in_use[-1] if self._layers.in_use else name

    def _explained(self, error: Exception) -> tuple[str, str]:
        match error:
            case TemplateNotFound():
                name = str(error.name)
                return f"there is no template {quoted(name)}", did_you_mean(name, self._layers.list_templates())
            case TemplateSyntaxError():
                return f"this template cannot be read: {_lowered(error.message)}", "Correct its syntax."
            case TooCostly():
                return f"this template {error}", "Make it simpler."
            case RecursionError():
                return "this template calls or includes itself without end", "Give it a way to stop."
            case SecurityError():
                return f"a template may not do this: {_lowered(error)}", "Use only what docs/templates.md lists."
        return f"this template failed: {_lowered(error)}", "See docs/templates.md for what a template is given."


def _lowered(message: object) -> str:
    text = str(message).rstrip(".")[:300] or type(message).__name__
    return text[:1].lower() + text[1:]
