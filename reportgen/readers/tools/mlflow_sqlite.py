"""MLflow's SQLite store. A copy in memory is queried, so the file is neither locked nor changed."""

import math
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.problems import StudyError, refusal
from reportgen.readers.file import File
from reportgen.readers.table import Reader, Table
from reportgen.readers.tools.mlflow import Point, Run, table_of

if TYPE_CHECKING:
    from sqlite3 import Connection

_TABLES = {"experiments", "runs", "params", "tags", "metrics"}
_LIVE_RUNS = """
    SELECT run_uuid, coalesce(runs.name, ''), experiments.name, status
    FROM runs JOIN experiments USING (experiment_id)
    WHERE runs.lifecycle_stage != 'deleted' AND experiments.lifecycle_stage != 'deleted'
"""


def _recognises(file: File) -> bool:
    return file.suffix in (".db", ".sqlite", ".sqlite3") and file.content.startswith(b"SQLite format 3\0")


def _read(file: File) -> Table:
    import sqlite3

    _warn_of_pending_writes(file)
    try:
        with closing(sqlite3.connect(":memory:")) as store:
            # Bytes 18 and 19 turn write-ahead logging on, which a database in memory cannot have.
            store.deserialize(b"".join((file.content[:18], b"\1\1", memoryview(file.content)[20:])))
            runs, deleted = _runs(file, store)
    except (sqlite3.Error, ValueError, TypeError, OverflowError):
        raise _no_store(file) from None
    return table_of(file, runs, deleted)


def _no_store(file: File) -> StudyError:
    return refusal(file.path, "this database is no MLflow store, or is damaged", "Export its scores as CSV.")


def _warn_of_pending_writes(file: File) -> None:
    log = Path(f"{file.location}-wal")
    if log.is_file() and log.stat().st_size:
        file.warn(None, f"the newest writes are still in {file.name}-wal and are not read", "Stop MLflow first.")


def _runs(file: File, store: "Connection") -> tuple[list[Run], int]:
    """Only plain tables are queried, since a view can be made to run for ever."""
    tables = store.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0")
    if not _TABLES.issubset(name for (name,) in tables):
        raise _no_store(file)
    runs = {
        run_id: Run(str(run_id), str(name), str(experiment), str(status))
        for run_id, name, experiment, status in store.execute(_LIVE_RUNS)
    }
    for table in ("params", "tags"):
        for run_id, key, value in store.execute(f"SELECT run_uuid, key, coalesce(value, '') FROM {table}"):
            if run := runs.get(run_id):
                (run.params if table == "params" else run.tags)[str(key)] = str(value)
    for run in runs.values():
        run.name = run.name or run.tags.get("mlflow.runName", "")
    points = store.execute("SELECT run_uuid, key, step, timestamp, value, is_nan, rowid FROM metrics ORDER BY rowid")
    for run_id, key, step, timestamp, value, is_nan, row in points:
        if run := runs.get(run_id):
            run.points.append(Point(str(key), int(step), int(timestamp), _value(value, is_nan), file.path, row))
    return list(runs.values()), store.execute("SELECT count(*) FROM runs").fetchone()[0] - len(runs)


def _value(stored: float, is_nan: int) -> float:
    """The store holds NaN as a flagged 0, and infinity as the largest float."""
    if is_nan:
        return math.nan
    return math.copysign(math.inf, stored) if abs(stored) >= sys.float_info.max else float(stored)


MLFLOW_SQLITE = Reader("mlflow-sqlite", _recognises, _read)
