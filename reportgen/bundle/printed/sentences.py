"""The numbers in running text, each known by the words round it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from reportgen.bundle.printed.digits import NUMBER, letters, numbers_in
from reportgen.bundle.printed.record import Sentence
from reportgen.problems import quoted

_TOKEN = re.compile(rf"{NUMBER.pattern}|[^\W\d_]+|¶")
_WORDS_BEFORE = 4
_LETTERS_AFTER = 200
_VERDICTS = ("supported", "contradicted", "inconclusive", "untestable")

Lead = tuple[str, ...]


class Sentences:
    def __init__(self, recorded: Iterable[Sentence]) -> None:
        self._between: dict[tuple[Lead, str], set[str]] = defaultdict(set)
        self._statuses: dict[str, set[str]] = defaultdict(set)
        for sentence in recorded:
            for lead, number, following in _numbers(sentence.text):
                self._between[lead, following].add(number)
            if sentence.status:
                self._statuses[letters(sentence.text)[:_LETTERS_AFTER]].add(letters(sentence.status))

    def faults(self, passages: Iterable[str]) -> Iterator[str]:
        """Words that the record does not have are a template's own, and are passed over."""
        for passage in passages:
            for lead, number, following in _numbers(passage):
                # A passage may go on where the recorded sentence ends.
                known = {each for end in (following, "") for each in self._between.get((lead, end), ())}
                if known and number not in known:
                    yield f"the report does not give {quoted(' '.join([*lead, number]))}"
            if self._has_false_verdict(letters(passage)):
                yield f"the report does not give the verdict in {quoted(passage.strip()[:80])}"

    def _has_false_verdict(self, passage: str) -> bool:
        verdict = next((word for word in _VERDICTS if passage.startswith(word)), "")
        known = self._statuses.get(passage[len(verdict) :][:_LETTERS_AFTER])
        return bool(verdict and known and verdict not in known)


def _numbers(text: str) -> Iterator[tuple[Lead, str, str]]:
    """Each with the words before it and the one after, which is # for a number.

    Signs are left out, since formats differ in how they set a hyphen, a minus and a relation.
    """
    tokens = [(numbers_in(token) or [token])[0].lstrip("<>-") for token in _TOKEN.findall(text)]
    for index in range(_WORDS_BEFORE, len(tokens)):
        if tokens[index][0].isdigit():
            following = "".join(tokens[index + 1 : index + 2])
            yield (
                tuple(tokens[index - _WORDS_BEFORE : index]),
                tokens[index],
                "#" if following[:1].isdigit() else following,
            )
