"""The framing of an event file: a length, its checksum, a record and its checksum, over and over."""

import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from reportgen.problems import StudyError, refusal
from reportgen.readers.file import File

_HEADER = struct.Struct("<QI")
_CHECKSUM_BYTES = 4
# Longer records are images, histograms and graphs, which are passed over anyway.
_LONGEST_CHECKED = 1024


def records_of(file: File) -> list[bytes]:
    """TensorBoard's own loader checks byte by byte in Python, and stops at a damaged record without a word."""
    framed = list(_framed(file))
    if damaged := _damaged(framed):
        raise damage(file, min(damaged) + 1)
    return [record[:-_CHECKSUM_BYTES] for record in framed]


def damage(file: File, number: int) -> StudyError:
    return refusal(file.place(number), "this record of the event file is damaged", "Copy the file again.")


def _framed(file: File) -> Iterator[bytes]:
    """Each record with its checksum. A crash can leave zeros after the last one."""
    content, offset, count = file.content, 0, 0
    used = len(content.rstrip(b"\0"))
    while offset < used:
        count += 1
        start = end = offset + _HEADER.size
        if start <= used:
            length, checksum = _HEADER.unpack_from(content, offset)
            if checksum != _length_checksum(length):
                raise damage(file, count)
            end += length + _CHECKSUM_BYTES
        if end > min(len(content), used + _CHECKSUM_BYTES) or end == start:
            file.warn(
                count, "the last record is half written and is left out", "Build again once the job has finished."
            )
            return
        yield content[start:end]
        offset = end


@cache
def _length_checksum(length: int) -> int:
    return int(_checksums(np.frombuffer(struct.pack("<Q", length), dtype=np.uint8)[None])[0])


def _damaged(framed: Sequence[bytes]) -> list[int]:
    """Records of one length are checked together."""
    by_length = defaultdict(list)
    for index, record in enumerate(framed):
        if len(record) <= _LONGEST_CHECKED:
            by_length[len(record)].append(index)
    damaged: list[int] = []
    for length, indices in by_length.items():
        rows = np.frombuffer(b"".join(framed[index] for index in indices), dtype=np.uint8).reshape(-1, length)
        stated = rows[:, -_CHECKSUM_BYTES:].copy().view("<u4")[:, 0]
        damaged.extend(np.array(indices)[_checksums(rows[:, :-_CHECKSUM_BYTES]) != stated].tolist())
    return damaged


def _checksums(rows: NDArray[np.uint8]) -> NDArray[np.uint32]:
    """Each row's CRC-32C (RFC 3720), rotated and offset as TensorFlow stores it."""
    table = _crc_table()
    crc: NDArray[np.uint32] = np.full(len(rows), 0xFFFFFFFF, dtype=np.uint32)
    for column in rows.T:
        crc = table[(crc ^ column) & 0xFF] ^ (crc >> 8)
    return (((~crc >> 15) | (~crc << 17)) + np.uint32(0xA282EAD8)).astype(np.uint32)


@cache
def _crc_table() -> NDArray[np.uint32]:
    table = np.arange(256, dtype=np.uint32)
    for _ in range(8):
        table = np.where(table & 1, (table >> 1) ^ np.uint32(0x82F63B78), table >> 1).astype(np.uint32)
    return table
