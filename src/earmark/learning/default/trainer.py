"""From answers, bags and hints to a training set, in the feature space that the answers call for."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from earmark.learning.default.bags import Bags, witness_labels, witnesses
from earmark.learning.default.exclusive import ExclusiveModel
from earmark.learning.default.overlapping import OverlappingModel
from earmark.learning.default.points import PointCache, Points, joined
from earmark.learning.default.sample import PoolSample
from earmark.learning.default.training import TrainingSet
from earmark.learning.default.weighting import fit_part_weights, prior_part_weights
from earmark.learning.evidence import NO, YES, Labels, representative
from earmark.learning.method import LabelledVectors, Scorer
from earmark.learning.pool import Flags, Floats, Pool, Rows

FIRST_WEIGHING = 32  # the parts are weighed at this many examples, and each time that they double
WEIGHED_ON = 256  # the most examples that they are weighed on


class Witnesses(NamedTuple):
    """The windows that are believed to hold the classes of their bags, with the number of each one's bag."""

    rows: Rows
    points: Points
    labels: Labels
    bag: Rows


class WeightedSpace:
    """A sample under one weighting of the parts, with a model on it. It remembers the points that it made."""

    def __init__(self, pool: Pool, sample: PoolSample, weights: Floats) -> None:
        self.sample = sample
        self.weights = weights
        projector, self.sampled_points = sample.projection(weights)
        self.space = projector.space
        self.model: ExclusiveModel | OverlappingModel = (
            ExclusiveModel(self.sampled_points) if sample.exclusive else OverlappingModel(self.sampled_points)
        )
        self._pool = pool
        self._projector = projector
        self.candidate_points, self._answered_points, self._bag_points = (
            PointCache(lambda rows: projector(sample.pca.read(pool, rows))) for _ in range(3)
        )
        self._outside = np.empty((0, pool.width), np.float32), self.sampled_points.at(slice(0))

    def training_set(self, examples: LabelledVectors) -> TrainingSet:
        """The windows that the bags' classes are in, then the examples."""
        points = self._points_of(examples)
        hints = self._hints(examples.hints, examples.labels.shape[1])
        continues = self._continues(examples)
        if not examples.bags:
            return TrainingSet(points, examples.labels, hints, continues)
        found = self.resolve_bags(examples)
        return TrainingSet(
            joined(found.points, points),
            np.concatenate([found.labels, examples.labels]),
            hints,
            np.concatenate([np.diff(found.bag, prepend=-1) == 0, continues]),
        )

    def resolve_bags(self, examples: LabelledVectors) -> Witnesses:
        """The windows that hold their bags' classes."""
        bags = Bags.bounded(examples.bags)
        inside = self._bag_points(bags.rows)
        known_sums = (examples.labels == YES).T.astype(np.float32) @ self._points_of(examples).direction
        held = witnesses(bags, inside, known_sums, self.sampled_points)
        positions, labels = witness_labels(bags, held, examples.labels.shape[1])
        if self.sample.exclusive:
            labels[labels != YES] = NO
        return Witnesses(bags.rows[positions], inside.at(positions), labels, bags.bag_of_row[positions])

    def _continues(self, examples: LabelledVectors) -> Flags:
        """The positives that follow the example before them in its recording, and have its labels."""
        rows, labels = examples.rows, examples.labels
        continues = np.zeros(len(rows), bool)
        following = 1 + np.flatnonzero((np.diff(rows) == 1) & (rows[:-1] >= 0))
        if len(following) and (places := self._pool.places(rows[following])) is not None:
            alike = (labels[following] == labels[following - 1]).all(axis=1)
            positive = (labels[following] == YES).any(axis=1)
            continues[following] = alike & positive & (rows[following] > places.first_row)
        return continues

    def _points_of(self, examples: LabelledVectors) -> Points:
        vectors = examples.vectors[: np.count_nonzero(examples.rows < 0)]
        if not np.array_equal(vectors, self._outside[0]):
            self._outside = vectors, self._projector(self.sample.pca.transform(vectors))
        return joined(self._outside[1], self._answered_points(examples.rows[len(vectors) :]))

    def _hints(self, scorers: Mapping[int, Scorer], n_classes: int) -> Points:
        """For each class, the mean of the sampled windows that its hint rates highest, or zeros."""
        hints = Points._make(np.zeros((n_classes, *c.shape[1:]), np.float32) for c in self.sampled_points)
        for index, scorer in scorers.items():
            if index < n_classes:
                best = self.sampled_points.at(self.sample.hinted(self._pool, scorer))
                for means, column in zip(hints, best, strict=True):
                    means[index] = column.mean(axis=0)
        return hints


class PartWeigher:
    """Weighs the parts on the bags and a leading part of the examples, so that the weights seldom change."""

    def __init__(self, pool: Pool, sample: PoolSample) -> None:
        self._pool = pool
        self._sample = sample
        self._last: tuple[object, Floats] = None, sample.prior_weights

    def __call__(self, examples: LabelledVectors) -> Floats:
        doublings = (len(examples.rows) // FIRST_WEIGHING).bit_length()
        n = (FIRST_WEIGHING << doublings) // 2 if doublings else 0
        early = LabelledVectors(examples.vectors[:n], examples.labels[:n], examples.rows[:n], examples.bags)
        key = (
            early.rows.tobytes(),
            early.labels.tobytes(),
            early.vectors[early.rows < 0].tobytes(),
            [(index, rows[0], len(rows)) for index, rows in examples.bags],
        )
        last_key, weights = self._last
        if key != last_key:
            weights = self._weigh(early)
            self._last = key, weights
        return weights

    def _weigh(self, examples: LabelledVectors) -> Floats:
        pool, sample = self._pool, self._sample
        vectors, labels = examples.vectors, examples.labels
        if examples.bags:
            found = WeightedSpace(pool, sample, sample.prior_weights).resolve_bags(examples)
            vectors = np.concatenate([vectors, pool.take(found.rows)])
            labels = np.concatenate([labels, found.labels])
        if len(labels) < FIRST_WEIGHING:
            return prior_part_weights(sample.pca, exclusive=sample.exclusive, few_answers=True)
        kept = representative(labels, WEIGHED_ON)
        components = sample.pca.transform(vectors[kept])
        return fit_part_weights(sample.pca, sample.prior_weights, components, labels[kept])
