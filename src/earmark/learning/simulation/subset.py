"""Some rows of a pool as a pool of their own, from which a learner cannot reach the others."""

from functools import lru_cache

import numpy as np

from earmark.learning.pool import Flags, Floats, Places, Pool, Rows
from earmark.learning.simulation.dataset import Source


class Subset:
    def __init__(self, pool: Pool, rows: Rows) -> None:
        """`rows` must ascend."""
        self._pool, self._rows = pool, rows
        self.width = pool.width
        self.parts = pool.parts

    @property
    def origin(self) -> "Subset":
        return self

    def __len__(self) -> int:
        return len(self._rows)

    def take(self, rows: Rows) -> Floats:
        return self._pool.take(self._rows[rows])

    def dot(self, start: int, stop: int, weights: Floats) -> Floats:
        rows = self._rows[start:stop]
        if not len(rows):
            return np.empty((0, weights.shape[1]), np.float32)
        return np.asarray(self._pool.dot(int(rows[0]), int(rows[-1]) + 1, weights)[rows - rows[0]])

    def places(self, rows: Rows) -> Places | None:
        places = self._pool.places(self._rows[rows])
        if places is None:
            return None
        first_row, stop_row = self._rows.searchsorted([places.first_row, places.stop_row])
        return places._replace(first_row=first_row, stop_row=stop_row)

    def is_dead(self, rows: Rows) -> Flags:
        return self._pool.is_dead(self._rows[rows])

    def part(self, rows: Rows) -> "Subset":
        """Other rows of the same whole pool."""
        return Subset(self._pool, rows)


def open_subset(source: Source, rows: Rows) -> Subset:
    """The same object for runs that follow one another on these rows, so they share their preparation."""
    return _open(source, rows.astype(np.int64).tobytes())


@lru_cache(maxsize=1)
def _open(source: Source, rows: bytes) -> Subset:
    return Subset(source(), np.frombuffer(rows, np.int64))


forget_subset = _open.cache_clear
