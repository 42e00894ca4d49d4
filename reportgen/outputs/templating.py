"""Jinja's sandbox, with the author's templates laid over ours."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from jinja2 import FileSystemLoader, StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment

from reportgen.resources import resource_folder


class Templates:
    """The templates of one output. `finalize` turns whatever a template prints into that output's escaped text."""

    def __init__(
        self,
        overrides: Path | None,
        finalize: Callable[[Any], Any],
        filters: Mapping[str, Callable[..., Any]] | None = None,
        **syntax: Any,
    ) -> None:
        folders = [folder for folder in (overrides, resource_folder("templates")) if folder]
        self._environment = ImmutableSandboxedEnvironment(
            loader=FileSystemLoader(folders),
            undefined=StrictUndefined,
            finalize=finalize,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            **syntax,
        )
        self._environment.filters.update(filters or {})

    def render(self, name: str, /, **context: Any) -> str:
        """`name` starts with the output's folder, as in `latex/table.tex`."""
        return self._environment.get_template(name).render(context)
