"""The windows that a learner can ask about, as numbered rows of vectors."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Rows: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]

BLOCK_ROWS = 32_768


class Places(NamedTuple):
    """Where some rows come from. A recording's rows are `first_row` to `stop_row`, in time order."""

    recording: Rows
    site: Rows
    start_s: NDArray[np.float64]
    end_s: NDArray[np.float64]
    first_row: Rows
    stop_row: Rows

    def at(self, index: Rows | slice) -> "Places":
        return Places._make(column[index] for column in self)


class Pool(Protocol):
    """Vectors that may be far too many for memory. A pool can grow, but a row never changes."""

    @property
    def width(self) -> int: ...

    def __len__(self) -> int: ...

    def take(self, rows: Rows) -> Floats:
        """The vectors of these rows, as a new array."""

    def dot(self, start: int, stop: int, weights: Floats) -> Floats:
        """The rows from `start` to `stop` times a (width, k) matrix: far quicker than `take` for small k."""

    def places(self, rows: Rows) -> Places | None:
        """Where these rows come from, if that is known."""


class ArrayPool:
    """A pool over an array in memory."""

    def __init__(self, vectors: Floats, places: Places | None = None) -> None:
        self.vectors = np.asarray(vectors, dtype=np.float32)
        self.width: int = self.vectors.shape[1]
        self._places = places

    def __len__(self) -> int:
        return len(self.vectors)

    def take(self, rows: Rows) -> Floats:
        return self.vectors[rows]

    def dot(self, start: int, stop: int, weights: Floats) -> Floats:
        return self.vectors[start:stop] @ weights

    def places(self, rows: Rows) -> Places | None:
        return None if self._places is None else self._places.at(rows)


def blocks(start: int, stop: int, size: int = BLOCK_ROWS) -> Iterator[tuple[int, int]]:
    """Cut a range of rows into pieces that fit in memory."""
    for first in range(start, stop, size):
        yield first, min(first + size, stop)
