"""Classes that are each present or absent, however rare.

Each class is a ridge regression of its labels on the examples' directions. The pool's mean scores zero and
its strong directions are whitened, so the pool itself serves as the negatives, and one positive is enough.
A first fit shows how common the class is and which answers to doubt, and a second allows for both.
"""

from typing import NamedTuple

import numpy as np

from earmark.learning.default.calibration import (
    best_thresholds,
    platt_scaling,
    sigmoid,
    slip_chance,
    usual_slope,
)
from earmark.learning.default.points import Points
from earmark.learning.default.ridge import Folds, Ridge, ridge_on
from earmark.learning.default.training import Fit, TrainingSet
from earmark.learning.default.unlabelled import lowest_boundaries, presume_absent
from earmark.learning.evidence import NO, UNKNOWN, YES
from earmark.learning.pool import Flags, Floats, Rows

PENALTY = 2.0
FULL_PENALTY_EXAMPLES = 50  # fewer get a lighter penalty, so that one negative turns the next question away
HINT_ANSWERS = 1.5  # a hint counts as this many positives
LENIENCY = 0.5  # leaving out one of few positives is too harsh a test, so this many are put back
RELABELLING = 1.0  # how far a doubted answer's target moves toward the other answer, as a share of the doubt
FEW_EXAMPLES = 3  # too few to contradict a positive, or to show where a class ends
MOSTLY_KNOWN = 0.9
UNSEEN_LOGIT = -6.0
SAMPLED_ROWS = 4096


class _Group(NamedTuple):
    """Classes that are known for the same examples, and so share a ridge."""

    ridge: Ridge
    folds: Folds
    rows: Rows | slice
    columns: Rows


class _Curves(NamedTuple):
    """A logistic curve for each class, and the probabilities that they give a sample of the pool."""

    slopes: Floats
    intercepts: Floats
    chances: Floats


class OverlappingModel:
    """Fits classes against a sample of the pool. It keeps its last ridges, to update them cheaply."""

    def __init__(self, sample: Points) -> None:
        self._sample = sample.at(slice(SAMPLED_ROWS))
        self._ridges: dict[int | None, Ridge] = {}

    def fit(self, training: TrainingSet) -> Fit:
        """Fit every class."""
        seen, n_classes = np.flatnonzero(training.seen), training.labels.shape[1]
        fit = Fit(
            np.zeros((self._sample.direction.shape[1], n_classes), np.float32),
            np.full(n_classes, UNSEEN_LOGIT, np.float32),
            np.full(n_classes, 0.5, np.float32),
            np.zeros(len(training.labels), np.float32),
        )
        if len(seen):
            found = self.fit_some(training, seen)
            fit.weights[:, seen], fit.intercepts[seen], fit.thresholds[seen], fit.doubts[:] = found
        return fit

    def fit_some(self, training: TrainingSet, classes: Rows) -> Fit:
        """Fit these classes alone, which have been seen. Each comes out as it does from `fit`."""
        labels = presume_absent(training.points, training.labels, classes)
        examples = training._replace(labels=labels, hints=training.hints.at(classes))
        positive, known = labels == YES, labels != UNKNOWN
        groups = self._groups(training, known, classes)
        targets = positive.astype(np.float32)
        weights, held_out = _regress(groups, examples, targets)
        answered_no = training.labels[:, classes] == NO
        first = self._calibrate(examples, answered_no, weights, held_out)

        believed = sigmoid(held_out * examples.points.length[:, None] * first.slopes + first.intercepts)
        agreeing = np.where(positive, believed, 1 - believed)
        testable = known & ~(positive & (positive.sum(axis=0) < FEW_EXAMPLES))
        doubts = slip_chance(agreeing) * testable
        targets = np.where(known, targets + RELABELLING * doubts * (1 - 2 * targets), held_out)
        weights, held_out = _regress(groups, examples, targets - first.chances.mean(axis=0))
        final = self._calibrate(examples, answered_no, weights, held_out)

        contradicted = (agreeing < 0.5) & (positive | answered_no)
        thresholds = best_thresholds(final.chances)
        return Fit(weights * final.slopes, final.intercepts, thresholds, (doubts * contradicted).max(axis=1))

    def variances(self, directions: Floats) -> Floats:
        """The posterior variance of each direction's score under the last fit, up to a constant factor."""
        ridges = self._ridges.values()
        unscaled = [np.einsum("ij,ji->i", directions, ridge.solve(directions.T)) for ridge in ridges]
        return np.asarray(np.mean(unscaled, axis=0), np.float32)

    def _groups(self, training: TrainingSet, known: Flags, classes: Rows) -> list[_Group]:
        """Classes with few unknown labels share the ridge of all the examples, and have those filled in."""
        mostly_known = known.sum(axis=0) >= MOSTLY_KNOWN * len(known)
        patterns: dict[bytes | None, list[int]] = {}
        for column, shared in enumerate(mostly_known):
            patterns.setdefault(None if shared else known[:, column].tobytes(), []).append(column)
        groups, ridges = [], {}
        for pattern, columns in patterns.items():
            rows = slice(None) if pattern is None else np.flatnonzero(known[:, columns[0]])
            key = None if pattern is None else int(classes[columns[0]])
            directions = training.points.direction[rows]
            penalty = PENALTY * min(1, (len(directions) + 1) / FULL_PENALTY_EXAMPLES) ** 0.5
            ridges[key] = ridge_on(directions, penalty, self._ridges.get(key))
            folds = Folds.of(ridges[key], np.cumsum(~training.continues, dtype=np.int64)[rows])
            groups.append(_Group(ridges[key], folds, rows, np.array(columns)))
        self._ridges = ridges
        return groups

    def _calibrate(
        self, examples: TrainingSet, answered_no: Flags, weights: Floats, held_out: Floats
    ) -> _Curves:
        """Fit curves to the examples. Where no answer shows how low a class reaches, the pool does."""
        positive, known = examples.labels == YES, examples.labels != UNKNOWN
        pool_scores = self._sample.scores(weights)
        spreads = np.sqrt(np.square(pool_scores).mean(axis=0)) + 1e-6
        pool_scores /= spreads
        scores = held_out * examples.points.length[:, None] / spreads
        slopes, intercepts = platt_scaling(scores, positive, known)

        unchecked = (answered_no.sum(axis=0) < positive.sum(axis=0)) & (positive.sum(axis=0) > 1)
        if unchecked.any():
            lowest = lowest_boundaries(scores, positive, pool_scores)
            unchecked &= (answered_no & (scores > lowest - 1)).sum(axis=0) < FEW_EXAMPLES
            flooding = unchecked & (-intercepts / slopes < lowest)
            slopes = np.where(flooding, np.maximum(slopes, usual_slope(lowest)), slopes)
            intercepts = np.where(flooding, -slopes * lowest, intercepts)
        return _Curves(slopes / spreads, intercepts, sigmoid(pool_scores * slopes + intercepts))


def _regress(groups: list[_Group], examples: TrainingSet, targets: Floats) -> tuple[Floats, Floats]:
    """The weights that fit the targets, and the leave-one-out score of each example's direction."""
    directions, positive = examples.points.direction, examples.labels == YES
    weights = HINT_ANSWERS * examples.hints.direction.T
    for ridge, _, rows, columns in groups:
        weights[:, columns] = ridge.solve(weights[:, columns] + ridge.points.T @ targets[:, columns][rows])
    fitted = directions @ weights
    held_out = fitted.copy()
    for _, folds, rows, columns in groups:
        cells = np.ix_(np.arange(len(targets))[rows], columns)
        held_out[cells] = folds.left_out(fitted[cells], targets[cells])
    stretches = positive[~examples.continues].sum(axis=0, dtype=np.float32)
    put_back = positive * (LENIENCY / np.maximum(stretches, 1))
    return weights, held_out + put_back * (fitted - held_out)
