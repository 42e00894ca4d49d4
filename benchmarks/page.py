"""The table in docs/benchmarks.md."""

import os
import platform
import re
import textwrap
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from benchmarks.results import Result

PAGE = Path(__file__).parent.parent / "docs" / "benchmarks.md"
START = "<!-- Everything below is written by `make bench`. -->"


def publish(results: Sequence[Result], load: float, page: Path = PAGE) -> None:
    """`load` is the machine's load average before the run."""
    method = page.read_text(encoding="utf-8").partition(START)[0]
    paragraphs = [_setting(load), *(result.note for result in results if result.note)]
    blocks = [START, _table(results), *(textwrap.fill(paragraph, 120) for paragraph in paragraphs)]
    page.write_text(method + "\n\n".join(blocks) + "\n", encoding="utf-8")


def _table(results: Sequence[Result]) -> str:
    rows = [(each.job, each.measured, each.yardstick, each.figure, each.target, each.verdict) for each in results]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join(["| Job | reportgen | Beside | Result | Target | |", "|---|--:|---|--:|---|---|", *lines])


def _setting(load: float) -> str:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 1e9
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "pandas", "matplotlib", "weasyprint"))
    return (
        f"Measured on {os.cpu_count()} cores ({_processor()}) with {memory:.0f} GB of memory, under "
        f"{platform.system()} and Python {platform.python_version()}, with {libraries}. "
        f"The load average before the run was {load:.1f}."
    )


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"^model name\s*: (.+)", info.read_text(), re.MULTILINE) if info.exists() else None
    return model[1] if model else platform.machine()
