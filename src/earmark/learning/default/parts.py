"""Standardise each part of a vector, and compress it by principal component analysis (PCA).

A part is a run of numbers of one kind, such as a network's last layer. Keeping the parts apart lets the
answers weigh them later without the pool being read again.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np

from earmark.learning.pool import Floats, Pool, Rows, blocks

FITTED_ROWS = 3072
COMPONENTS = 1024  # shared among the parts by their widths
GUESSED_PARTS = 5  # equal parts that stand in for unknown ones
NARROWEST, WIDEST = 32, 1024  # of a guessed part, and of any part
SPREAD_FLOOR = 0.05  # of a part's median spread, so that a near-constant number is not blown up into noise


def second_moments(points: Floats) -> Floats:
    """The covariance of points whose mean is the origin."""
    return points.T @ points / len(points)


def principal_axes(covariance: Floats, n: int) -> tuple[Floats, Floats]:
    """The largest variances, up to `n` of them and none that is zero, and their axes."""
    variances, axes = np.linalg.eigh(covariance)
    variances, axes = variances[::-1], axes[:, ::-1]
    rank = np.count_nonzero(variances > 1e-5 * variances[0])
    kept = slice(max(1, min(n, rank)))
    return np.maximum(variances[kept], 1e-12), np.ascontiguousarray(axes[:, kept])


def part_widths(width: int, parts: tuple[int, ...] | None) -> list[int]:
    """The widths of the parts to work with: the known ones or equal ones, with any very wide one split.

    >>> part_widths(200, None), part_widths(1600, (100, 1500))
    ([40, 40, 40, 40, 40], [100, 750, 750])
    """
    if parts is None or len(parts) == 1:
        return _split(width, max(min(GUESSED_PARTS, width // NARROWEST), ceil(width / WIDEST)))
    return [piece for part in parts for piece in _split(part, ceil(part / WIDEST))]


def _split(width: int, n: int) -> list[int]:
    return [len(piece) for piece in np.array_split(range(width), n)]


@dataclass(frozen=True, eq=False)
class PartPCA:
    """A linear map from vectors to components. Each part's components have variances that sum to 1."""

    centre: Floats
    bases: list[Floats]  # for each part, its numbers by its components

    @classmethod
    def fit(cls, sample: Floats, parts: tuple[int, ...] | None) -> "PartPCA":
        """Fit to up to `FITTED_ROWS` vectors drawn evenly from a pool."""
        width = sample.shape[1]
        widths = part_widths(width, parts)
        centre = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
        bases = []
        for part in np.split(sample - centre, np.cumsum(widths)[:-1], axis=1):
            spread = part.std(axis=0, dtype=np.float64)
            usual = np.median(spread[spread > 0]) if spread.any() else 1.0
            scale = (1 / (spread + SPREAD_FLOOR * usual)).astype(np.float32)
            variances, axes = principal_axes(
                second_moments(part * scale), ceil(COMPONENTS * part.shape[1] / width)
            )
            total = max(variances.sum(), np.float32(1e-3))
            bases.append(scale[:, None] * axes / np.sqrt(total))
        return cls(centre, bases)

    @property
    def widths(self) -> Rows:
        """How many of the vector's numbers each part has."""
        return np.array([len(basis) for basis in self.bases])

    @property
    def part_of_component(self) -> Rows:
        """The part that each component belongs to."""
        return np.repeat(np.arange(len(self.bases)), [basis.shape[1] for basis in self.bases])

    def read(self, pool: Pool, rows: Rows) -> Floats:
        """The components of a pool's rows."""
        components = np.empty((len(rows), len(self.part_of_component)), np.float32)
        for first, last in blocks(0, len(rows), 256):  # small enough for the processor's cache
            components[first:last] = self.transform(pool.take(rows[first:last]))
        return components

    def transform(self, vectors: Floats) -> Floats:
        """The components of vectors."""
        parts = np.split(vectors - self.centre, np.cumsum(self.widths)[:-1], axis=1)
        return np.hstack([part @ basis for part, basis in zip(parts, self.bases, strict=True)])

    def pull_back(self, weights: Floats) -> Floats:
        """From weights on components to the weights on centred vectors that give the same scores."""
        part = self.part_of_component
        return np.vstack([basis @ weights[part == index] for index, basis in enumerate(self.bases)])
