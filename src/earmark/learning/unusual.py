"""The strangest windows and recordings of a pool, with no labels, in one pass over it.

Three measures take turns to choose, as each misses what another finds:

- how large a window's whitened difference from its neighbours is, and how few windows elsewhere differ from
  theirs in the same direction, which finds a brief new sound among many familiar ones;
- how much of the window itself the pool's principal components cannot explain, which finds a steady one;
- its plain distance from the mean, which finds a kind common enough to have a component of its own.

No choice resembles an earlier one while any other is left.
"""

from dataclasses import dataclass
from itertools import cycle

import numpy as np

from earmark.learning.candidates import highest, sample_rows
from earmark.learning.default.parts import part_widths, second_moments
from earmark.learning.pool import ArrayPool, Flags, Floats, Pool, Rows, blocks
from earmark.learning.whitening import lengths, unit

SAMPLED, SAMPLED_DIFFERENCES = 2048, 9000
COMPONENTS = 64
FOLDS = 3
SHRINKAGE = 0.1  # of the mean variance, added to each variance before whitening
PIECE = 32  # a recording is taken in pieces of so many windows, which show each other's background
CANDIDATES = (3600, 300, 300)  # for each measure, beyond those wanted
RARE = 4000  # a kind is rare if it is in at most one window in so many
COMPARED = 8  # the nearest other candidates, beyond those that a rare kind may have
SIZE_POWER = 0.2  # how much a difference's squared length counts, beside its rarity
BRIEF, STEADY, DISTANT = range(3)
ALIKE = (0.2, 0.6, 0.6)  # for each measure, the cosine from which two windows count as one kind
TURNS = (BRIEF, STEADY, BRIEF, DISTANT, *[BRIEF] * 6)


def unusual_windows(pool: Pool, n: int) -> tuple[Rows, Floats]:
    """Up to `n` strange and varied rows, strangest first, and how many times stranger each is than usual."""
    steady = _Gaussian.fit(pool.take(sample_rows(len(pool), SAMPLED, seed=0)))
    brief = _HeldOutDifferences(pool, steady.mean)
    measures = np.empty((len(pool), 3), np.float32)
    for start, stop in blocks(0, len(pool), 1024):
        rows = np.arange(start, stop)
        measures[rows, BRIEF] = np.square(lengths(brief.at(rows)))
        measures[rows, STEADY], measures[rows, DISTANT] = steady.squares(pool.take(rows))
    measures /= np.median(measures, axis=0) + 1e-6

    strangest = [highest(column, count + n) for column, count in zip(measures.T, CANDIDATES, strict=True)]
    rows = np.unique(np.concatenate(strangest))
    differences = unit(brief.at(rows))
    rarity = _rarity(differences, _pieces(pool, rows), min(len(pool) // RARE, len(rows) // 20))
    merits = measures[rows]
    merits[:, BRIEF] = merits[:, BRIEF] ** SIZE_POWER * rarity
    points = unit(steady.standardise(pool.take(rows)))
    chosen = rows[_take_turns(merits, [differences, points, points], n)]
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
    return unusual_windows(ArrayPool(sums, parts=pool.parts), n)


@dataclass(frozen=True, eq=False)
class _Gaussian:
    """A few principal components, and one variance for the rest (probabilistic PCA)."""

    mean: Floats
    scale: Floats
    axes: Floats
    kept: Floats  # the share of a point's part along each axis that whitening leaves

    @classmethod
    def fit(cls, sample: Floats) -> "_Gaussian":
        from sklearn.utils.extmath import randomized_svd

        mean, scale = sample.mean(axis=0), _scale(sample)
        points = (sample - mean) * scale
        # A strange window that is in the sample must not get a component to itself.
        sizes = lengths(points)[:, None]
        points *= np.minimum(1, np.median(sizes) / sizes)
        count = max(1, min(COMPONENTS, len(sample) // 8, sample.shape[1] // 4))
        _, singular, axes = randomized_svd(points, count, n_iter=2, random_state=0)
        variances = np.square(singular) / len(sample)
        rest = max(np.square(points).mean() - variances.sum() / sample.shape[1], 1e-3)
        return cls(mean, scale, np.ascontiguousarray(axes.T), np.sqrt(rest / np.maximum(variances, rest)))

    def standardise(self, vectors: Floats) -> Floats:
        return (vectors - self.mean) * self.scale

    def squares(self, vectors: Floats) -> tuple[Floats, Floats]:
        """Each vector's squared length when whitened, and when only standardised."""
        points = self.standardise(vectors)
        plain = np.einsum("ij,ij->i", points, points)
        return plain - np.square(points @ self.axes) @ (1 - np.square(self.kept)), plain


class _HeldOutDifferences:
    """Each window's difference from its neighbours, whitened by the differences in other pieces of the pool.

    A new sound shows in directions that others seldom take, so it must have no share in its own whitening.
    """

    def __init__(self, pool: Pool, mean: Floats) -> None:
        self._pool, self._mean = pool, mean
        self._cuts = np.cumsum(part_widths(pool.width, pool.parts))[:-1]
        rows = sample_rows(len(pool), SAMPLED_DIFFERENCES, seed=0)
        differences = _differences(pool, rows, mean)
        self._scale = _scale(differences)
        differences *= self._scale
        sounds = highest(lengths(differences), max(1, len(rows) // 3))  # the rest are a background's noise
        parts, folds = np.hsplit(differences[sounds], self._cuts), self._folds(rows[sounds])
        self._bases = [[_whitening(part, folds == fold) for part in parts] for fold in range(FOLDS)]

    def at(self, rows: Rows) -> Floats:
        """Those of these ascending rows."""
        differences, folds = _differences(self._pool, rows, self._mean) * self._scale, self._folds(rows)
        for fold, bases in enumerate(self._bases):
            parts = np.hsplit(differences[folds == fold], self._cuts)
            differences[folds == fold] = np.hstack(list(map(np.matmul, parts, bases)))
        return differences

    def _folds(self, rows: Rows) -> Rows:
        """By a multiplicative hash of each row's piece, as pieces often start at regular intervals."""
        return (_pieces(self._pool, rows) * 2_654_435_761 >> 16) % FOLDS


def _whitening(points: Floats, held_out: Flags) -> Floats:
    """A matrix that whitens the points not held out. It is symmetric (ZCA), so folds share their axes."""
    fitted, width = unit(points[~held_out]), points.shape[1]
    if not len(fitted):
        fitted = np.zeros_like(points[:1])
    variances, axes = np.linalg.eigh(second_moments(fitted))
    # Few points leave most directions unseen, and those must not count as strange.
    shrinkage = max(SHRINKAGE, (width / len(fitted)) ** 2) / width
    basis = np.matmul(axes / np.sqrt(variances.clip(0) + shrinkage), axes.T)
    scaled: Floats = basis / np.median(lengths(points @ basis)).clip(1e-3)
    return scaled


def _scale(sample: Floats) -> Floats:
    """For each number, about one over its spread. A near-constant number is not blown up into noise."""
    spread = sample.std(axis=0)
    scale: Floats = 1 / (spread + (0.05 * np.median(spread[spread > 0]) if spread.any() else 1))
    return scale


def _differences(pool: Pool, rows: Rows, mean: Floats) -> Floats:
    """Each of these ascending rows less the mean of the rest of its piece, in which `mean` counts once."""
    vectors, places = pool.take(rows), pool.places(rows)
    if places is None:
        return vectors - mean
    firsts, starts = np.unique(_pieces(pool, rows), return_index=True)
    for first, start, stop in zip(firsts, starts, [*starts[1:], len(rows)], strict=True):
        piece = np.arange(first, min(first + PIECE, places.stop_row[start]))
        own = vectors[start:stop]
        total = (own if len(own) == len(piece) else pool.take(piece)).sum(axis=0)
        own -= (total - own + mean) / len(piece)
    return vectors


def _pieces(pool: Pool, rows: Rows) -> Rows:
    """The first row of the piece that each row is in."""
    places = pool.places(rows)
    return rows if places is None else rows - (rows - places.first_row) % PIECE


def _rarity(directions: Floats, pieces: Rows, kin: int) -> Floats:
    """How far each candidate is from the nearest in other pieces, after the first `kin`.

    As in the local outlier factor, that counts for less where those neighbours are far apart themselves.
    """
    own_distances, neighbours = [], []
    for start, stop in blocks(0, len(directions), 512):
        distances = 1 - np.matmul(directions[start:stop], directions.T).clip(0, 0.999)
        distances[pieces[start:stop, None] == pieces] = 1
        nearest = np.stack([highest(-row, kin + COMPARED)[kin:] for row in distances])
        own_distances.append(np.take_along_axis(distances, nearest, axis=1).mean(axis=1))
        neighbours.append(nearest)
    own = np.concatenate(own_distances)
    rarity: Floats = own / np.sqrt(own[np.concatenate(neighbours)].mean(axis=1))
    return rarity


def _take_turns(merits: Floats, directions: list[Floats], n: int) -> Rows:
    """Let each measure in turn choose its best candidate that is unlike all those chosen.

    Likeness to a chosen one is the cosine between the `directions` of the measure that chose it, over
    that measure's `ALIKE`.
    """
    likeness = np.zeros(len(merits), np.float32)
    chosen: list[int] = []
    for _, measure in zip(range(min(n, len(merits))), cycle(TURNS)):
        fresh = likeness < 1
        best = np.where(fresh, merits[:, measure], -np.inf).argmax() if fresh.any() else likeness.argmin()
        chosen.append(int(best))
        likeness = np.maximum(likeness, directions[measure] @ directions[measure][best] / ALIKE[measure])
        likeness[best] = np.inf
    return np.array(chosen, np.int64)
