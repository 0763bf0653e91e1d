"""Classes that are each present or absent, however rare: ridge regression against the pool's mean."""

import numpy as np

from earmark.learning.default.calibration import best_thresholds, logistic_curves, sigmoid, slip_chance
from earmark.learning.default.chart import Points
from earmark.learning.default.lesson import Fit, Lesson
from earmark.learning.default.ridge import Ridge
from earmark.learning.evidence import UNKNOWN, YES
from earmark.learning.pool import Flags, Floats, Rows

PENALTY = 0.7
HINT_ANSWERS = 1.5  # a hint counts as this many positives
POOL_WEIGHT = 0.5  # of the pool's likely positives, against the answers
UNSEEN_LOGIT = -6.0
SAMPLED_SCORES = 65_536  # rows times classes, so that many classes take little longer than one


class Overlapping:
    """The pool's mean scores zero and its strong directions are whitened, so it acts as the negatives."""

    def __init__(self, sample: Points) -> None:
        self._sample = sample
        self._empty = Ridge.start(PENALTY * np.eye(sample.direction.shape[1]))
        self._ridges: dict[bytes, Ridge] = {}

    def fit(self, lesson: Lesson) -> Fit:
        labels, n_classes = lesson.labels, lesson.labels.shape[1]
        fit = Fit(
            np.zeros((self._sample.direction.shape[1], n_classes), np.float32),
            np.full(n_classes, UNSEEN_LOGIT, np.float32),
            np.full(n_classes, 0.5, np.float32),
            np.zeros(len(labels), np.float32),
        )
        ridges = {}
        seen = (labels == YES).any(axis=0) | lesson.hints.length.astype(bool)
        for rows, classes in _groups(labels != UNKNOWN, np.flatnonzero(seen)):
            part = Lesson(lesson.answered.at(rows), labels[rows][:, classes], lesson.hints.at(classes))
            key = b"" if isinstance(rows, slice) else classes.tobytes()
            ridges[key] = self._ridges.get(key, self._empty).on(part.answered.direction)
            found = _fit(ridges[key], part, self._sample.at(slice(max(1536, SAMPLED_SCORES // n_classes))))
            fit.weights[:, classes], fit.intercepts[classes], fit.thresholds[classes] = found[:3]
            fit.doubts[rows] = np.maximum(fit.doubts[rows], found.doubts)
        self._ridges = ridges
        return fit


def _fit(ridge: Ridge, lesson: Lesson, sample: Points) -> Fit:
    """Fit once to learn which answers to doubt and which windows are likely, then again with both."""
    answered, positive, known = lesson.answered, lesson.labels == YES, lesson.labels != UNKNOWN
    length = answered.length[:, None]
    # Leaving out one of few positives leaves little of the class, which is too harsh a test.
    leniency = positive * (0.5 / np.maximum(positive.sum(axis=0, dtype=np.float32), 1))

    def regress(targets: Floats) -> tuple[Floats, Floats]:
        weights = ridge.solve((targets.T @ answered.direction + HINT_ANSWERS * lesson.hints.direction).T)
        fitted = answered.direction @ weights
        left_out = ridge.left_out(fitted, targets)
        return weights, left_out + leniency * (fitted - left_out)

    def calibrate(weights: Floats, left_out: Floats) -> tuple[Floats, Floats, Floats]:
        scores = sample.scores(weights)
        spread = np.sqrt(np.square(scores).mean(axis=0)) + 1e-6
        slopes, intercepts = logistic_curves(left_out * length / spread, positive, known)
        return slopes / spread, intercepts, sigmoid(scores * (slopes / spread) + intercepts)

    targets = positive.astype(np.float32)
    weights, left_out = regress(targets)
    slopes, intercepts, chances = calibrate(weights, left_out)
    believed = sigmoid(left_out * length * slopes + intercepts)
    doubts = slip_chance(np.where(positive, believed, 1 - believed)) * known
    doubts[positive & (positive.sum(axis=0) < 3)] = 0  # too few others to contradict it

    targets = np.where(known, targets + doubts * (1 - 2 * targets), left_out)
    weights, left_out = regress(targets - chances.mean(axis=0))
    likely = np.square(chances)
    centroids = ((likely - likely.mean(axis=0)).T @ sample.direction).T
    support = likely.sum(axis=0)
    reach = POOL_WEIGHT * support / (support + 3) * np.linalg.norm(weights, axis=0)
    pull = centroids * (reach / (np.linalg.norm(centroids, axis=0) + 1e-9))
    slopes, intercepts, chances = calibrate(weights + pull, left_out + answered.direction @ pull)
    return Fit((weights + pull) * slopes, intercepts, best_thresholds(chances), doubts.max(axis=1))


def _groups(known: Flags, classes: Rows) -> list[tuple[Rows | slice, Rows]]:
    """Classes that can share a ridge, with its rows. Where few labels are unknown, they are filled in."""
    nearly_whole = (~known[:, classes]).sum(axis=0) <= 0.1 * len(known)
    patterns: dict[bytes, list[int]] = {}
    for index in classes[~nearly_whole]:
        patterns.setdefault(known[:, index].tobytes(), []).append(index)
    groups: list[tuple[Rows | slice, Rows]] = [(slice(None), classes[nearly_whole])]
    groups += [(np.flatnonzero(known[:, alike[0]]), np.array(alike)) for alike in patterns.values()]
    return [group for group in groups if len(group[1])]
