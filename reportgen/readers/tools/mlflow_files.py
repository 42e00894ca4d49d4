"""MLflow's file store: `mlruns/EXPERIMENT/RUN/`, with a small file for each metric, parameter and tag."""

from collections.abc import Iterator
from pathlib import Path

from reportgen.manifest.yaml_text import parse_yaml
from reportgen.problems import quoted, refusal
from reportgen.readers.file import File
from reportgen.readers.limits import MAX_FILES
from reportgen.readers.table import Reader, Table
from reportgen.readers.tools.mlflow import Point, Run, table_of
from reportgen.readers.tools.values import mapping_at

_META = "meta.yaml"
_STATUSES = {"1": "RUNNING", "2": "SCHEDULED", "3": "FINISHED", "4": "FAILED", "5": "KILLED"}
_NAME_TAG = "mlflow.runName"


def _run_folders(folder: File) -> list[Path]:
    """Of a whole store, one experiment or one run. Deleted experiments lie a level deeper, in `.trash`."""
    root = Path(folder.location)
    for pattern in (_META, f"*/{_META}", f"[!.]*/*/{_META}"):
        if runs := [meta.parent for meta in sorted(root.glob(pattern)) if (meta.parent / "metrics").is_dir()]:
            return [run.relative_to(root) for run in runs]
    return []


def _read(folder: File) -> Table:
    runs, deleted = [], 0
    experiments: dict[Path, str] = {}
    for path in folder.once(_run_folders):
        meta = _meta(folder, path)
        if meta.get("lifecycle_stage") == "deleted":
            deleted += 1
            continue
        if (parent := path.parent if path.name else Path("..")) not in experiments:
            experiments[parent] = _meta(folder, parent).get("name", "")
        runs.append(_run(folder, path, meta, experiments[parent]))
    return table_of(folder, runs, deleted)


def _meta(folder: File, path: Path) -> dict[str, str]:
    if not Path(folder.location, path, _META).is_file():
        return {}
    file = folder.open((path / _META).as_posix())
    data, _ = parse_yaml(file.text, file.path)
    return {key: value for key, value in mapping_at(data).items() if isinstance(value, str)}


def _run(folder: File, path: Path, meta: dict[str, str], experiment: str) -> Run:
    tags = {key: file.text for key, file in _entries(folder, path / "tags")}
    return Run(
        id=meta.get("run_id") or meta.get("run_uuid") or path.name,
        name=meta.get("run_name") or tags.get(_NAME_TAG, ""),
        experiment=experiment,
        status=_STATUSES.get(meta.get("status", ""), "UNKNOWN"),
        params={key: file.text for key, file in _entries(folder, path / "params")},
        tags=tags,
        points=[point for key, file in _entries(folder, path / "metrics") for point in _points(key, file)],
    )


def _entries(folder: File, path: Path) -> Iterator[tuple[str, File]]:
    """A key with slashes lies in subfolders. MLflow's own tags stay unread: they name the user and the machine."""
    root = Path(folder.location, path)
    for location in sorted(root.rglob("[!.]*")):
        key = location.relative_to(root).as_posix()
        if location.is_file() and (key == _NAME_TAG or not key.startswith("mlflow.")):
            if len(folder.opened) >= MAX_FILES:
                raise refusal(folder.path, f"this store has over {MAX_FILES:,} files", "Name one experiment in it.")
            yield key, folder.open((path / key).as_posix())


def _points(metric: str, file: File) -> Iterator[Point]:
    """A line holds a time, a value and, since MLflow 1.0, a step. A dataset's name and digest may follow."""
    *lines, unended = file.text.split("\n")
    if unended:
        file.warn(
            len(lines) + 1, "the last line is half written and is left out", "Build again once the job has finished."
        )
    for number, line in enumerate(lines, 1):
        try:
            timestamp, value, step, *_ = (*line.split(), "0")
            yield Point(metric, int(float(step)), int(timestamp), float(value), file.path, number)
        except (ValueError, OverflowError):
            raise refusal(
                file.place(number), f"{quoted(line[:60])} is not a time, a value and a step", "Remove the line."
            ) from None


MLFLOW_FILES = Reader("mlflow", lambda folder: bool(folder.once(_run_folders)), _read, folders=True)
