"""From what someone typed to the keys that they may have meant."""

import difflib
import re
import unicodedata
from collections.abc import Sequence

from reportgen.problems import StudyError, quoted, refusal

_ESCAPE = re.compile(r"!([0-9A-F]{2})")
_SEPARATORS = re.compile(r"[\s/:@]+")


def _unescaped(key: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), key)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def matching_keys(typed: str, keys: Sequence[str]) -> list[str]:
    """The key itself, or the key before escaping; else those that hold the text; else those with all its words."""
    if typed in keys:
        return [typed]
    if exact := [key for key in keys if _unescaped(key) == typed]:
        return exact
    forms = {key: (_folded(key), _folded(_unescaped(key))) for key in keys}
    text = _folded(typed.strip())
    for words in ([text], _SEPARATORS.split(text)):
        if found := [key for key, own in forms.items() if any(all(word in form for word in words) for form in own)]:
            return sorted(found, key=lambda key: not forms[key][1].startswith(text))
    return []


def no_such_key(typed: str, keys: Sequence[str], place: str) -> StudyError:
    near = difflib.get_close_matches(typed, keys[:20_000], n=1)
    guess = f"Did you mean {quoted(near[0])}? " if near else ""
    remedy = f"{guess}Part of a key, such as a method's name, lists the keys that hold it."
    return refusal(place, f"no finding has the key {quoted(typed)}", remedy)
