"""The forms in which methods hold their candidates, each made once for any number of runs on a pool."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from earmark.learning.method import Candidates
from earmark.learning.pool import Floats, Pool, Rows, blocks

View = TypeVar("View")
SCALE_SAMPLE = 20_000


def shared(build: Callable[[Candidates], View]) -> Callable[[Candidates], View]:
    """Keep the latest result of `build`, which no one may alter, for as long as its pool lives."""
    latest: WeakKeyDictionary[Pool, tuple[Rows, View]] = WeakKeyDictionary()

    @wraps(build)
    def view(candidates: Candidates) -> View:
        kept = latest.get(candidates.pool)
        if kept is None or not np.array_equal(kept[0], candidates.rows):
            kept = latest[candidates.pool] = candidates.rows, build(candidates)
        return kept[1]

    return view


@dataclass(frozen=True)
class UnitScale:
    """Standardises each number by the pool's mean and spread, then makes each vector one long."""

    mean: Floats
    gain: Floats

    def __call__(self, vectors: Floats) -> Floats:
        scaled = vectors - self.mean
        scaled *= self.gain
        scaled /= np.sqrt(np.einsum("ij,ij->i", scaled, scaled)).clip(min=1e-12)[:, None]
        return scaled


@shared
def unit_scale(candidates: Candidates) -> UnitScale:
    rows = candidates.rows[candidates.sampled] if candidates.sampled.any() else candidates.rows
    sample = candidates.pool.take(rows[:: -(-len(rows) // SCALE_SAMPLE)])
    mean = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
    sample -= mean
    spread = np.sqrt(np.einsum("ij,ij->j", sample, sample) / len(sample))
    varies = spread > 1e-5 * np.abs(mean) + 1e-12  # more than rounding does
    return UnitScale(mean, np.divide(1, spread, out=np.zeros_like(spread), where=varies))


@shared
def unit_vectors(candidates: Candidates) -> Floats:
    scale = unit_scale(candidates)
    vectors = np.empty((len(candidates.rows), candidates.pool.width), np.float32)
    for start, stop in blocks(0, len(vectors), 256):
        vectors[start:stop] = scale(candidates.pool.take(candidates.rows[start:stop]))
    return vectors


@shared
def shuffled_columns(candidates: Candidates) -> tuple[Rows, Floats]:
    """A random order of the candidates, and their vectors in that order, transposed.

    One number of every candidate then lies in one stretch of memory, and any slice is a random sample.
    """
    order = np.random.default_rng(0).permutation(len(candidates.rows))
    transposed = np.empty((candidates.pool.width, len(order)), np.float32)
    for start, stop in blocks(0, len(order), 128):
        transposed[:, start:stop] = candidates.pool.take(candidates.rows[order[start:stop]]).T
    return order, transposed
