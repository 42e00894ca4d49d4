"""An Inspect `.eval` file: a zip of JSON members, put together here in the shape of a JSON log."""

import io
import json
import sys
from typing import Any

from reportgen.problems import refusal
from reportgen.readers.decoding import ZIP_ERRORS
from reportgen.readers.file import File
from reportgen.readers.limits import MAX_JSON_BYTES, megabytes, unpacked_limit
from reportgen.readers.tools.values import mapping_at

# Current logs are compressed with Zstandard.
if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_HEADERS = ("header.json", "_journal/start.json")
_SUMMARIES = "summaries.json"
_SAMPLE_KEYS = ("id", "epoch", "scores", "metadata", "model_usage", "total_time", "working_time")
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD)
# A member may lie about its size. Small reads keep what one of them can unpack to small.
_READ_BYTES = 4096


def log_in(file: File) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
            return _log(file, archive)
    except (*ZIP_ERRORS, zipfile.BadZipFile, ZstdError):
        raise refusal(file.path, "this Inspect log is damaged or cut short", "Copy it again.") from None


def _log(file: File, archive: zipfile.ZipFile) -> dict[str, Any]:
    """A finished log sums up its samples, so their transcripts, which are most of it, stay packed."""
    names = dict.fromkeys(archive.namelist())
    header = next((name for name in _HEADERS if name in names), None)
    if header is None:
        raise refusal(file.path, "this zip file is no Inspect log", "Unpack it, and name the files in it.")
    is_summed_up = header == _HEADERS[0] and _SUMMARIES in names
    members = [_SUMMARIES] if is_summed_up else [name for name in names if name.startswith("samples/")]
    _check_sizes(file, [archive.getinfo(name) for name in (header, *members)])
    if is_summed_up:
        samples = _member(archive, _SUMMARIES)
    else:
        whole = (mapping_at(_member(archive, name)) for name in members if name.endswith(".json"))
        samples = [{key: sample.get(key) for key in _SAMPLE_KEYS} for sample in whole]
    return {"status": "started", **mapping_at(_member(archive, header)), "samples": samples}


def _check_sizes(file: File, members: list[zipfile.ZipInfo]) -> None:
    sizes = [member.file_size for member in members]
    for size, limit in ((sum(sizes), unpacked_limit(len(file.content))), (max(sizes), MAX_JSON_BYTES)):
        if size > limit:
            raise refusal(
                file.path, f"this log unpacks to over the limit of {megabytes(limit)}", "Export its scores as CSV."
            )
    if any(member.compress_type not in _METHODS for member in members):
        raise refusal(file.path, "this log is compressed in a way that Inspect does not use", "Copy the original.")


def _member(archive: zipfile.ZipFile, name: str) -> Any:
    with archive.open(name) as stream:
        return json.loads(b"".join(iter(lambda: stream.read(_READ_BYTES), b"")))
