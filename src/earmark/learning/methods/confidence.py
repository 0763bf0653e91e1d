"""Wang et al.'s random forest, and their strategies that go by its confidence."""

from dataclasses import dataclass
from functools import cache, partial
from typing import ClassVar

import numpy as np

from earmark.errors import UsageError
from earmark.learning.method import Candidates, Query
from earmark.learning.methods.forest import Forest
from earmark.learning.methods.options import Count, Share
from earmark.learning.methods.rival import UNSURE, Rival, Snapshot
from earmark.learning.methods.views import columns
from earmark.learning.metrics import best_threshold
from earmark.learning.pool import Flags, Floats, Rows


@dataclass(eq=False, kw_only=True)
class ForestRival(Rival):
    trees: Count = 100

    def grow(self, vectors: Floats, outcomes: Rows) -> Snapshot:
        trainer = partial(Forest, n_trees=self.trees, seed=int(self.rng().integers(2**31)))
        return self.snapshot(trainer, vectors, outcomes)

    def learn(self) -> Snapshot:
        return self.grow(self.answers.vectors, self.outcomes)


@dataclass(eq=False, kw_only=True)
class LeastConfidence(ForestRival):
    """Ask about the clip scored nearest the threshold or, of many classes, with the weakest favourite."""

    threshold: Share = 0.5

    serves_overlapping: ClassVar[bool] = False

    def look(self, candidates: Candidates) -> None:
        super().look(candidates)
        if self.n_outcomes == 2:
            self.columns = columns(candidates)

    def learn(self) -> Snapshot:
        return self.use(super().learn())

    def use(self, fitted: Snapshot) -> Snapshot:
        fitted.thresholds[:] = self.threshold
        self.chances = cache(partial(self.scan, fitted))
        return fitted

    def scan(self, fitted: Snapshot) -> Floats:
        """The chance of each outcome, for every candidate."""
        forest = fitted.model(0)
        if self.n_outcomes == 2 and isinstance(forest, Forest):
            second = forest.second_outcome(self.columns)
            return np.stack([1 - second, second]).T
        return forest(self.candidates.vectors)

    def choose(self, free: Flags, n: int, focus: int | None) -> list[Query]:
        if not self.informed():
            return self.at_random(free, n)
        chances = self.chances()
        confidence = abs(chances[:, 1] - self.threshold) if self.n_outcomes == 2 else chances.max(axis=1)
        return self.queries(self.highest(-confidence.round(6), free, n), UNSURE)


@dataclass(eq=False, kw_only=True)
class VariedThreshold(LeastConfidence):
    """Least confidence about the threshold that has the best F-measure on the validation labels."""

    needs_validation: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.task.validation is None:
            raise UsageError(
                "It tunes its threshold on validation labels, and there are none. Use lc, or give "
                "them: Learner(..., validation=(vectors, labels)). `earmark simulate` sets some aside itself."
            )
        if self.n_outcomes != 2:
            raise UsageError("It needs one class, or two exclusive ones, to have a threshold. Use lc.")
        self.validation = self.task.validation

    def use(self, fitted: Snapshot) -> Snapshot:
        vectors, labels = self.validation
        if self.informed():
            self.threshold = best_threshold([fitted.model(0)(vectors)[:, 1]], [labels[:, -1]])
        return super().use(fitted)


@dataclass(eq=False, kw_only=True)
class AlternatingConfidence(LeastConfidence):
    """Least confidence, but one query in `every` is a random clip scored above `confidence`, if any is."""

    every: Count = 10
    confidence: Share = 0.85

    def __post_init__(self) -> None:
        super().__post_init__()
        self.proposed: set[int] = set()

    def choose(self, free: Flags, n: int, focus: int | None) -> list[Query]:
        return self.one_by_one(free, n, self._next)

    def _next(self, free: Flags, place: int) -> list[Query]:
        earlier = self.candidates.positions(np.fromiter(self.proposed, np.int64))
        turn = 1 + np.count_nonzero((earlier < 0) | ~free[earlier])
        picked = self._confident(free) if turn % self.every == 0 and self.informed() else []
        picked = picked or super().choose(free, 1, None)
        self.proposed.add(picked[0].row)
        return picked

    def _confident(self, free: Flags) -> list[Query]:
        scores = self.chances().max(axis=1) if self.task.exclusive else self.chances()[:, 1]
        sure = np.flatnonzero(free & (scores > np.float32(self.confidence)))
        return self.queries(self.rng(1).permutation(sure)[:1], "A spot check of the model")
