"""The pool laid out in one space, for learning and for judging what is like what."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from earmark.learning.default.space import Sounds, Space, lengths, unit
from earmark.learning.pool import Floats, Rows, blocks

SKETCH_DIMENSIONS = 192
LANDMARKS = 2048
NEIGHBOURS = 6


class Points(NamedTuple):
    """Windows in a space. A sketch is a short, denoised direction: a window's own plus its neighbours'."""

    direction: Floats
    length: Floats
    sketch: Floats

    def at(self, index: Rows | slice) -> "Points":
        return Points._make(column[index] for column in self)

    def scores(self, weights: Floats) -> Floats:
        return self.direction @ weights * self.length[:, None]

    def then(self, more: "Points") -> "Points":
        return Points._make(np.concatenate(pair) for pair in zip(self, more, strict=True))


@dataclass(frozen=True, eq=False)
class Chart:
    space: Space
    landmarks: Floats

    @classmethod
    def fit(cls, space: Space, sample: Sounds) -> "Chart":
        chosen = np.linspace(0, len(sample.own) - 1, min(len(sample.own), LANDMARKS)).astype(np.int64)
        return cls(space, _outline(space, space.place(sample.at(chosen))))

    def place(self, sounds: Sounds) -> Points:
        points = self.space.place(sounds)
        length, sketch = lengths(points), _outline(self.space, points)
        k = min(NEIGHBOURS, len(self.landmarks) // 20)
        for first, last in blocks(0, len(points) if k else 0, 128):
            cosines = sketch[first:last] @ self.landmarks.T
            cosines[cosines > 0.9999] = -1  # the window itself, or a copy of it
            nearest = np.argpartition(cosines, -k, axis=1)[:, -k:]
            sketch[first:last] += self.landmarks[nearest].mean(axis=1)
        return Points(points / length[:, None], length, unit(sketch))


def _outline(space: Space, points: Floats) -> Floats:
    """The leading coordinates as a direction, without most of the constant that all points share."""
    kept = slice(SKETCH_DIMENSIONS)
    return unit((points[:, kept] - 0.8 * space.origin[kept]) * space.softening[kept])
