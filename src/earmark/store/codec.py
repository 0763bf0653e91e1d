"""Vectors as 8-bit rows.

A row is one byte for each number, then a float32 step: number = centre + spread * step * (byte - 128).
The centre and spread belong to the embedder, so a row depends on no other row, and nothing is clipped.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Rows = NDArray[np.uint8]

_ZERO = 128
_STEP = np.dtype("<f4")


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
        return np.hstack([(np.rint(scaled / steps) + _ZERO).astype(np.uint8), steps.view(np.uint8)])

    def decode(self, rows: Rows) -> Floats:
        vectors = rows[:, : self.width].astype(np.float32)
        vectors -= _ZERO
        vectors *= self._steps(rows)
        vectors *= self.spread
        vectors += self.centre
        return vectors

    def dot(self, rows: Rows, weights: Floats) -> Floats:
        """`decode(rows) @ weights`, without decoding."""
        scaled = weights * self.spread[:, None]
        sums = np.empty((len(rows), weights.shape[1]), np.float32)
        for start in range(0, len(rows), 64):
            block = (rows[start : start + 64, : self.width] ^ _ZERO).view(np.int8)
            sums[start : start + 64] = block.astype(np.float32) @ scaled
        sums *= self._steps(rows)
        sums += self.centre @ weights
        return sums

    def _steps(self, rows: Rows) -> Floats:
        return rows[:, self.width :].view(_STEP)
