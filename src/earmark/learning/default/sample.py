"""The work on a pool that needs no answers, shared by every engine on that pool."""

from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from earmark.learning.candidates import highest
from earmark.learning.default.parts import FITTED_ROWS, PartPCA, second_moments
from earmark.learning.default.points import Points, Projector
from earmark.learning.default.space import FeatureSpace, lengths
from earmark.learning.default.weighting import prior_part_weights
from earmark.learning.method import Scorer, Task
from earmark.learning.pool import Floats, Pool, Rows, blocks

HINTED_SHARE = 0.003  # of the sample: the windows that a hint rates highest, which stand for it
KEPT_PROJECTIONS = 3
LONGEST = 0.75  # the quantile of lengths from which windows count alike

_Key: TypeAlias = tuple[bytes, int, bool]


class Projection(NamedTuple):
    """A sample's points under one weighting of the parts, and the projector that gave them."""

    projector: Projector
    points: Points


class PoolSample:
    """Rows drawn evenly from a pool, shuffled so that any leading part of them is a sample too.

    It holds no reference to the pool, so that the two are freed together.
    """

    def __init__(self, pool: Pool, rows: Rows, task: Task) -> None:
        self.rows = np.random.default_rng(task.seed).permutation(rows)
        self.exclusive = task.exclusive
        self.pca = PartPCA.fit(pool.take(self.rows[:FITTED_ROWS]), pool.parts)
        self._components = self.pca.read(pool, self.rows)
        self._covariance = (second_moments if task.exclusive else _weighted_moments)(self._components)
        self.prior_weights = prior_part_weights(self.pca, exclusive=task.exclusive)
        self._projections: dict[bytes, Projection] = {}
        self._hinted: WeakKeyDictionary[Scorer, Rows] = WeakKeyDictionary()

    def projection(self, weights: Floats) -> Projection:
        """The sample under these weights for the parts. The latest few are kept."""
        kept = dict(self._projections)  # replaced whole, so threads need no lock
        found = kept.pop(weights.tobytes(), None)
        if found is None:
            space = FeatureSpace.fit(self.pca, self._covariance, weights, exclusive=self.exclusive)
            projector = Projector.fit(space, self._components, exclusive=self.exclusive)
            found = Projection(projector, projector(self._components))
        self._projections = dict([*kept.items(), (weights.tobytes(), found)][-KEPT_PROJECTIONS:])
        return found

    def hinted(self, pool: Pool, scorer: Scorer) -> Rows:
        """The positions in the sample that a hint rates highest."""
        if scorer not in self._hinted:
            ratings = [scorer(pool.take(self.rows[a:b])).ravel() for a, b in blocks(0, len(self.rows), 256)]
            self._hinted[scorer] = highest(np.concatenate(ratings), 1 + int(HINTED_SHARE * len(self.rows)))
        return self._hinted[scorer]


def _weighted_moments(components: Floats) -> Floats:
    """Second moments in which a window counts for its squared length, up to a cap.

    False alarms are mostly other prominent sounds, so whitening should shrink those too, and not only the
    ways in which backgrounds differ. The cap keeps rare sounds, which are what people seek, from shrinking.
    """
    length = lengths(components)
    factors = np.minimum(length, np.quantile(length, LONGEST))
    return second_moments(components * (factors / factors.mean())[:, None])


_latest: WeakKeyDictionary[Pool, tuple[_Key, PoolSample]] = WeakKeyDictionary()


def sample_of(pool: Pool, rows: Rows, task: Task) -> PoolSample:
    """The sample of these rows. Each pool's latest is kept for as long as the pool lives."""
    key = rows.tobytes(), task.seed, task.exclusive
    kept = _latest.get(pool.origin)
    if kept is None or kept[0] != key:
        kept = _latest[pool.origin] = key, PoolSample(pool, rows, task)
    return kept[1]
