"""Classes that are each present or absent, however rare: ridge regression against the pool's mean."""

import numpy as np

from earmark.learning.default.calibration import best_thresholds, logistic_curves, sigmoid, slip_chance
from earmark.learning.default.chart import Points
from earmark.learning.default.lesson import Fit, Lesson
from earmark.learning.default.ridge import Ridge
from earmark.learning.evidence import UNKNOWN, YES
from earmark.learning.pool import Flags, Floats, Rows

PENALTY = 2.0
HINT_ANSWERS = 2.0  # a hint counts as this many positives
POOL_WEIGHT = 0.6  # of the likely positives in the pool, against the answers
UNSEEN_LOGIT = -6.0
RELABEL=1.0
PRIOR=1.0
POW=2


class Overlapping:
    """Unlabelled windows score their class's prevalence on average, so the pool acts as the negatives."""

    def __init__(self, sample: Points) -> None:
        self._sample = sample
        self._empty = Ridge.start(PENALTY * np.eye(sample.direction.shape[1]))
        self._ridges: dict[bytes, Ridge] = {}

    def fit(self, lesson: Lesson) -> Fit:
        labels = lesson.labels
        n_classes = labels.shape[1]
        fit = Fit(
            np.zeros_like(lesson.hints),
            np.full(n_classes, UNSEEN_LOGIT, np.float32),
            np.full(n_classes, 0.5, np.float32),
            np.zeros(len(labels), np.float32),
        )
        ridges = {}
        seen = (labels == YES).any(axis=0) | lesson.hints.any(axis=0)
        for rows, classes in _groups(labels != UNKNOWN, np.flatnonzero(seen)):
            answered = lesson.answered.at(rows)
            key = b"" if isinstance(rows, slice) else classes.tobytes()
            ridges[key] = self._ridges.get(key, self._empty).on(answered.direction)
            part = Lesson(answered, labels[rows][:, classes], lesson.hints[:, classes], lesson.hint_sketches)
            found = self._fit_group(ridges[key], part)
            fit.weights[:, classes], fit.intercepts[classes], fit.thresholds[classes] = found[:3]
            fit.doubts[rows] = np.maximum(fit.doubts[rows], found.doubts)
        self._ridges = ridges
        return fit

    def _fit_group(self, ridge: Ridge, lesson: Lesson) -> Fit:
        answered, positive, known = lesson.answered, lesson.labels == YES, lesson.labels != UNKNOWN
        positives = positive.sum(axis=0, dtype=np.float32)
        sample = self._sample.at(slice(0, max(2048, 65_536 // len(positives))))
        length = answered.length[:, None]

        def regress(targets: Floats) -> tuple[Floats, Floats, Floats]:
            weights = ridge.solve(answered.direction.T @ targets + HINT_ANSWERS * lesson.hints)
            fitted = answered.direction @ weights
            left_out = ridge.left_out(fitted, targets)
            # With few positives, leaving one out leaves little of the class, and the test is too harsh.
            return weights, left_out, (left_out + (fitted - left_out) * positive / np.maximum(positives, 1))

        def calibrate(weights: Floats, judged: Floats) -> tuple[Floats, Floats, Floats]:
            scores = sample.scores(weights)
            spread = np.sqrt(np.square(scores).mean(axis=0)) + 1e-6
            slopes, intercepts = logistic_curves(judged * length / spread, positive, known)
            return slopes / spread, intercepts, sigmoid(scores * (slopes / spread) + intercepts)

        targets = positive.astype(np.float32)
        weights, left_out, judged = regress(targets)
        slopes, intercepts, chances = calibrate(weights, judged)

        believed = sigmoid(judged * length * slopes + intercepts)
        doubts = slip_chance(np.where(positive, believed, 1 - believed)) * known
        targets = np.where(known, targets + RELABEL * doubts * (1 - 2 * targets), left_out)
        weights, _, judged = regress(targets - PRIOR * chances.mean(axis=0))

        likely = chances**POW
        centroids = sample.direction.T @ (likely - likely.mean(axis=0))
        support = likely.sum(axis=0)
        gain = POOL_WEIGHT * support / (support + 2) * np.linalg.norm(weights, axis=0)
        pull = centroids * (gain / (np.linalg.norm(centroids, axis=0) + 1e-9))
        weights += pull
        slopes, intercepts, chances = calibrate(weights, judged + answered.direction @ pull)
        return Fit(weights * slopes, intercepts, best_thresholds(chances), doubts.max(axis=1))


def _groups(known: Flags, classes: Rows) -> list[tuple[Rows | slice, Rows]]:
    """Classes that can share a ridge, with its rows. A few unknown labels are filled in instead."""
    nearly_whole = (~known[:, classes]).sum(axis=0) <= 0.1 * len(known)
    groups: list[tuple[Rows | slice, Rows]] = [(slice(None), classes[nearly_whole])] if nearly_whole.any() else []
    patterns: dict[bytes, list[int]] = {}
    for index in classes[~nearly_whole]:
        patterns.setdefault(known[:, index].tobytes(), []).append(index)
    return groups + [(np.flatnonzero(known[:, each[0]]), np.array(each)) for each in patterns.values()]
