"""Values as YAML that reads back as the same text, and comments that stay comments."""

import json
import re
from collections.abc import Mapping
from typing import Any

_PLAIN = re.compile(r"[A-Za-z_][\w./@-]*( [\w./@-]+)*")
# Editors would underline these as booleans or nulls.
_KEYWORDS = ("true", "false", "yes", "no", "on", "off", "null", "y", "n")
_COMMENT_COLUMN = 44


def inline(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{inline(key)}: {inline(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(inline, value))}]"
    if isinstance(value, str) and _PLAIN.fullmatch(value) and value.lower() not in _KEYWORDS:
        return value
    return "".join(
        each if each.isprintable() else f"\\U{ord(each):08x}" for each in json.dumps(value, ensure_ascii=False)
    )


def comment(text: str) -> str:
    return "# " + "".join(each if each.isprintable() else " " for each in text)


def entry(key: str, value: Any, remark: str = "", indent: str = "") -> str:
    return remarked(f"{indent}{inline(key)}: {inline(value)}", remark)


def remarked(line: str, remark: str) -> str:
    return f"{line:<{_COMMENT_COLUMN - 2}}  {comment(remark)}" if remark else line
