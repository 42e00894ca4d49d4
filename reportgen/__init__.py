"""Camera-ready tables and honest evaluation reports from ML result files.

The names in `__all__` are the whole public interface. Every submodule is internal, and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from reportgen.problems import StudyError
from reportgen.version import __version__

if TYPE_CHECKING:
    from reportgen.api import analyze, build
    from reportgen.report.report import Report

__all__ = ["Report", "StudyError", "__version__", "analyze", "build"]

_HOMES = {"analyze": "api", "build": "api", "Report": "report.report"}


def __getattr__(name: str) -> object:
    """Imports on first use, so that `reportgen --help` does not wait for pandas."""
    if name not in _HOMES:
        raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
    return getattr(import_module(f"reportgen.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
