"""The windows most like an example, or rated highest by a scorer, in one linear pass over the pool."""

import numpy as np

from earmark.learning.candidates import highest, highest_rows, sample_rows
from earmark.learning.method import Scorer
from earmark.learning.pool import Floats, Pool, Rows, blocks
from earmark.learning.whitening import FITTED_ROWS, Whitening, unit

SCREENED = 2000  # rows that the pass hands on to be rated exactly
SCREENED_EACH = 20  # and this many more for each row wanted


class Search:
    """Keep one for as long as the pool is about the same: making it reads a sample."""

    def __init__(self, pool: Pool) -> None:
        self.pool, self.size = pool, len(pool)
        self._sample = sample_rows(self.size, FITTED_ROWS, 0)
        vectors = pool.take(self._sample)
        self._whitening = Whitening.fit(vectors, pool.parts)
        self._points = self._whitening.transform(vectors)

    def nearest(self, vector: Floats, n: int) -> tuple[Rows, Floats]:
        """The `n` rows most like `vector`, best first, and their cosines to it."""
        (direction,) = self._directions(vector[None])
        return self._best(direction, lambda vectors: self._directions(vectors) @ direction, n)

    def rated(self, scorer: Scorer, n: int) -> tuple[Rows, Floats]:
        """The `n` rows that `scorer` rates highest of those that its least-squares fit rates high."""
        ratings = self._rate(self._sample, scorer)
        variances = np.square(self._points).sum(axis=0) + 1e-9  # the coordinates are uncorrelated
        return self._best((ratings - ratings.mean()) @ self._points / variances, scorer, n)

    def _best(self, direction: Floats, scorer: Scorer, n: int) -> tuple[Rows, Floats]:
        weights = self._whitening.pull_back(direction[:, None])
        stream = (
            (first, self.pool.dot(first, last, weights)) for first, last in blocks(0, len(self.pool), 262_144)
        )
        rows = highest_rows(stream, SCREENED + SCREENED_EACH * n)[:, 0]
        ratings = self._rate(rows, scorer)
        best = highest(ratings, n)
        return rows[best], ratings[best]

    def _rate(self, rows: Rows, scorer: Scorer) -> Floats:
        return np.concatenate([scorer(self.pool.take(rows[a:b])) for a, b in blocks(0, len(rows), 256)])

    def _directions(self, vectors: Floats) -> Floats:
        return unit(self._whitening.transform(vectors))
