"""What the published methods have in common.

Each sees a task as questions with one outcome apiece: "which class?" if the classes are exclusive, and
otherwise "absent (0) or present (1)?" for each class.
"""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import cache
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

from earmark.errors import UsageError
from earmark.learning.classifier import Classifier
from earmark.learning.evidence import UNKNOWN, YES
from earmark.learning.method import Candidates, LabelledVectors, Method, Query, Task
from earmark.learning.methods.options import RowCount
from earmark.learning.pool import Flags, Floats, Places, Rows

Model: TypeAlias = Callable[[Floats], Floats]  # vectors to the chance of each outcome of one question
Trainer: TypeAlias = Callable[[Floats, Rows, int], Model]  # from vectors, their outcomes, and how many exist

AT_RANDOM = "Picked at random"
UNSURE = "The model is unsure about this one"


def constant(heard: Rows, n_outcomes: int, exclusive: bool) -> Model:
    """Predict the one outcome that has been heard or, before any, that classes are level or absent."""
    shares = np.eye(n_outcomes, dtype=np.float32)[heard.max(initial=0)]
    if exclusive and heard.max(initial=UNKNOWN) == UNKNOWN:
        shares[:] = 1 / n_outcomes
    return lambda vectors: np.tile(shares, (len(vectors), 1))


class LazyClassifier(Classifier):
    """A model for each question, trained on first use, as some strategies never consult theirs."""

    def __init__(self, task: Task, train: Callable[[int], Model]) -> None:
        super().__init__(np.full(task.n_classes, 0.5, np.float32), exclusive=task.exclusive)
        self.model = cache(train)

    def predict_proba(self, vectors: Floats, places: Places | None = None) -> Floats:
        if not len(vectors) or not len(self.thresholds):
            return np.zeros((len(vectors), len(self.thresholds)), np.float32)
        if self.exclusive:
            return self.model(0)(vectors)
        return np.column_stack([self.model(index)(vectors)[:, 1] for index in range(len(self.thresholds))])


@dataclass(eq=False)
class Rival(Method):
    """A subclass's fields are its options. It gives `learn` and `choose`."""

    task: Task
    _: KW_ONLY
    max_rows: RowCount = 120_000

    serves_overlapping: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if self.task.n_classes > 1 and not (self.task.exclusive or self.serves_overlapping):
            raise UsageError(
                "It needs exactly one class in each clip, or a single class, and these classes may overlap. "
                "Make them exclusive, keep one, or use default, margin, maxherding, mal or random."
            )
        self.n_outcomes = max(self.task.n_classes, 1) if self.task.exclusive else 2
        self._history: list[tuple[int, bytes]] = []

    def look(self, candidates: Candidates) -> None:
        self.candidates = candidates

    def fit(self, answers: LabelledVectors) -> Classifier:
        self.answers = answers
        if self.task.exclusive or not self.task.n_classes:
            self.outcomes = np.full((1, len(answers.rows)), UNKNOWN)  # questions by answers
            answer, outcome = np.nonzero(answers.labels == YES)
            self.outcomes[0, answer] = outcome
        else:
            self.outcomes = answers.labels.T.astype(np.int64)
        return self.learn()

    @abstractmethod
    def learn(self) -> Classifier:
        """Learn from `self.answers` and `self.outcomes`."""

    def progress(self) -> tuple[int, bool]:
        """For a method that builds on its last round: how many answers are new, and whether any that it
        learned from has been changed or withdrawn, in which case it must start again and all are new."""
        before = self._history
        self._history = list(zip(self.answers.rows.tolist(), map(bytes, self.answers.labels), strict=True))
        if before and self._history[: len(before)] == before:
            return len(self._history) - len(before), False
        return len(self._history), True

    def rng(self, purpose: int = 0) -> np.random.Generator:
        """Random numbers that depend only on the seed and the round, so that asking twice changes nothing."""
        return np.random.default_rng([self.task.seed, len(self.answers.rows), purpose])

    def informed(self) -> bool:
        """Whether the answers hold two different outcomes, without which there is nothing to be unsure of."""
        return len(np.setdiff1d(self.outcomes[0], UNKNOWN)) > 1

    def snapshot(self, trainer: Trainer, vectors: Floats, outcomes: Rows) -> LazyClassifier:
        """One model for each row of `outcomes`."""
        size, exclusive = self.n_outcomes, self.task.exclusive

        def train(question: int) -> Model:
            known = outcomes[question] != UNKNOWN
            heard = outcomes[question, known]
            if len(np.unique(heard)) > 1:
                return trainer(vectors[known], heard, size)
            return constant(heard, size, exclusive)

        return LazyClassifier(self.task, train)

    def highest(self, scores: NDArray[Any], free: Flags, n: int) -> Rows:
        """The positions of the `n` free candidates that score highest, best first, ties broken at random."""
        positions = np.flatnonzero(free)
        scores = scores[positions]
        contenders = self.rng(1).permutation(np.flatnonzero(scores >= np.partition(scores, -n)[-n]))
        best: Rows = contenders[np.argsort(-scores[contenders], kind="stable")[:n]]
        return positions[best]

    def queries(self, positions: Rows, reason: str) -> list[Query]:
        return [Query(int(row), reason) for row in self.candidates.rows[positions]]

    def at_random(self, free: Flags, n: int) -> list[Query]:
        """An even draw from the pool, even where the candidates are not."""
        sampled = free & self.candidates.sampled
        positions = np.flatnonzero(sampled if sampled.sum() >= n else free)
        return self.queries(self.rng(1).choice(positions, n, replace=False), AT_RANDOM)

    def one_by_one(self, free: Flags, n: int, pick: Callable[[Flags, int], list[Query]]) -> list[Query]:
        """A batch from a rule that picks one candidate, given those still free and its place in the batch."""
        free, batch = free.copy(), list[Query]()
        for place in range(n):
            batch += pick(free, place)
            free[np.searchsorted(self.candidates.rows, batch[-1].row)] = False
        return batch
