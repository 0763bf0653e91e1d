"""The windows most like an example."""

import numpy as np

from earmark.learning.candidates import highest, highest_rows, sample_rows
from earmark.learning.default import emphasis
from earmark.learning.default.bands import FITTED_ROWS, Bands
from earmark.learning.default.space import Sounds, Space, unit
from earmark.learning.pool import Floats, Pool, Rows, blocks

SCREENED = 2000  # rows that a linear pass hands on to be compared exactly


class Search:
    """Search by example. Keep one for as long as the pool is about the same: making it reads a sample."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        vectors = pool.take(sample_rows(len(pool), FITTED_ROWS, 0))
        bands = Bands.fit(vectors)
        sounds = Sounds.alone(bands.project(vectors - bands.centre))
        self._space = Space.fit(
            bands, sounds, emphasis.first_guess(bands, sounds, exclusive=False), exclusive=False
        )

    def nearest(self, vector: Floats, n: int) -> tuple[Rows, Floats]:
        """The `n` rows most like `vector`, best first, and their cosines to it."""
        direction = self._directions(vector[None]).T
        weights = self._space.pull_back(direction)
        stream = (
            (first, self.pool.dot(first, last, weights)) for first, last in blocks(0, len(self.pool), 262_144)
        )
        rows = highest_rows(stream, 2 * n + SCREENED)[:, 0]
        parts = [
            self._directions(self.pool.take(rows[a:b])) @ direction[:, 0]
            for a, b in blocks(0, len(rows), 512)
        ]
        cosines = np.concatenate(parts)
        best = highest(cosines, n)
        return rows[best], cosines[best]

    def _directions(self, vectors: Floats) -> Floats:
        bands = self._space.bands
        return unit(self._space.place(Sounds.alone(bands.project(vectors - bands.centre))))
