"""The build folder's record of which files reportgen wrote there, and from which report."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path, PurePosixPath

LEDGER = ".reportgen.json"


@dataclass(frozen=True)
class Entry:
    sha256: str
    report: str
    """The hash of the report.json that the file was made from, whether or not that was written."""


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read_ledger(out: Path) -> dict[str, Entry]:
    """A missing or damaged ledger claims nothing, so nothing is removed on its word."""
    try:
        entries = json.loads((out / LEDGER).read_bytes())["files"]
        return {name: Entry(**entry) for name, entry in entries.items() if _stays_inside(name)}
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def ledger_bytes(entries: dict[str, Entry]) -> bytes:
    files = {name: asdict(entries[name]) for name in sorted(entries)}
    return json.dumps({"files": files}, indent=1).encode() + b"\n"


def _stays_inside(name: str) -> bool:
    path = PurePosixPath(name)
    return not path.is_absolute() and ".." not in path.parts and not set(name) & set("\\:\0")
