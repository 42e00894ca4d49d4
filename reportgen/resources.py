"""Where the built-in templates and example studies lie."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).resolve().parent


def resource_folder(name: Literal["templates", "studies"]) -> Path:
    """A wheel holds these folders inside the package; a checkout holds them beside it."""
    packaged = _PACKAGE / name
    return packaged if packaged.is_dir() else _PACKAGE.parent / name
