"""Draws the paper's figures in a second process while this one writes the other formats.

A fresh interpreter is safe where a fork or multiprocessing is not: beside threads, in a notebook, and in a script
with no main guard. Whatever goes wrong with it, the figures are drawn here instead, to the same bytes.
"""

import base64
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import IO, Any

from reportgen.document import figures as nodes
from reportgen.document.figures import Figure
from reportgen.outputs.figures.drawing import Drawing

Fetch = Callable[[], dict[str, Drawing] | None]
"""Waits for the drawings, and gives None if there are none to be had."""


@contextmanager
def drawing_elsewhere(figures: Sequence[Figure], venue: str | None) -> Iterator[Fetch]:
    with ExitStack() as stack:
        process = None
        with suppress(OSError, TypeError, ValueError):
            order, answer = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(2))
            order.write(json.dumps([venue, [replace(each, caption=()) for each in figures]], default=_tagged).encode())
            order.seek(0)
            process = stack.enter_context(_started(order, answer))
            stack.callback(process.kill)
        yield lambda: _drawings(answer) if process and process.wait() == 0 else None


def _started(order: IO[bytes], answer: IO[bytes]) -> subprocess.Popen[bytes]:
    """It imports from where this process does, and from nowhere else."""
    path = os.pathsep.join(str(folder) or os.curdir for folder in sys.path)
    environment = os.environ | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
    return subprocess.Popen(command, stdin=order, stdout=answer, stderr=subprocess.DEVNULL, env=environment)


def serve() -> None:
    from reportgen.outputs.figures.artist import draw_all

    venue, figures = json.load(sys.stdin.buffer, object_hook=_node)
    drawings = draw_all(figures, "pdf", venue)
    print(
        json.dumps(
            {name: vars(each) for name, each in drawings.items()}, default=lambda b: base64.b64encode(b).decode()
        )
    )


def _drawings(answer: IO[bytes]) -> dict[str, Drawing] | None:
    answer.seek(0)
    try:
        fields = json.load(answer)
    except ValueError:
        return None
    return {name: Drawing(**each | {"content": base64.b64decode(each["content"])}) for name, each in fields.items()}


def _tagged(node: object) -> dict[str, Any]:
    return {"node": type(node).__name__, **vars(node)}


def _node(fields: dict[str, Any]) -> object:
    return getattr(nodes, fields.pop("node"))(**{name: _frozen(value) for name, value in fields.items()})


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
