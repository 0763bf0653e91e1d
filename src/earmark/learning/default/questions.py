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

FIRST_TOUR = 10  # questions before a model of exclusive classes has any say
FEW = 3  # positives
BROAD, NARROW = 1280, 128  # the shortlists for doubt that is spread over the pool, and for a class's edge
MANY_ANSWERS = 256
CLASSES_AT_ONCE = 16
STANDING_OUT = 16  # the highest power of a window's distance from the ordinary, in the tour for rare sounds
GOLDEN = 0.618  # steps of this size cover 0 to 1 evenly, whichever turns go to the tour
CONFIRMING = 8  # until it has this many positives, a class asks nearer its top than its edge
SCARCE = 0.004  # so does a class in a smaller share of windows than this: each one is worth finding


@dataclass(frozen=True)
class Questions:
    """The candidates under one fit."""

    candidates: Points
    sampled: Flags
    lesson: Lesson
    fit: Fit
    seed: int

    def pick(self, allowed: Flags, pending: Rows, focus: int | None) -> tuple[int, str]:
        """One allowed candidate. `pending` ones are with someone already, and count as heard."""
        turn, teacher = len(self.lesson.labels) + len(pending), self.fit.teacher
        doubt = self._edges(turn, focus) if teacher is None else self._margins(teacher, turn, focus)
        lone = 0.0
        if doubt is not None and (teacher is None or focus is not None):
            rows = highest(np.where(allowed, doubt, -1), NARROW)
            weights = doubt[rows] * allowed[rows]
            lone = 2 + self._misses() ** 2
        else:
            size = BROAD // (3 if turn >= MANY_ANSWERS else 2 if teacher is None else 1)
            weights = (self._tour(turn) if doubt is None else doubt) + 1e-12
            rows, weights = shortlist(weights * allowed, size, np.random.default_rng([self.seed, turn]))
        heard = np.concatenate([self.lesson.answered.sketch, self.candidates.sketch[pending]])
        best = herd(self.candidates.sketch[rows], weights, heard, allowed[rows], lone)
        return int(rows[best]), TOUR if doubt is None else UNSURE

    def _tour(self, turn: int) -> Floats:
        """Exclusive classes fill the pool, while rare sounds stand out from it.

        How far they must stand out varies by turn, or one varied sound, such as song, would take every turn.
        """
        weights = np.where(self.sampled, 1, 0.1).astype(np.float32)
        if self.fit.teacher is None:
            weights *= self.candidates.length.clip(max=2) ** (STANDING_OUT * (1 - turn * GOLDEN % 1))
        return weights

    def _margins(self, teacher: Floats, turn: int, focus: int | None) -> Floats | None:
        """The doubt between exclusive classes, or None to tour."""
        modelled = np.abs(teacher).sum(axis=0) > 0
        if modelled.sum() < 2:
            return None
        if focus is not None and modelled[focus] and not self._stuck(turn, focus):
            chances = softmax(self.candidates.scores(self.fit.weights) + self.fit.intercepts)[:, focus]
            return chances * (1 - chances)
        if focus is not None or len(self.lesson.labels) < FIRST_TOUR:
            return None
        scores = self.candidates.sketch @ teacher
        winners = np.arange(len(scores)), scores.argmax(axis=1)
        lead = scores[winners]
        scores[winners] = 0
        doubt: Floats = np.square(1 - (lead - scores.max(axis=1)).clip(0, 0.99))
        return doubt

    def _edges(self, turn: int, focus: int | None) -> Floats | None:
        """The doubt at the edges of overlapping classes, the rarer counting for more, or None to tour."""
        positives = (self.lesson.labels == YES).sum(axis=0, dtype=np.float32)
        wanted = np.arange(len(positives)) if focus is None else np.array([focus])
        classes = wanted[self.fit.weights[:, wanted].any(axis=0)]
        if not len(classes) or (len(classes) < len(wanted) and self._still_looking(turn)):
            return None
        if all(self._stuck(turn, index) for index in classes):
            return None
        classes = np.roll(classes, turn * CLASSES_AT_ONCE)[:CLASSES_AT_ONCE]
        chances = sigmoid(self.candidates.scores(self.fit.weights[:, classes]) + self.fit.intercepts[classes])
        rates = np.square(chances).T @ self.sampled.astype(np.float32) / np.count_nonzero(self.sampled)
        plenty = np.minimum(positives[classes] / CONFIRMING, np.square(rates / SCARCE))
        doubt = chances * (1 - chances) ** np.minimum(plenty, 1)
        shared: Floats = doubt @ (1 / (doubt.sum(axis=0) + 1e-9) / np.sqrt(positives[classes] + 1))
        return shared

    def _still_looking(self, turn: int) -> bool:
        """Classes not yet found get every other turn, then fewer: they may not be in the pool."""
        last_find = int((self.lesson.labels == YES).argmax(axis=0).max()) if len(self.lesson.labels) else 0
        return turn % min(10, 2 + (turn - last_find) // 40) == 0

    def _stuck(self, turn: int, index: int) -> bool:
        """A model of few examples may have locked onto their background, so it gives up turns to the tour."""
        labels = self.lesson.labels[:, index]
        missing = len(labels) > 3 and (labels[-3:] == NO).all() and (labels == YES).sum() < FEW
        return bool(missing and turn % (3 + turn // 20) == 0)

    def _misses(self) -> float:
        """Recent answers with no class, for each with one.

        When they are many, a crowd of like windows is no sign of a class, so each stands on its own score.
        """
        hits = (self.lesson.labels[-12:] == YES).any(axis=1)
        return float((~hits).sum() / (hits.sum() + 1))
