"""Where each row came from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.readers.columns import Indices, Mask
from reportgen.readers.table import Separators


class FileTraits(NamedTuple):
    path: str
    separators: Separators
    summary: bool
    supersedes: bool


@dataclass(frozen=True)
class Places:
    files: Sequence[FileTraits]
    codes: Indices
    """Each row's index into `files`."""
    lines: Indices

    def at(self, row: int) -> str:
        return f"{self.files[self.codes[row]].path}:{self.lines[row]}"

    def take(self, rows: Indices) -> "Places":
        return Places(self.files, self.codes[rows], self.lines[rows])

    def in_files(self, test: Callable[[FileTraits], bool]) -> Mask:
        return np.array(list(map(test, self.files)), dtype=bool)[self.codes]
