"""The ids of tables, figures, sheets and sections, which become file names and LaTeX labels."""

import hashlib
import re
from collections.abc import Iterable

_PLAIN = re.compile(r"[A-Za-z0-9]+([ _./@,-]+[A-Za-z0-9]+)*")
_VERBATIM = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")
_LONGEST = 40
_RESERVED = ("methods", "gaps")


def _digest(*names: str) -> str:
    return hashlib.sha256("\0".join(names).encode("utf-8", "replace")).hexdigest()[:6]


def slug(name: str) -> str:
    """Lower-case letters, digits and hyphens. A name that loses more than its separators gains a digest."""
    words = "-".join(re.findall(r"[a-z0-9]+", name.lower()))
    if not name or (_PLAIN.fullmatch(name) and len(words) <= _LONGEST):
        return words
    return "-".join(filter(None, [words[:_LONGEST].rstrip("-"), _digest(name)]))


class Ids:
    """Hands out one id for each thing. The author's own tables choose first."""

    def __init__(self, own_tables: Iterable[str] = ()) -> None:
        self._given: dict[tuple[str, ...], str] = {}
        self._taken = set(_RESERVED)
        self.own_tables = {name: self._claim(self._own(name), ("", name)) for name in own_tables}

    def __call__(self, kind: str, *names: str) -> str:
        """`ids("curve", "val/F1")` is `curve-val-f1`, each time that it is asked for."""
        thing = (kind, *names)
        if thing not in self._given:
            self._given[thing] = self._claim("-".join(filter(None, [kind, *map(slug, names)])), thing)
        return self._given[thing]

    def section(self, name: str) -> str:
        return self("sec", name)

    @staticmethod
    def _own(name: str) -> str:
        return name if _VERBATIM.fullmatch(name) and len(name) <= 2 * _LONGEST else slug(name) or "table"

    def _claim(self, wanted: str, thing: tuple[str, ...]) -> str:
        # Compared without case, as some file systems do.
        free = wanted if wanted.lower() not in self._taken else f"{wanted}-{_digest(*thing)}"
        self._taken.add(free.lower())
        return free
