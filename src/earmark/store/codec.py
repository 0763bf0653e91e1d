"""Vectors as 8-bit rows.

A row is a signed byte for each number, then a float32 step: number = centre + spread * step * byte.
The centre and spread belong to the embedder, so a row depends on no other row, and nothing is clipped.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Rows = NDArray[np.int8]

_STEP = np.dtype("<f4")
_FEW_COLUMNS = 5  # up to here, 8-bit arithmetic beats converting the rows to floats
_CACHED_ROWS = 64


@dataclass(frozen=True, eq=False)
class Codec:
    centre: Floats
    spread: Floats

    @property
    def width(self) -> int:
        return len(self.centre)

    @property
    def row_bytes(self) -> int:
        return self.width + _STEP.itemsize

    def encode(self, vectors: Floats) -> Rows:
        scaled = (vectors - self.centre) / self.spread
        steps = np.maximum(np.abs(scaled).max(axis=1, keepdims=True) / 127, 1e-30).astype(_STEP)
        return np.hstack([np.rint(scaled / steps).astype(np.int8), steps.view(np.int8)])

    def decode(self, rows: Rows) -> Floats:
        vectors = rows[:, : self.width].astype(np.float32)
        vectors *= self._steps(rows)
        vectors *= self.spread
        vectors += self.centre
        return vectors

    def dot(self, rows: Rows, weights: Floats) -> Floats:
        """`decode(rows) @ weights`, without decoding."""
        scaled = np.zeros((self.row_bytes, weights.shape[1]), np.float32)  # the step's bytes weigh nothing
        scaled[: self.width] = weights * self.spread[:, None]
        sums = (_dot_as_bytes if weights.shape[1] <= _FEW_COLUMNS else _dot_as_floats)(rows, scaled)
        sums *= self._steps(rows)
        sums += self.centre @ weights
        return sums

    def _steps(self, rows: Rows) -> Floats:
        return rows[:, self.width :].view(_STEP)


def _dot_as_bytes(rows: Rows, weights: Floats) -> Floats:
    """Each weight is split into two bytes, which keeps 15 bits of it."""
    import numkong

    unit = np.maximum(np.abs(weights).max(axis=0) / 127, 1e-30)
    high = np.rint(weights / unit)
    low = np.rint((weights / unit - high) * 254)
    split = np.ascontiguousarray(np.hstack([high, low]).T, np.int8)
    high, low = np.hsplit(np.asarray(numkong.cdist(rows, split, metric="dot"), np.float32), 2)
    sums: Floats = (high + low / 254) * unit
    return sums


def _dot_as_floats(rows: Rows, weights: Floats) -> Floats:
    sums = np.empty((len(rows), weights.shape[1]), np.float32)
    for start in range(0, len(rows), _CACHED_ROWS):
        block = slice(start, start + _CACHED_ROWS)
        np.matmul(rows[block].astype(np.float32), weights, out=sums[block])
    return sums
