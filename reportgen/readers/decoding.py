"""Bytes to text, and archives to bytes, within the limits."""

import codecs
import gzip
import io
import zipfile
import zlib

from reportgen.problems import StudyError, refusal
from reportgen.readers.limits import MEGABYTE, megabytes, unpacked_limit

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32"),
    (codecs.BOM_UTF32_BE, "UTF-32"),
    (codecs.BOM_UTF16_LE, "UTF-16"),
    (codecs.BOM_UTF16_BE, "UTF-16"),
)


def decode(content: bytes, place: str) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    encoding = _wide_encoding(content)
    try:
        text, encoding = (content.decode(encoding), encoding) if encoding else _decode_narrow(content, place)
    except UnicodeDecodeError:
        raise _not_text(place) from None
    # A crash can leave a file padded with zeros, and DOS programs end theirs with Ctrl-Z.
    text = text.lstrip("\ufeff").rstrip("\0\x1a")
    if "\0" in text:
        raise _not_text(place)
    return text, encoding


def _not_text(place: str) -> StudyError:
    return refusal(place, "this is not text in UTF-8, UTF-16 or Windows-1252", "Save it as UTF-8, or give its format.")


def _wide_encoding(content: bytes) -> str:
    head = content[:200]
    if b"\0" not in head and head.isascii():
        return ""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 and min(even, odd) < len(head) / 20:
        return "UTF-16-LE" if odd > even else "UTF-16-BE"
    return ""


def _decode_narrow(content: bytes, place: str) -> tuple[str, str]:
    try:
        return content.decode(), "UTF-8"
    except UnicodeDecodeError as error:
        before = content[: error.start]
        if error.reason == "unexpected end of data" and not before.isascii():
            return content.decode(errors="replace"), "UTF-8"
        if not content.decode(errors="ignore").isascii() and not before.isascii():
            line = before.count(b"\n") + 1
            raise refusal(
                f"{place}:{line}", "this line is not UTF-8, though earlier ones are", "Save the whole file as UTF-8."
            ) from None
    return content.decode("cp1252"), "Windows-1252"


def gunzip(packed: bytes, place: str) -> bytes:
    """Measures first, so that refusing takes no memory."""
    limit = unpacked_limit(len(packed))
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(packed)) as stream:
            while stream.read(MEGABYTE):
                if stream.tell() > limit:
                    raise _unpacks_too_far(place, limit)
            stream.seek(0)
            return stream.read()
    except (OSError, EOFError, zlib.error):
        raise refusal(place, "this gzip file is damaged or cut short", "Copy or write it again.") from None


def open_zip(packed: bytes, place: str) -> zipfile.ZipFile:
    """An archive whose members stay within the limit. Reading one may still raise any of ZIP_ERRORS."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(packed))
    except ZIP_ERRORS:
        raise refusal(place, "this file is damaged or cut short", "Copy or save it again.") from None
    if sum(member.file_size for member in archive.infolist()) > (limit := unpacked_limit(len(packed))):
        raise _unpacks_too_far(place, limit)
    return archive


ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, RuntimeError, OverflowError)


def _unpacks_too_far(place: str, limit: int) -> StudyError:
    return refusal(
        place, f"this file unpacks to over {megabytes(limit)}, the limit for its size", "Unpack it, or save it as CSV."
    )
