"""One class a window: the answers label the pool, and a linear discriminant learns from all of it."""

import numpy as np

from earmark.learning.default.calibration import slip_chance, softmax
from earmark.learning.default.chart import Points
from earmark.learning.default.lesson import Fit, Lesson
from earmark.learning.default.ridge import Ridge
from earmark.learning.evidence import YES
from earmark.learning.pool import Floats

TEACHER_PENALTY = 0.1
STUDENT_PENALTY = 0.06
POOL_ROWS = 3072
POOL_ANSWERS = 450.0  # the pool's guessed labels weigh as much as this many answers, at most
GUESS_WEIGHT = 0.3
SHARPNESS = 25.0
HINT_ANSWERS = 1.0
UNSEEN_LOGIT = -30.0
RELABEL=1.0
ROUNDS=3
TP=0.02


class Exclusive:
    """A teacher fitted to the answers' sketches guesses the sample's labels, and a student refines them."""

    def __init__(self, sample: Points) -> None:
        self._sample = sample = sample.at(slice(0, POOL_ROWS))
        self._share = min(GUESS_WEIGHT, POOL_ANSWERS / len(sample.length))
        scatter = (sample.direction.T @ sample.direction).astype(np.float64)
        self._teacher = Ridge.start(TEACHER_PENALTY * np.eye(sample.sketch.shape[1]))
        self._student = Ridge.start(self._share * scatter + STUDENT_PENALTY * np.eye(len(scatter)))
        self.teacher_weights = np.empty((0, 0), np.float32)

    def fit(self, lesson: Lesson) -> Fit:
        named = (lesson.labels == YES).any(axis=1)
        answered = lesson.answered if named.all() else lesson.answered.at(np.flatnonzero(named))
        targets = (lesson.labels[named] == YES).astype(np.float32)
        counts = targets.sum(axis=0)
        absent = np.where((counts > 0) | lesson.hints.any(axis=0), 0, UNSEEN_LOGIT).astype(np.float32)
        teacher = self._teacher = self._teacher.on(answered.sketch)
        student = self._student = self._student.on(answered.direction)

        left_out = teacher.left_out(answered.sketch @ teacher.solve(answered.sketch.T @ targets), targets)
        fair = (targets @ counts) > 1  # a class's only example cannot be told from the others
        sharpness = _sharpness(left_out[fair] + absent, targets[fair], 8.0)
        believed = softmax(sharpness * left_out + absent)
        doubts = slip_chance((believed * targets).sum(axis=1), max(1, len(counts) - 1))
        targets += RELABEL * doubts[:, None] * (believed - targets)

        balance = np.maximum(counts, 1) ** -0.3
        balance /= (balance @ counts + 1) / (counts.sum() + 1)
        moments = answered.sketch.T @ targets * balance + HINT_ANSWERS * lesson.hint_sketches
        self.teacher_weights = teacher.solve(moments)
        sample = self._sample.at(slice(0, POOL_ROWS if len(targets) < 256 else POOL_ROWS // 2))
        share = self._share * len(self._sample.length) / len(sample.length)
        scores = taught = sample.sketch @ self.teacher_weights
        moments = answered.direction.T @ targets
        for _ in range(ROUNDS if len(targets) < 256 else 1):
            guesses = softmax(SHARPNESS * scores + absent)
            balance = (guesses.sum(axis=0) + 3) ** -0.5
            weights = student.solve(moments + share * (sample.direction.T @ guesses))
            weights *= balance / (balance @ guesses.mean(axis=0))
            scores = sample.direction @ weights

        honest = softmax(sharpness * taught[:512] + absent)
        weights *= _sharpness((scores * sample.length[:, None])[:512] + absent, honest, 8.0)
        all_doubts = np.zeros(len(named), np.float32)
        all_doubts[named] = doubts
        return Fit(weights, absent, np.full(len(counts), 0.5, np.float32), all_doubts)


def _sharpness(scores: Floats, targets: Floats, guess: float) -> float:
    """The factor on the scores whose softmax best fits the targets, near a guess when they are few."""
    scores, targets = scores[-512:], targets[-512:]
    sharpness = guess
    for _ in range(5):
        chances = softmax(sharpness * scores)
        means = (chances * scores).sum(axis=1, keepdims=True)
        curvature = float((chances * np.square(scores - means)).sum()) + TP
        slope = float(((targets - chances) * scores).sum()) + TP * (guess - sharpness)
        sharpness = float(np.clip(sharpness + slope / curvature, sharpness / 1.6, sharpness * 1.6))
    return sharpness
