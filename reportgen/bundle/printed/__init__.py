"""Checks the numbers in a bundle's documents against its findings, with no use of this release's wording or layout.

A bundle carries a record of its tables and sentences, in which numbers name their findings. The record is checked
against the findings, and each document against the record. The readers here must go on reading what every earlier
release wrote.
"""

from reportgen.bundle.printed.checking import check_documents

__all__ = ["check_documents"]
