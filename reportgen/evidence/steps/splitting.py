"""Evidence to Settings: split once by the levels of the factors, and each dataset given its headline size."""

from collections import Counter, defaultdict

from reportgen.evidence.evidence import Evidence
from reportgen.evidence.samples import Cell
from reportgen.evidence.setting import Setting
from reportgen.evidence.steps.methods import compared_pairs
from reportgen.manifest import Study
from reportgen.problems import Problems, quoted, some_of
from reportgen.report.catalog import Catalog
from reportgen.report.keys import plain_number


def split_by_setting(evidence: Evidence, catalog: Catalog, study: Study, problems: Problems) -> list[Setting]:
    _check_size(evidence, study, problems)
    pairs = compared_pairs(catalog.methods, study, problems)
    parts = _in_catalog_order(evidence, catalog).by_levels()
    order = sorted(parts, key=lambda levels: [catalog.factor(name).levels.index(level) for name, level in levels])
    return [
        Setting(study, catalog, problems, parts[levels], dict(levels), _sizes(parts[levels], study, problems), pairs)
        for levels in order
    ]


def _in_catalog_order(evidence: Evidence, catalog: Catalog) -> Evidence:
    methods, datasets, metrics = (
        {each.name: index for index, each in enumerate(entries)}
        for entries in (catalog.methods, catalog.datasets, (*catalog.metrics, *catalog.costs))
    )

    def position(cell: Cell) -> tuple[float, ...]:
        return metrics.get(cell.metric, 0), datasets[cell.dataset], methods[cell.method], cell.size or 0

    return evidence.ordered(position)


def _check_size(evidence: Evidence, study: Study, problems: Problems) -> None:
    sizes = sorted({cell.size for cell in evidence.cells() if cell.size is not None})
    if study.curves.size is not None and study.curves.size not in sizes:
        remedy = f"The sizes are {some_of(map(plain_number, sizes), 10)}." if sizes else "The results have no sizes."
        problems.error(study.place("curves", "size"), f"no run has size {plain_number(study.curves.size)}", remedy)


def _sizes(evidence: Evidence, study: Study, problems: Problems) -> dict[str, float]:
    methods_at: dict[str, Counter[float]] = defaultdict(Counter)
    sized = (cell for cell in evidence.scores or evidence.costs if cell.size is not None)
    entries = {(cell.dataset, cell.method, cell.size or 0.0) for cell in sized}
    for dataset, _, size in entries:
        methods_at[dataset][size] += 1
    sizes, pinned = {}, study.curves.size
    for dataset, counts in sorted(methods_at.items()):
        widest = max(counts, key=lambda size: (counts[size], size))
        size = sizes[dataset] = pinned if pinned is not None and pinned in counts else widest
        absent = sorted(
            {method for name, method, _ in entries if name == dataset and (name, method, size) not in entries}
        )
        if absent or pinned not in (None, size):
            on = f" on {quoted(dataset)}" if dataset else ""
            lack = f"leaves out {some_of(map(quoted, absent), 3)}" if absent else "differs from the one in curves.size"
            fact = f"the headline size{on} is {plain_number(size)}, which {lack}"
            problems.warn(
                study.place("curves", "size"), fact, "Run every method at one size, and name it in curves.size."
            )
    return sizes
