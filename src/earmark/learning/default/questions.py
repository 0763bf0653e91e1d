"""Which window to ask about next."""

from dataclasses import dataclass

import numpy as np

from earmark.learning.candidates import highest
from earmark.learning.default.calibration import sigmoid, softmax
from earmark.learning.default.chart import Points
from earmark.learning.default.herding import herd, shortlist
from earmark.learning.default.lesson import Fit, Lesson
from earmark.learning.evidence import NO, YES
from earmark.learning.pool import Flags, Floats, Rows

TOUR = "Typical of sounds that you have not heard yet"
UNSURE = "The model has most to learn from clips like this"

FIRST_TOUR = 10  # exclusive classes: questions asked before the model has any say
FEW = 3
BROAD, NARROW = 1280, 128
UP=2
TOURPOW=1
MODE='turn'
MISS=2
SKEW=1
CLS=0.5
PRI=0

@dataclass(frozen=True)
class Questions:
    """The candidates under one fit. `teacher` is the exclusive model's weights on sketches."""

    candidates: Points
    sampled: Flags
    lesson: Lesson
    fit: Fit
    teacher: Floats | None
    seed: int

    def pick(self, allowed: Flags, pending: Rows, focus: int | None) -> tuple[int, str]:
        """One allowed candidate. `pending` ones are with someone already, and count as heard."""
        turn = len(self.lesson.labels) + len(pending)
        rng = np.random.default_rng([self.seed, turn])
        doubt = self._overlapping(turn, focus, rng) if self.teacher is None else self._exclusive(turn, focus)
        weights = self._tour() if doubt is None else doubt
        luck = 1 - rng.random(len(weights), np.float32)
        if doubt is None or (self.teacher is not None and focus is None):
            size = BROAD if len(self.lesson.labels) < 256 else BROAD // 3
            rows, weights = shortlist((weights + 1e-12) * allowed, luck, size)
        elif PRI:
            rows, weights = shortlist((weights + 1e-12) * allowed, luck, PRI)
        else:
            rows = highest(np.where(allowed, weights, -1), NARROW)
            weights = weights[rows] * allowed[rows]
        heard = np.concatenate([self.lesson.answered.sketch, self.candidates.sketch[pending]])
        best = herd(self.candidates.sketch[rows], weights, heard, allowed[rows])
        return int(rows[best]), TOUR if doubt is None else UNSURE

    def _tour(self) -> Floats:
        weights = np.where(self.sampled, 1, 0.1).astype(np.float32)
        return weights if self.teacher is not None else weights * self.candidates.length.clip(max=2) ** TOURPOW

    def _exclusive(self, turn: int, focus: int | None) -> Floats | None:
        assert self.teacher is not None
        if focus is not None and self.teacher[:, focus].any() and self.teacher.any(axis=0).sum() > 1:
            chances = softmax(self.candidates.scores(self.fit.weights) + self.fit.intercepts)[:, focus]
            return None if self._stuck(turn, focus) else chances * (1 - chances)
        if len(self.lesson.labels) < FIRST_TOUR or self.teacher.shape[1] < 2:
            return None
        scores = self.candidates.sketch @ self.teacher
        every, first = np.arange(len(scores)), scores.argmax(axis=1)
        lead = scores[every, first]
        scores[every, first] = 0
        doubt: Floats = (1 - (lead - scores.max(axis=1)).clip(0, 0.99)) ** UP
        return doubt

    def _overlapping(self, turn: int, focus: int | None, rng: np.random.Generator) -> Floats | None:
        positives = (self.lesson.labels == YES).sum(axis=0)
        wanted = np.arange(len(positives)) if focus is None else np.array([focus])
        modelled = wanted[self.fit.weights[:, wanted].any(axis=0)]
        if not len(modelled):
            return None
        if len(modelled) < len(wanted) and turn % MISS == 0:
            return None
        if MODE == 'sum':
            if len(modelled) == 1 and self._stuck(turn, modelled[0]):
                return None
            chances = sigmoid(self.candidates.scores(self.fit.weights[:, modelled]) + self.fit.intercepts[modelled])
            doubt = chances * (1 - chances) ** SKEW
            return doubt @ (1 / (doubt.sum(axis=0) + 1e-9) / (positives[modelled] + 1) ** CLS).astype(np.float32)
        shares = np.cumsum((positives[modelled] + 1.0) ** -CLS)
        index = modelled[np.searchsorted(shares, (turn * 0.6180339887) % 1 * shares[-1])]
        if self._stuck(turn, index) and len(modelled) == 1:
            return None
        chances = sigmoid(self.candidates.scores(self.fit.weights[:, [index]])[:, 0] + self.fit.intercepts[index])
        return chances * (1 - chances) ** SKEW

    def _stuck(self, turn: int, index: int) -> bool:
        """A model of few examples may have locked onto their background, so it gives up every other turn."""
        labels = self.lesson.labels[:, index]
        return bool(turn % 2 and (labels == YES).sum() < FEW and len(labels) > 3 and (labels[-3:] == NO).all())
