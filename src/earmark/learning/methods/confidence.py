"""Wang et al.'s random forest, and their strategies that go by its confidence."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from earmark.errors import UsageError
from earmark.learning.method import Candidates, Query
from earmark.learning.methods.forest import Forest
from earmark.learning.methods.options import Count, Share
from earmark.learning.methods.rival import UNSURE, LazyClassifier, Rival
from earmark.learning.methods.views import shuffled_columns
from earmark.learning.metrics import best_threshold
from earmark.learning.pool import Flags, Floats, Rows

SAMPLE = 4096


@dataclass(eq=False, kw_only=True)
class ForestRival(Rival):
    trees: Count = 100

    def grow(self, vectors: Floats, outcomes: Rows) -> LazyClassifier:
        trainer = partial(Forest, n_trees=self.trees, seed=int(self.rng().integers(2**31)))
        return self.snapshot(trainer, vectors, outcomes)

    def learn(self) -> LazyClassifier:
        return self.grow(self.answers.vectors, self.outcomes)


@dataclass(eq=False, kw_only=True)
class LeastConfidence(ForestRival):
    """Ask about the clip scored nearest the threshold or, of many classes, with the weakest favourite."""

    threshold: Share = 0.5

    serves_overlapping: ClassVar[bool] = False

    def look(self, candidates: Candidates) -> None:
        super().look(candidates)
        if self.n_outcomes == 2:
            self.order, self.columns = shuffled_columns(candidates)

    def learn(self) -> LazyClassifier:
        return self.use(super().learn())

    def use(self, fitted: LazyClassifier) -> LazyClassifier:
        fitted.thresholds[:] = self.threshold
        self.fitted = fitted
        return fitted

    def scans(self) -> Iterator[tuple[Rows, Floats]]:
        """Candidates' positions, with the chance of each outcome: a random sample of them, then all.

        Where the sample holds enough clips that none could beat, such as those exactly at the threshold, a
        draw from them is a draw from all such clips, and the whole pool need not be scored.
        """
        forest, size = self.fitted.model(0), len(self.candidates.rows)
        if self.n_outcomes != 2 or not isinstance(forest, Forest):
            yield np.arange(size), forest(self.candidates.vectors)
            return
        start = SAMPLE * int(self.rng(3).integers(max(1, size // SAMPLE)))
        sample = slice(start, start + SAMPLE if start + 2 * SAMPLE <= size else size)
        for part in [sample] * (size >= 4 * SAMPLE) + [slice(size)]:
            second = forest.second_outcome(self.columns[:, part])
            yield self.order[part], np.stack([1 - second, second]).T

    def choose(self, free: Flags, n: int, focus: int | None) -> list[Query]:
        if not self.informed():
            return self.at_random(free, n)
        for positions, chances in self.scans():
            confidence = abs(chances[:, 1] - self.threshold) if self.n_outcomes == 2 else chances.max(axis=1)
            confidence = confidence.round(6)
            if np.count_nonzero(free[positions] & (confidence == 0)) >= n:
                break
        return self.queries(positions[self.highest(-confidence, free[positions], n)], UNSURE)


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

    def use(self, fitted: LazyClassifier) -> LazyClassifier:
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
        for positions, chances in self.scans():
            scores = chances.max(axis=1) if self.task.exclusive else chances[:, 1]
            if len(sure := positions[free[positions] & (scores > np.float32(self.confidence))]):
                return self.queries(self.rng(1).choice(sure, 1), "A spot check of the model")
        return []
