"""The space that the default learner works in: linear in the vectors, so that its classifier is too."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from earmark.learning.default import context
from earmark.learning.default.bands import FITTED_ROWS, Bands, principal_axes
from earmark.learning.pool import Floats, Pool, Rows, blocks

DIMENSIONS = 512
PIVOT = 1.5  # whitening evens out the directions with more than this many times the mean variance
SKETCH_PIVOT = 5.0
LIFT = 0.5  # the constant coordinate


def unit(points: Floats) -> Floats:
    scaled: Floats = points / lengths(points)[:, None]
    return scaled


def lengths(points: Floats) -> Floats:
    norms: Floats = np.sqrt(np.einsum("ij,ij->i", points, points)) + 1e-9
    return norms


class Sounds(NamedTuple):
    """Windows in band components: their own, and their backgrounds'."""

    own: Floats
    background: Floats

    @classmethod
    def read(cls, bands: Bands, pool: Pool, rows: Rows, *, in_context: bool) -> "Sounds":
        sounds = cls.alone(np.empty((len(rows), len(bands.of_component)), np.float32))
        places = pool.places(rows) if in_context and len(rows) else None

        def offsets(some: Rows) -> Floats:
            vectors = pool.take(some)
            vectors -= bands.centre
            return vectors

        for first, last in blocks(0, len(rows), 128):  # small enough for the processor's cache
            some = slice(first, last)
            sounds.own[some] = bands.project(offsets(rows[some]))
            if places is not None:
                around = context.background(rows[some], places.at(some), offsets, pool.width)
                sounds.background[some] = bands.project(around)
        return sounds

    @classmethod
    def alone(cls, own: Floats) -> "Sounds":
        return cls(own, np.zeros(own.shape, np.float32))

    def at(self, index: Rows | slice) -> "Sounds":
        return Sounds(self.own[index], self.background[index])

    def less(self, share: float) -> Floats:
        return self.own - np.float32(share) * self.background if share else self.own


class Emphasis(NamedTuple):
    """How much each band counts, and what share of a window's background is taken from it."""

    bands: Floats
    background: float


@dataclass(frozen=True, eq=False)
class Space:
    """Principal components of the weighted bands, scaled to a mean square length of 1.

    For a rare sound the strongest directions, which are backgrounds, are whitened. Exclusive classes
    differ along those very directions, so they keep them, and gain a constant coordinate for a bias.
    """

    bands: Bands
    background: float
    rotation: Floats
    origin: Floats  # where the pool's mean lies
    softening: Floats  # undoes most of the whitening, which would drown likeness in noise

    @classmethod
    def fit(cls, bands: Bands, sample: Sounds, emphasis: Emphasis, *, exclusive: bool) -> "Space":
        scale = np.sqrt(emphasis.bands)[bands.of_component]
        fitted = sample.at(slice(None, None, -(-len(sample.own) // (2 * FITTED_ROWS))))
        variances, axes = principal_axes(fitted.less(emphasis.background) * scale, DIMENSIONS)
        gains = np.ones_like(variances) if exclusive else 1 / (variances + PIVOT * variances.mean())
        rotation = scale[:, None] * axes * np.sqrt(gains / max(gains @ variances, np.float32(1e-3)))
        rotation = np.pad(rotation, ((0, 0), (int(exclusive), 0)))
        origin = np.zeros(rotation.shape[1], np.float32)
        origin[0] = LIFT * exclusive
        softening = np.ones_like(origin)
        if not exclusive:
            softening /= np.sqrt(gains * (variances + SKETCH_PIVOT * variances.mean()))
        return cls(bands, emphasis.background, rotation, origin, softening)

    def place(self, sounds: Sounds) -> Floats:
        return sounds.less(self.background) @ self.rotation + self.origin

    def pull_back(self, weights: Floats) -> Floats:
        """From weights on points to weights on vectors."""
        return self.bands.pull_back(self.rotation @ weights)
