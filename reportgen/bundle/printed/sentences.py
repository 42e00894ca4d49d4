"""The numbers in running text, each known by the words that lead up to it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from reportgen.bundle.printed.digits import NUMBER, numbers_in
from reportgen.bundle.printed.record import Sentence
from reportgen.problems import quoted

_TOKEN = re.compile(rf"{NUMBER.pattern}|[^\W\d_]+|¶")
_WORDS_BEFORE = 4

Lead = tuple[str, ...]


class Sentences:
    def __init__(self, recorded: Iterable[Sentence]) -> None:
        self._after: dict[Lead, set[str]] = defaultdict(set)
        for sentence in recorded:
            for lead, number in _numbers(sentence.text):
                self._after[lead].add(number)

    def faults(self, passages: Iterable[str]) -> Iterator[str]:
        """Words that the record does not have are a template's own, and are passed over."""
        for passage in passages:
            for lead, number in _numbers(passage):
                if "." in number and (known := self._after.get(lead)) and number not in known:
                    yield f"the report does not give {quoted(' '.join([*lead, number]))}"


def _numbers(text: str) -> Iterator[tuple[Lead, str]]:
    """Signs are left out, since formats differ in how they set a hyphen, a minus and a relation."""
    tokens = [(numbers_in(token) or [token])[0].lstrip("<>-") for token in _TOKEN.findall(text)]
    for index in range(_WORDS_BEFORE, len(tokens)):
        if tokens[index][0].isdigit():
            yield tuple(tokens[index - _WORDS_BEFORE : index]), tokens[index]
