"""One class a window, by self-training: the answers label the pool, and the model learns from all of it.

A ridge regression on the answers' sketches (the teacher) guesses the class of each sampled window. A ridge
regression on directions (the student) learns from the answers and those guesses, then guesses again.
"""

from typing import NamedTuple

import numpy as np

from earmark.learning.default.calibration import inverse_temperature, slip_chance, softmax
from earmark.learning.default.points import Points
from earmark.learning.default.ridge import PrimalRidge, Ridge, left_out, ridge_on
from earmark.learning.default.training import Fit, TrainingSet
from earmark.learning.evidence import YES
from earmark.learning.pool import Floats

TEACHER_PENALTY, STUDENT_PENALTY = 0.1, 0.06
POOL_ROWS = 3072
GUESS_WEIGHT, ALL_GUESSES = 0.3, 450.0  # in answers: what one guess weighs, and the most that all do
GUESS_INVERSE_TEMPERATURE = 16.0
ROUNDS = 3
MANY_ANSWERS = 256  # past this the guesses matter less, and get one round on half the rows
UNSEEN_LOGIT = -30.0
CALIBRATED_ROWS = 512
BALANCE = 0.3  # a class's examples count for its size to the minus this power


class _Teacher(NamedTuple):
    """Its logits are `factor * sketches @ weights + intercepts`. The rest is what it learned from."""

    weights: Floats
    factor: float
    intercepts: Floats
    points: Points
    targets: Floats
    doubts: Floats


class ExclusiveModel:
    """Fits classes with the help of a sample of the pool. It keeps its last ridges, to update them."""

    def __init__(self, sample: Points) -> None:
        self._sample = sample = sample.at(slice(POOL_ROWS))
        self._guesses_weight = min(GUESS_WEIGHT * len(sample.length), ALL_GUESSES)
        scatter = sample.direction.T @ sample.direction * (self._guesses_weight / len(sample.length))
        self._student = PrimalRidge.of(scatter + STUDENT_PENALTY * np.eye(len(scatter)), sample.direction[:0])
        self._teacher: Ridge | None = None

    def teacher_weights(self, training: TrainingSet) -> Floats:
        """The teacher's weights on sketches, which are all that the questions need."""
        return self._teach(training).weights

    def _teach(self, training: TrainingSet) -> _Teacher:
        """Fit the teacher. An answer gives way to what the others say of it, as far as it is doubted."""
        points, targets = _named(training)
        self._teacher = ridge_on(points.sketch, TEACHER_PENALTY, self._teacher)
        intercepts = np.where(training.seen, 0, UNSEEN_LOGIT).astype(np.float32)
        factor, believed, doubts = self._cross_validate(points, targets, intercepts)
        targets += doubts[:, None] * (believed - targets)
        counts = targets.sum(axis=0)
        balance = np.maximum(counts, 1) ** -BALANCE
        balance *= (counts.sum() + 1) / (balance @ counts + 1)
        weights = self._teacher.solve(points.sketch.T @ targets * balance + training.hints.sketch.T)
        return _Teacher(weights, factor, intercepts, points, targets, doubts)

    def fit(self, training: TrainingSet) -> Fit:
        """Fit to the examples that name a class."""
        teacher, factor, intercepts, points, targets, named_doubts = self._teach(training)
        doubts = np.zeros(len(training.labels), np.float32)
        doubts[(training.labels == YES).any(axis=1)] = named_doubts
        self._student = self._student.on(points.direction)
        weights = self._self_train(teacher, points, targets, intercepts)

        # The student has seen its own guesses, so it takes its confidence from the teacher.
        some = self._sample.at(slice(CALIBRATED_ROWS))
        believed = softmax(factor * (some.sketch @ teacher) + intercepts)
        weights *= inverse_temperature(some.scores(weights) + intercepts, believed, precision=0.02)
        return Fit(weights, intercepts, np.full(len(intercepts), 0.5, np.float32), doubts)

    def _cross_validate(
        self, points: Points, targets: Floats, intercepts: Floats
    ) -> tuple[float, Floats, Floats]:
        """By leave-one-out: the teacher's inverse temperature, and each example's probabilities and doubt."""
        assert self._teacher is not None
        fitted = points.sketch @ self._teacher.solve(points.sketch.T @ targets)
        held_out = left_out(fitted, targets, self._teacher.leverage[:, None]) + intercepts
        testable = targets @ targets.sum(axis=0) > 1  # nothing can vouch for a class's only example
        latest = np.flatnonzero(testable)[-CALIBRATED_ROWS:]
        factor = inverse_temperature(held_out[latest], targets[latest], precision=0.1)
        believed = softmax(factor * held_out)
        agreeing = (believed * targets).sum(axis=1)
        doubts = slip_chance(agreeing, max(1, targets.shape[1] - 1) ** 0.5)
        return factor, believed, doubts * (testable & (agreeing < 0.5))

    def _self_train(self, teacher: Floats, points: Points, targets: Floats, intercepts: Floats) -> Floats:
        """The student's weights. Small classes are favoured, so that large ones do not swallow them."""
        few_answers = len(targets) < MANY_ANSWERS
        sample = self._sample if few_answers else self._sample.at(slice(POOL_ROWS // 2))
        answered = points.direction.T @ targets
        scores = sample.sketch @ teacher
        for rounds_left in reversed(range(ROUNDS if few_answers else 1)):
            guesses = softmax(GUESS_INVERSE_TEMPERATURE * scores + intercepts)
            guessed = (guesses.T @ sample.direction).T * (self._guesses_weight / len(guesses))
            balance = (guesses.sum(axis=0) + 3) ** -0.5
            balance /= balance @ guesses.mean(axis=0)
            weights: Floats = self._student.solve(answered + guessed) * balance
            if rounds_left:
                scores = sample.direction @ weights
        return weights


def _named(training: TrainingSet) -> tuple[Points, Floats]:
    """The examples that name a class, and their targets of 1 for it and 0 for the others."""
    positive = training.labels == YES
    named = positive.any(axis=1)
    points = training.points if named.all() else training.points.at(np.flatnonzero(named))
    return points, positive[named].astype(np.float32)
