"""Which reader takes a file. A new format is one module and one line here, or in `tools`."""

from reportgen.problems import quoted, refusal, some_of
from reportgen.readers.delimited import CSV, TSV
from reportgen.readers.file import File
from reportgen.readers.frames import PARQUET
from reportgen.readers.json_files import JSON, JSON_LINES
from reportgen.readers.table import Reader
from reportgen.readers.tools import TOOLS
from reportgen.readers.workbook import EXCEL, ODS
from reportgen.readers.yaml_files import YAML

GENERIC = (CSV, TSV, JSON, JSON_LINES, YAML, EXCEL, ODS, PARQUET)
READERS = {reader.name: reader for reader in (*TOOLS, *GENERIC)}

_OTHER_NAMES = {"excel": "xlsx", "xls": "xlsx", "yml": "yaml", "ndjson": "jsonl"}
_PICKLES = (".pkl", ".pickle", ".pt", ".pth", ".ckpt", ".joblib", ".npy", ".npz", ".bin")


def reader_named(name: str) -> Reader | None:
    return READERS.get(_OTHER_NAMES.get(name.lower(), name.lower()))


def recognised(file: File) -> Reader | None:
    """Tools are asked first, since their files are CSV or JSON too. `keys` describes a file that is no tool's."""
    if file.request.format and (named := reader_named(file.request.format)) and named.folders == file.is_folder:
        return named
    readers = GENERIC if file.request.keys or file.request.is_config else READERS.values()
    return next((each for each in readers if each.folders == file.is_folder and each.recognises(file)), None)


def reader_for(file: File) -> Reader:
    if reader := recognised(file):
        return reader
    if file.is_folder:
        raise refusal(file.path, "this is a folder", f"Name the files in it, as in {quoted(file.path + '/*.csv')}.")
    if file.suffix in _PICKLES:
        raise refusal(file.path, "pickles and arrays are never loaded", "Save the scores as CSV or JSON.")
    if file.suffix in ("", ".txt", ".log", ".out", ".dat", ".md"):
        return JSON if file.text.lstrip().startswith(("{", "[")) else CSV
    raise refusal(
        file.path,
        "the format of this file cannot be told from its name",
        f"Narrow the path, or give the source a format: {some_of(READERS, 30).replace(' and ', ' or ')}.",
    )
