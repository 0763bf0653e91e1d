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

    @property
    def parts(self) -> tuple[int, ...] | None:
        """The widths of a vector's runs of numbers of one kind, such as a network's layers, if known."""

    @property
    def origin(self) -> "Pool":
        """The pool that this one shares its rows with: itself, unless it is a frozen copy."""

    def __len__(self) -> int: ...

    def take(self, rows: Rows) -> Floats:
        """The vectors of these rows, as a new array."""

    def dot(self, start: int, stop: int, weights: Floats) -> Floats:
        """The rows from `start` to `stop` times a (width, k) matrix: far quicker than `take` for small k."""

    def places(self, rows: Rows) -> Places | None:
        """Where these rows come from, if that is known."""

    def is_dead(self, rows: Rows) -> Flags:
        """Which of these rows hold only silence or a flat line. Nobody is asked about them."""


class ArrayPool:
    """A pool over an array in memory."""

    def __init__(
        self, vectors: Floats, places: Places | None = None, parts: tuple[int, ...] | None = None
    ) -> None:
        self.vectors = np.asarray(vectors, dtype=np.float32)
        self.width: int = self.vectors.shape[1]
        self.parts = parts
        self._places = places

    @property
    def origin(self) -> "ArrayPool":
        return self

    def __len__(self) -> int:
        return len(self.vectors)

    def take(self, rows: Rows) -> Floats:
        return self.vectors[rows]

    def dot(self, start: int, stop: int, weights: Floats) -> Floats:
        return self.vectors[start:stop] @ weights

    def places(self, rows: Rows) -> Places | None:
        return None if self._places is None else self._places.at(rows)

    def is_dead(self, rows: Rows) -> Flags:
        return np.zeros(len(rows), bool)


def blocks(start: int, stop: int, size: int = BLOCK_ROWS) -> Iterator[tuple[int, int]]:
    """Cut a range of rows into pieces that fit in memory."""
    for first in range(start, stop, size):
        yield first, min(first + size, stop)
