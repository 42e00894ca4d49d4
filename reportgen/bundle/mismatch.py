"""One place at which a bundle does not hold together."""

from typing import NamedTuple


class Mismatch(NamedTuple):
    place: str
    """A file, by its path in the bundle."""
    fact: str

    def __str__(self) -> str:
        return f"{self.place}: {self.fact}"
