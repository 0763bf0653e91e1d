"""Windows as the models and the questions see them: a direction, a length and a sketch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from earmark.learning.candidates import shared_start
from earmark.learning.default.space import FeatureSpace, lengths, unit
from earmark.learning.evidence import no_rows
from earmark.learning.pool import Floats, Rows, blocks

SKETCH_DIMENSIONS = 192
SKETCH_BIAS = 0.2  # the share of the constant coordinate that a sketch keeps
SAME = 0.9999  # the cosine of two sketches of one sound
LANDMARKS = 2048
NEIGHBOURS = 6
LANDMARKS_PER_NEIGHBOUR = 20  # a tiny pool is smoothed less, or all its windows would look alike


class Points(NamedTuple):
    """Windows in a feature space. A window's coordinates are `direction * length`.

    Its `sketch` is for judging likeness: a unit vector of the leading coordinates. For exclusive classes that
    is averaged with its nearest neighbours', which removes much of what is peculiar to the one window.
    """

    direction: Floats
    length: Floats
    sketch: Floats

    def at(self, index: Rows | slice) -> "Points":
        """Some of the points."""
        return Points._make(column[index] for column in self)

    def scores(self, weights: Floats) -> Floats:
        """The points' coordinates times each column of weights."""
        scores = self.direction @ weights
        scores *= self.length[:, None]
        return scores


def joined(*groups: Points) -> Points:
    """The points of several groups, one group after another."""
    filled = [group for group in groups if len(group.length)] or [groups[0]]
    return filled[0] if len(filled) == 1 else Points._make(map(np.concatenate, zip(*filled, strict=True)))


@dataclass(frozen=True, eq=False)
class Projector:
    """Turns components into points. The `landmarks` are the pool's windows that can serve as neighbours."""

    space: FeatureSpace
    landmarks: Floats

    @classmethod
    def fit(cls, space: FeatureSpace, sample: Floats, *, exclusive: bool) -> "Projector":
        """Take the landmarks from a shuffled sample of the pool. Overlapping classes need none."""
        landmarks = sample[: LANDMARKS if exclusive else 0]
        return cls(space, _leading(space, space.transform(landmarks)))

    def __call__(self, components: Floats) -> Points:
        coordinates = self.space.transform(components)
        length = lengths(coordinates)
        sketch = _leading(self.space, coordinates)
        if neighbours := min(NEIGHBOURS, len(self.landmarks) // LANDMARKS_PER_NEIGHBOUR):
            for first, last in blocks(0, len(sketch), 128):
                cosines = sketch[first:last] @ self.landmarks.T
                cosines[cosines > SAME] = -1  # the window itself, or a copy of it
                nearest = np.argpartition(cosines, -neighbours, axis=1)[:, -neighbours:]
                sketch[first:last] += self.landmarks[nearest].mean(axis=1)
        return Points(coordinates / length[:, None], length, unit(sketch))


def _leading(space: FeatureSpace, coordinates: Floats) -> Floats:
    kept = slice(SKETCH_DIMENSIONS)
    return unit(coordinates[:, kept] - (1 - SKETCH_BIAS) * space.origin[kept])


class PointCache:
    """Gives the points of a pool's rows, computing only those that it was not asked for last time."""

    def __init__(self, compute: Callable[[Rows], Points]) -> None:
        self._compute = compute
        self._last = no_rows(), compute(no_rows())

    def __call__(self, rows: Rows) -> Points:
        before, points = self._last
        if shared_start(before, rows) == len(before):
            points = joined(points, self._compute(rows[len(before) :]))
        else:
            new = np.setdiff1d(rows, before)
            held = np.concatenate([before, new])
            order = held.argsort()
            points = joined(points, self._compute(new)).at(order[held.searchsorted(rows, sorter=order)])
        self._last = rows, points
        return points
