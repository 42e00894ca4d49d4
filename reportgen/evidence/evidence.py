"""Evidence: all of a study's samples, by cell."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypeVar

from reportgen.evidence.samples import Cell, Choice, Sample, Trajectories
from reportgen.report.catalog import Cost, Metric

S = TypeVar("S")


@dataclass(frozen=True)
class Evidence:
    """Cells stand in the order in which the files first name their methods and datasets."""

    scores: dict[Cell, Sample] = field(default_factory=dict)
    costs: dict[Cell, Sample] = field(default_factory=dict)
    trajectories: dict[Cell, Trajectories] = field(default_factory=dict)
    predictions: dict[Cell, Sample] = field(default_factory=dict)
    """Each method's rows over the items of a dataset. These cells have no metric."""
    choices: dict[Cell, Choice] = field(default_factory=dict)
    """These cells have no metric either."""
    known_metrics: tuple[Metric, ...] = ()
    known_costs: tuple[Cost, ...] = ()

    def cells(self) -> Iterator[Cell]:
        yield from self.scores
        yield from self.predictions
        yield from self.costs

    def moved(self, move: Callable[[Cell], Iterable[Cell]]) -> "Evidence":
        """Puts every sample in the cells that `move` gives for it: none drops it, and several copy it."""

        def each(samples: dict[Cell, S]) -> dict[Cell, S]:
            return {target: sample for cell, sample in samples.items() for target in move(cell)}

        return replace(
            self,
            scores=each(self.scores),
            costs=each(self.costs),
            trajectories=each(self.trajectories),
            predictions=each(self.predictions),
            choices=each(self.choices),
        )
