"""The strangest windows and recordings of a pool, with no labels, in one pass over it.

Three measures take turns to choose, as each misses what another finds:

- how much of a window's difference from its neighbours the usual differences cannot explain, which finds a
  brief new sound among many familiar ones;
- how much of the window itself the pool's principal components cannot explain, which finds a steady one;
- its plain distance from the mean, which finds a kind common enough to have a component of its own.

No choice resembles an earlier one while any other is left.
"""

from dataclasses import dataclass
from itertools import cycle

import numpy as np

from earmark.learning.candidates import highest, sample_rows
from earmark.learning.pool import ArrayPool, Floats, Pool, Rows, blocks

SAMPLED = 2048
BRIEF_COMPONENTS, STEADY_COMPONENTS = 192, 64
NEIGHBOURS = 32  # a recording is taken in pieces of so many windows, which show each other's background
CANDIDATES = 600  # for each measure, beyond those wanted
ALIKE = 0.6  # the cosine from which two windows count as one kind
BRIEF, STEADY, DISTANT = range(3)
TURNS = (BRIEF, STEADY, BRIEF, DISTANT, *[BRIEF] * 4)


def unusual_windows(pool: Pool, n: int) -> tuple[Rows, Floats]:
    """Up to `n` strange and varied rows, strangest first, and how many times stranger each is than usual."""
    sample = sample_rows(len(pool), SAMPLED, seed=0)
    steady = _Gaussian.fit(pool.take(sample), STEADY_COMPONENTS)
    brief = _Gaussian.fit(_differences(pool, sample, steady.mean), BRIEF_COMPONENTS)
    measures = np.empty((len(pool), 3), np.float32)
    for start, stop in blocks(0, len(pool), 1024):
        rows = np.arange(start, stop)
        measures[rows, BRIEF], _ = brief.squares(_differences(pool, rows, steady.mean))
        measures[rows, STEADY], measures[rows, DISTANT] = steady.squares(pool.take(rows))
    measures /= np.median(measures, axis=0) + 1e-6

    rows = np.unique([highest(column, CANDIDATES + n) for column in measures.T])
    differences = brief.standardise(_differences(pool, rows, steady.mean))
    merits = measures[rows]
    merits[:, BRIEF] *= _rarity(_unit(brief.whiten(differences)), _recordings(pool, rows))
    points = _unit(steady.standardise(pool.take(rows)))
    chosen = rows[_take_turns(merits, [_unit(differences), points, points], n)]
    scores = measures[chosen].max(axis=1)
    order = highest(scores, n)
    return chosen[order], scores[order]


def unusual_recordings(pool: Pool, first_rows: Rows, n: int) -> tuple[Rows, Floats]:
    """The same for whole recordings, which start at these rows. Gives positions in `first_rows`."""
    sums = np.zeros((len(first_rows), pool.width), np.float32)
    for start, stop in blocks(0, len(pool), 1024):
        rows = np.arange(start, stop)
        owners, starts = np.unique(np.searchsorted(first_rows, rows, "right") - 1, return_index=True)
        sums[owners] += np.add.reduceat(pool.take(rows), starts)
    sums /= np.diff(first_rows, append=len(pool)).astype(np.float32)[:, None]
    return unusual_windows(ArrayPool(sums), n)


@dataclass(frozen=True, eq=False)
class _Gaussian:
    """A few principal components, and one variance for the rest (probabilistic PCA)."""

    mean: Floats
    scale: Floats
    axes: Floats
    kept: Floats  # the share of a point's part along each axis that whitening leaves

    @classmethod
    def fit(cls, sample: Floats, components: int) -> "_Gaussian":
        from sklearn.utils.extmath import randomized_svd

        mean, spread = sample.mean(axis=0), sample.std(axis=0)
        scale = 1 / (spread + (0.05 * np.median(spread[spread > 0]) if spread.any() else 1))
        points = (sample - mean) * scale
        # A strange window that is in the sample must not get a component to itself.
        lengths = np.linalg.norm(points, axis=1, keepdims=True) + 1e-9
        points *= np.minimum(1, np.median(lengths) / lengths)
        count = max(1, min(components, len(sample) // 8, sample.shape[1] // 4))
        _, singular, axes = randomized_svd(points, count, n_iter=2, random_state=0)
        variances = np.square(singular) / len(sample)
        rest = max(np.square(points).mean() - variances.sum() / sample.shape[1], 1e-3)
        return cls(mean, scale, np.ascontiguousarray(axes.T), np.sqrt(rest / np.maximum(variances, rest)))

    def standardise(self, vectors: Floats) -> Floats:
        return (vectors - self.mean) * self.scale

    def whiten(self, points: Floats) -> Floats:
        removed: Floats = np.matmul(points @ self.axes * (1 - self.kept), self.axes.T)
        return points - removed

    def squares(self, vectors: Floats) -> tuple[Floats, Floats]:
        """Each vector's squared length when whitened, and when only standardised."""
        points = self.standardise(vectors)
        plain = np.einsum("ij,ij->i", points, points)
        return plain - np.square(points @ self.axes) @ (1 - np.square(self.kept)), plain


def _differences(pool: Pool, rows: Rows, mean: Floats) -> Floats:
    """Each of these ascending rows less the mean of the rest of its piece, in which `mean` counts once."""
    vectors, places = pool.take(rows), pool.places(rows)
    if places is None:
        return vectors - mean
    firsts, starts = np.unique(rows - (rows - places.first_row) % NEIGHBOURS, return_index=True)
    for first, start, stop in zip(firsts, starts, [*starts[1:], len(rows)], strict=True):
        piece = np.arange(first, min(first + NEIGHBOURS, places.stop_row[start]))
        own = vectors[start:stop]
        total = (own if len(own) == len(piece) else pool.take(piece)).sum(axis=0)
        own -= (total - own + mean) / len(piece)
    return vectors


def _rarity(directions: Floats, recordings: Rows) -> Floats:
    """How unlike each candidate is to the three most like it in other recordings, from 0 to 1."""
    rarity = np.ones(len(directions), np.float32)
    for start, stop in blocks(0, len(directions), 512):
        cosines = directions[start:stop] @ directions.T
        cosines[recordings[start:stop, None] == recordings] = 0
        rarity[start:stop] -= np.sort(cosines, axis=1)[:, -3:].mean(axis=1).clip(0, 1)
    return rarity


def _take_turns(merits: Floats, directions: list[Floats], n: int) -> Rows:
    """Let each measure in turn choose its best candidate that is unlike all those chosen.

    Likeness to a chosen one is the cosine between the `directions` of the measure that chose it.
    """
    likeness = np.zeros(len(merits), np.float32)
    chosen: list[int] = []
    for _, measure in zip(range(min(n, len(merits))), cycle(TURNS)):
        fresh = likeness < ALIKE
        best = np.where(fresh, merits[:, measure], -np.inf).argmax() if fresh.any() else likeness.argmin()
        chosen.append(int(best))
        likeness = np.maximum(likeness, directions[measure] @ directions[measure][best])
        likeness[best] = np.inf
    return np.array(chosen, np.int64)


def _recordings(pool: Pool, rows: Rows) -> Rows:
    places = pool.places(rows)
    return rows if places is None else places.recording


def _unit(points: Floats) -> Floats:
    directions: Floats = points / (np.linalg.norm(points, axis=1, keepdims=True) + 1e-9)
    return directions
