"""The windows most like an example."""

import numpy as np

from earmark.learning.candidates import highest, highest_rows, sample_rows
from earmark.learning.default.space import Space
from earmark.learning.pool import Floats, Pool, Rows, blocks


class Search:
    """Search by example. Keep one for as long as the pool is about the same: making it reads a sample."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self._space = Space.fit(pool.take(sample_rows(len(pool), 2048, 0)))

    def nearest(self, vector: Floats, n: int) -> tuple[Rows, Floats]:
        """The `n` rows most like `vector`, best first, and their cosines to it."""
        point = self._space(vector[None])[0]
        weights = self._space.projection @ point[:, None]
        scored = (
            (first, self.pool.dot(first, last, weights)) for first, last in blocks(0, len(self.pool), 262_144)
        )
        rows = highest_rows(scored, 4 * n + 1000)[:, 0]
        scores = self._space(self.pool.take(rows)) @ point
        best = highest(scores, n)
        return rows[best], scores[best]
