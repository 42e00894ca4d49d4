"""Readers for the files that other tools write. They are asked in this order, before the plain formats."""

from reportgen.readers.table import Reader

TOOLS: tuple[Reader, ...] = ()
