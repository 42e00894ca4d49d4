"""Finds places for labels where they cover neither each other nor the data."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.outputs.figures.canvas import XY, Box

_DISTANCES = (4.5, 7.0, 11.0, 16.0, 23.0, 32.0, 45.0)
_FAR = (11.0, 16.0, 23.0, 32.0, 45.0, 60.0)
_ANGLES = (0, 180, 90, 270, 45, 135, 315, 225, 22, 158, 338, 202, 68, 112, 292, 248)
NEAR = 8.5
"""Beyond this distance a label needs a leader."""


def spread(wanted: Sequence[float], sizes: Sequence[float], low: float, high: float) -> list[float]:
    """The centres nearest to those wanted at which a column of labels does not overlap: pooled adjacent violators."""
    order = sorted(range(len(wanted)), key=lambda index: wanted[index])
    tops = list(itertools.accumulate((sizes[index] for index in order), initial=0.0))
    offsets = [top + sizes[index] / 2 for top, index in zip(tops, order, strict=False)]
    pools: list[list[float]] = []
    for index, offset in zip(order, offsets, strict=True):
        pools.append([wanted[index] - offset])
        while len(pools) > 1 and np.mean(pools[-2]) > np.mean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    starts = [min(max(float(np.mean(pool)), low), high - tops[-1]) for pool in pools for _ in pool]
    centres = {index: start + offset for index, start, offset in zip(order, starts, offsets, strict=True)}
    return [centres[index] for index in range(len(wanted))]


class Placer:
    """Places one label after another. A label never covers a `solid` point, and avoids the `faint` ones.

    In a crowd every label has a leader, and one that would hide much is left out.
    """

    def __init__(self, area: Box, solid: Sequence[XY], faint: Sequence[XY], crowded: bool) -> None:
        self._distances = _FAR if crowded else _DISTANCES
        self._worst = _FAR[-1] + 30 if crowded else math.inf
        self._area = area
        self._solid = np.array(solid).reshape(-1, 2)
        self._faint = np.array(faint).reshape(-1, 2)
        self._taken: list[Box] = []
        self._leaders = np.empty((0, 2))

    def place(self, spot: XY, width: float, height: float) -> Box | None:
        best, least = None, self._worst
        for cost, box in self._candidates(spot, width, height):
            if cost >= least:
                break
            if self._is_free(spot, box) and (total := cost + self._clutter(spot, box)) < least:
                best, least = box, total
        if best:
            self._taken.append(best)
            self._leaders = np.concatenate([self._leaders, along([spot, nearest(best, spot)])[2:]])
        return best

    def _candidates(self, spot: XY, width: float, height: float) -> Iterator[tuple[float, Box]]:
        for distance, (rank, angle) in itertools.product(self._distances, enumerate(_ANGLES)):
            across, up = math.cos(math.radians(angle)), math.sin(math.radians(angle))
            left = spot[0] + across * distance - width * (0.5 - min(max(across * 1.5, -0.5), 0.5))
            top = spot[1] - up * distance - height * (0.5 + min(max(up * 0.75, -0.5), 0.5))
            yield distance + rank * 0.2, Box(left, top, left + width, top + height)

    def _is_free(self, spot: XY, box: Box) -> bool:
        if not self._area.holds(box) or any(box.grown(1).overlaps(other) for other in self._taken):
            return False
        if _count(self._solid, box.grown(2.8)) or _count(self._leaders, box.grown(0.5)):
            return False
        leader = along([spot, nearest(box, spot)])
        return not any(_count(leader, other) for other in self._taken)

    def _clutter(self, spot: XY, box: Box) -> float:
        """Without a leader, a label as near to another spot as to its own could be read as that one's."""
        clutter = min(7.0 * _count(self._faint, box.grown(0.8)), 150)
        end = nearest(box, spot)
        if math.dist(spot, end) < NEAR:
            return clutter + 12 * max(_count(self._solid, box.grown(NEAR)) - 1, 0)
        return clutter + 25 * _passed(self._solid, spot, end) + 2 * _passed(self._faint, spot, end)


def nearest(box: Box, point: XY) -> XY:
    return min(max(point[0], box.left), box.right), min(max(point[1], box.top), box.bottom)


def along(path: Sequence[XY]) -> np.ndarray:
    """Points about two apart on a path."""
    pieces = [
        np.linspace(one, two, min(int(math.dist(one, two) / 2), 300) + 2) for one, two in itertools.pairwise(path)
    ]
    return np.concatenate([np.empty((0, 2)), *pieces])


def _passed(points: np.ndarray, start: XY, end: XY) -> int:
    """How many of the points a leader runs over, once it has left its own spot."""
    length = math.dist(start, end)
    across, down = (end[0] - start[0]) / length, (end[1] - start[1]) / length
    turned = (points - start) @ np.array([[across, -down], [down, across]])
    return _count(turned, Box(3, -2.5, length, 2.5))


def _count(points: np.ndarray, box: Box) -> int:
    x, y = points[:, 0], points[:, 1]
    return int(np.count_nonzero((x > box.left) & (x < box.right) & (y > box.top) & (y < box.bottom)))
