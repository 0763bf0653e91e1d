"""One class a window: the answers label the pool, and a linear discriminant learns from all of it."""

import numpy as np

from earmark.learning.default.calibration import sharpness, slip_chance, softmax
from earmark.learning.default.chart import Points
from earmark.learning.default.lesson import Fit, Lesson
from earmark.learning.default.ridge import Ridge
from earmark.learning.evidence import YES
from earmark.learning.pool import Floats

TEACHER_PENALTY, STUDENT_PENALTY = 0.1, 0.06
POOL_ROWS = 3072
GUESS_WEIGHT = 0.3  # of a guessed label, against an answer
ALL_GUESSES = 450.0  # the most that they weigh together
GUESS_SHARPNESS = 16.0
MANY_ANSWERS = 256  # past this the guesses matter less, and get less time
UNSEEN_LOGIT = -30.0
CALIBRATED_ROWS = 512


class Exclusive:
    """A teacher fitted to the answers' sketches guesses the sample's labels, and a student refines them."""

    def __init__(self, sample: Points) -> None:
        self._sample = sample = sample.at(slice(POOL_ROWS))
        self._guesses = min(GUESS_WEIGHT * len(sample.length), ALL_GUESSES)
        scatter = sample.direction.T @ sample.direction * (self._guesses / len(sample.length))
        self._teacher = Ridge.start(TEACHER_PENALTY * np.eye(sample.sketch.shape[1]))
        self._student = Ridge.start(scatter + STUDENT_PENALTY * np.eye(len(scatter)))

    def fit(self, lesson: Lesson) -> Fit:
        named = (lesson.labels == YES).any(axis=1)
        answered = lesson.answered if named.all() else lesson.answered.at(np.flatnonzero(named))
        targets = (lesson.labels[named] == YES).astype(np.float32)
        counts = targets.sum(axis=0)
        unseen = np.where((counts > 0) | lesson.hints.length.astype(bool), 0, UNSEEN_LOGIT).astype(np.float32)
        self._teacher = self._teacher.on(answered.sketch)
        self._student = self._student.on(answered.direction)

        moments = answered.sketch.T @ targets
        left_out = self._teacher.left_out(answered.sketch @ self._teacher.solve(moments), targets) + unseen
        fair = targets @ counts > 1  # nothing can vouch for a class's only example
        honest = sharpness(left_out[fair][-CALIBRATED_ROWS:], targets[fair][-CALIBRATED_ROWS:], trust=0.1)
        agreeing = (softmax(honest * left_out) * targets).sum(axis=1)
        doubts = np.zeros(len(named), np.float32)
        doubts[named] = slip_chance(agreeing, max(1, len(counts) - 1) ** 0.5) * fair

        balance = np.maximum(counts, 1) ** -0.3
        balance *= (counts.sum() + 1) / (balance @ counts + 1)
        teacher = self._teacher.solve(moments * balance + lesson.hints.sketch.T)
        weights = self._study(teacher, answered.direction.T @ targets, unseen, len(targets) < MANY_ANSWERS)

        # The student has seen its own guesses, so it takes its confidence from the teacher.
        some = self._sample.at(slice(CALIBRATED_ROWS))
        believed = softmax(honest * (some.sketch @ teacher) + unseen)
        weights *= sharpness(some.scores(weights) + unseen, believed, trust=0.02)
        return Fit(weights, unseen, np.full(len(counts), 0.5, np.float32), doubts, teacher)

    def _study(self, teacher: Floats, moments: Floats, unseen: Floats, thorough: bool) -> Floats:
        """Self-training, in which small classes are favoured so that large ones do not swallow them."""
        sample = self._sample if thorough else self._sample.at(slice(POOL_ROWS // 2))
        scores = sample.sketch @ teacher
        for rounds_left in reversed(range(3 if thorough else 1)):
            guesses = softmax(GUESS_SHARPNESS * scores + unseen)
            guessed = (guesses.T @ sample.direction).T * (self._guesses / len(guesses))
            balance = (guesses.sum(axis=0) + 3) ** -0.5
            weights: Floats = (
                self._student.solve(moments + guessed) * balance / (balance @ guesses.mean(axis=0))
            )
            if rounds_left:
                scores = sample.direction @ weights
        return weights
