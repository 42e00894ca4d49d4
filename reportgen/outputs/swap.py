"""Changes many files of a folder, all or none."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path


def swap(folder: Path, written: Mapping[str, bytes], removed: Iterable[str], renamed: Mapping[str, str]) -> None:
    """New contents go to a scratch folder first, so a full disk stops the work before anything has been touched.

    What follows is only renaming, and each step is undone if a later one fails or is interrupted.
    """
    removed = list(removed)
    with ExitStack() as undo:
        _make_folder(folder, undo)
        scratch = Path(tempfile.mkdtemp(prefix=".reportgen-", dir=folder))
        undo.callback(shutil.rmtree, scratch, ignore_errors=True)
        for number, content in enumerate(written.values()):
            (scratch / f"new-{number}").write_bytes(content)
        for name, new_name in renamed.items():
            _move(folder / name, folder / new_name, undo)
        for number, name in enumerate(removed):
            _move(folder / name, scratch / f"stale-{number}", undo)
        for number, name in enumerate(written):
            _make_folder((folder / name).parent, undo)
            if os.path.lexists(folder / name):
                _move(folder / name, scratch / f"old-{number}", undo)
            _move(scratch / f"new-{number}", folder / name, undo)
        undo.pop_all()
    shutil.rmtree(scratch, ignore_errors=True)
    for name in removed:
        _remove_empty_folders(folder, name)


def _move(source: Path, target: Path, undo: ExitStack) -> None:
    source.replace(target)
    undo.callback(target.replace, source)


def _make_folder(folder: Path, undo: ExitStack) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent, undo)
        folder.mkdir()
        undo.callback(folder.rmdir)


def _remove_empty_folders(folder: Path, name: str) -> None:
    with suppress(OSError):
        for parent in Path(name).parents[:-1]:
            (folder / parent).rmdir()
