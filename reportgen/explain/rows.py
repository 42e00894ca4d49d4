"""The files and rows behind a finding."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from reportgen.analyses.derivation import Derivation
from reportgen.evidence.samples import Absent, Sample, SourceRow, Strata
from reportgen.problems import counted, some_of
from reportgen.report.findings import Difference, Finding

MOST_ROWS = 20
_MOST_COUNTED = 200_000
"""Rows come one at a time, so counting millions would keep the reader waiting."""
_MOST_SAMPLES = 12


def row_lines(derivation: Derivation, others: Iterable[Derivation], everything: bool) -> Iterator[str]:
    samples = derivation.samples if everything else derivation.samples[:_MOST_SAMPLES]
    most = MOST_ROWS if len(derivation.samples) <= 2 else 5
    for title, sample in zip(_titles(derivation, others), samples, strict=False):
        yield from _sample_lines(title, sample, None if everything else most)
    if more := len(derivation.samples) - len(samples):
        yield f"… and {counted(more, 'more sample')}; --all lists them."


def _titles(derivation: Derivation, others: Iterable[Derivation]) -> list[str]:
    finding, count = derivation.finding, len(derivation.samples)
    if count == 1:
        return [finding.method]
    if count == 2 and finding.baseline and (isinstance(finding, Difference) or finding.analysis == "errors"):
        return [finding.method, finding.baseline]
    owners = _owners(finding, others)
    return [
        some_of(owners.get(_opening(sample), [f"sample {number}"]))
        for number, sample in enumerate(derivation.samples, 1)
    ]


def _opening(sample: Sample) -> tuple[SourceRow, ...]:
    return tuple(islice(sample.source_rows(), 3))


def _owners(finding: Finding, others: Iterable[Derivation]) -> dict[tuple[SourceRow, ...], list[str]]:
    """A sample does not know whose it is, but the score that has the same rows does."""
    owners = defaultdict(list)
    analyses = ("summary", "cost", "curve") if finding.analysis == "curve" else ("summary", "cost")
    for other in others:
        score = other.finding
        is_near = score.setting == finding.setting and score.metric in ("", finding.metric)
        if is_near and score.analysis in analyses and score.statistic == "score" and other.samples:
            owners[_opening(other.samples[0])].append(score.key)
    return owners


def _sample_lines(title: str, sample: Sample, most: int | None) -> Iterator[str]:
    lead = f"{title}: " if title else ""
    if isinstance(sample, Absent):
        yield lead + sample.reason
        return
    rows = list(sample.source_rows() if most is None else islice(sample.source_rows(), _MOST_COUNTED + 1))
    is_cut = most is not None and len(rows) > _MOST_COUNTED
    count = f"over {_MOST_COUNTED:,} rows" if is_cut else counted(len(rows), "row")
    files = Counter(row.place.rpartition(":")[0] or row.place for row in rows)
    source = f"{len(files):,} files" if len(files) > 3 else some_of(files)
    yield f"{lead}{count}" + (f" from {source}" if source else "")
    if isinstance(sample, Strata):
        yield f"  the mean of {some_of(f'{name} (weight {weight:.3g})' for name, weight in sample.weights.items())}"
    shown = rows if most is None or len(rows) <= most + 1 else rows[:most]
    yield from _aligned(shown)
    if len(shown) < len(rows):
        yield f"  … and {'many' if is_cut else f'{len(rows) - len(shown):,}'} more; --all lists them."


def _aligned(rows: Sequence[SourceRow]) -> Iterator[str]:
    places = max((len(row.place) for row in rows), default=0)
    labels = max((len(row.label) for row in rows), default=0)
    for place, label, value in rows:
        text = "no value" if value is None else f"{value:.15g}" if isinstance(value, float) else value
        yield f"  {place:<{places}}  {label:<{labels}}  {text}"
