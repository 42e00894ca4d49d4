"""`build --watch`: builds again whenever the manifest, a result file or a template changes.

It polls, because runs often land on a network file system, which sends no notice of another machine's writes.
"""

import glob
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from reportgen.manifest import Study, load_study
from reportgen.outputs.ledger import LEDGER, read_ledger
from reportgen.problems import StudyError

Snapshot = dict[str, tuple[int, int, int]]

_PAUSE = 0.25
_PATIENCE = 8
"""How many pauses a build waits for files that keep changing, as the log of a live run does."""


def watch(study_path: Path, rebuild: Callable[[], object], out: Path) -> None:
    """`rebuild` prints its own errors. Returns on Ctrl-C."""
    inputs = _Inputs(study_path, out)
    with suppress(KeyboardInterrupt):
        while True:
            # Taken before the build, so that a change during it leads to another.
            inputs.read_manifest()
            built = inputs.snapshot()
            rebuild()
            print("Watching for changes. Press Ctrl-C to stop.", file=sys.stderr, flush=True)
            _wait_for_change(inputs, built)


def _wait_for_change(inputs: "_Inputs", built: Snapshot) -> None:
    while (seen := inputs.after_pause()) == built:
        pass
    for _ in range(_PATIENCE):
        before, seen = seen, inputs.after_pause()
        if seen == before:
            return


class _Inputs:
    def __init__(self, study_path: Path, out: Path) -> None:
        self._study_path = study_path
        self._out = out
        self._patterns: list[str] = []
        self._seconds_to_look = 0.0

    def read_manifest(self) -> None:
        """While the manifest is broken, the files of the last good one are watched."""
        with suppress(StudyError):
            self._patterns = list(_patterns(load_study(self._study_path)))

    def after_pause(self) -> Snapshot:
        # Looking at very many files takes only a small share of a core.
        time.sleep(max(_PAUSE, 8 * self._seconds_to_look))
        return self.snapshot()

    def snapshot(self) -> Snapshot:
        started = time.process_time()
        outputs = {_identity(str(self._out / name))[0] for name in (LEDGER, *read_ledger(self._out))} - {0}
        path = self._study_path
        manifests = [path / "study.yaml", path / "study.yml"] if path.is_dir() else [path]
        files = [*map(str, manifests), *(file for pattern in self._patterns for file in _files(pattern))]
        snapshot = {file: identity for file in files if (identity := _identity(file))[0] not in outputs}
        self._seconds_to_look = time.process_time() - started
        return snapshot


def _patterns(study: Study) -> Iterator[str]:
    sources = [*study.results, *study.predictions]
    paths = [source.path for source in sources] + [source.join.path for source in sources if source.join]
    for path in (*paths, *([study.templates] if study.templates else [])):
        # A placeholder is one star, also beside another.
        wild = re.sub(r"\**(?:\{[^{}]*\}\**)+", "*", re.sub(r"([?[])", r"[\1]", path))
        yield str(Path(glob.escape(str(study.root))) / os.path.expanduser(wild))  # noqa: PTH111


def _files(pattern: str) -> Iterator[str]:
    """A folder that matches stands for all that it holds. An SQLite database is first written to a file beside it."""
    for match in glob.iglob(pattern, recursive=True):  # noqa: PTH207
        if Path(match).is_dir():
            yield from (f"{folder}/{name}" for folder, _, names in os.walk(match) for name in names if name[0] != ".")
        else:
            yield from (match, f"{match}-wal") if match.endswith((".db", ".sqlite")) else (match,)


def _identity(file: str) -> tuple[int, int, int]:
    try:
        status = Path(file).stat()
    except (OSError, ValueError):
        return 0, 0, 0
    return hash((status.st_dev, status.st_ino)), status.st_mtime_ns, status.st_size
