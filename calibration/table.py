"""The results as Markdown, and their place in the manual."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from calibration.scenario import Rate, Scenario, Section, simulation_error

PAGE = Path(__file__).parent.parent / "docs" / "calibration.md"
START = "<!-- Everything below is written by `make calibrate`. -->"

Results = Mapping[Scenario, Mapping[str, Rate]]
"""Each scenario's rates, by measure."""


def broken_promises(results: Results) -> list[str]:
    """The weak cells whose procedure's assumptions hold."""
    return [
        f"{scenario.name}: {measure}"
        for scenario, rates in results.items()
        for measure, rate in rates.items()
        if scenario.assumptions_hold and rate.is_weak
    ]


def publish(sections: Sequence[Section], results: Results, share: float, page: Path = PAGE) -> None:
    method = page.read_text(encoding="utf-8").partition(START)[0]
    command = "make calibrate" if share == 1 else f"python -m calibration --share {share:g}"
    blocks = [START, f"From `{command}`.", _summary(results), *(_table(section, results) for section in sections)]
    page.write_text(method + "\n\n".join(blocks) + "\n", encoding="utf-8")


def _summary(results: Results) -> str:
    cells = [(scenario, rate) for scenario, rates in results.items() for rate in rates.values()]
    lines = [["Cells", "Count", "Weak"]]
    for label, holds in (
        ("Assumptions hold (✓)", True),
        ("Assumptions strained, or the procedure is approximate", False),
    ):
        rates = [rate for scenario, rate in cells if scenario.assumptions_hold == holds]
        lines.append([label, str(len(rates)), str(sum(rate.is_weak for rate in rates))])
    return _markdown(lines, text_columns=1)


def _table(section: Section, results: Results) -> str:
    lines = [["Design", "Size", "Scores", "Experiments", *section.measures]]
    for scenario in section.scenarios:
        rates = results[scenario]
        experiments = max(rate.experiments for rate in rates.values())
        lines.append(
            [
                scenario.design,
                scenario.size,
                scenario.scores + " ✓" * scenario.assumptions_hold,
                f"{experiments:,} (±{100 * simulation_error(experiments):.1f})",
                *(_cell(rates.get(measure), measure in section.coverages) for measure in section.measures),
            ]
        )
    return f"### {section.title}\n\n{_markdown(lines, text_columns=3)}"


def _cell(rate: Rate | None, is_coverage: bool) -> str:
    if rate is None:
        return "–"
    figure = f"{100 * (1 - rate.value if is_coverage else rate.value):.1f}"
    share = round(100 * rate.warned / rate.experiments)
    caveat = f" ({rate.warnings.most_common(1)[0][0]} {share}%)" if share else ""
    return (f"**{figure} weak**" if rate.is_weak else figure) + caveat


def _markdown(lines: list[list[str]], text_columns: int) -> str:
    rule = ["---" if column < text_columns else "--:" for column in range(len(lines[0]))]
    return "\n".join(f"| {' | '.join(line)} |" for line in (lines[0], rule, *lines[1:]))
