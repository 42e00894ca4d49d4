"""Copies of the example studies."""

import os
import shutil
from pathlib import Path

from reportgen.manifest.loading import MANIFEST_NAME
from reportgen.problems import did_you_mean, quoted, refusal, some_of
from reportgen.resources import resource_folder

# What building a study, running its script or compiling its paper leaves in a checkout.
_LEFT_BEHIND = ("build", "__pycache__")
_LATEX_OUTPUTS = (".aux", ".bbl", ".blg", ".log", ".out", ".pdf")


def copy_example(name: str, folder: Path) -> None:
    """Nothing is copied if any file would be replaced."""
    examples = {path.parent.name: path.parent for path in sorted(resource_folder("studies").glob(f"*/{MANIFEST_NAME}"))}
    if name not in examples:
        raise refusal("--example", f"no example {quoted(name)}", did_you_mean(name, examples))
    files = [path.relative_to(examples[name]) for path in sorted(examples[name].rglob("*")) if path.is_file()]
    files = [path for path in files if path.suffix not in _LATEX_OUTPUTS and not set(path.parts) & set(_LEFT_BEHIND)]
    if taken := [path.as_posix() for path in files if os.path.lexists(folder / path)]:
        raise refusal(str(folder), f"the example would replace {some_of(taken, 3)}", "Name another folder.")
    try:
        for path in files:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(examples[name] / path, folder / path)
    except OSError as error:
        raise refusal(str(folder), f"cannot be written: {error.strerror}", "Name another folder.") from None
