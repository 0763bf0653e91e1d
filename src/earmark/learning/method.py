"""What the engine asks of a method: a classifier paired with a query strategy."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from earmark.learning.classifier import Classifier
from earmark.learning.evidence import Labels
from earmark.learning.pool import Flags, Floats, Pool, Rows

Scorer: TypeAlias = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Task:
    """What is to be learned. `validation` is vectors and their booleans, rows by classes."""

    n_classes: int
    exclusive: bool
    seed: int = 0
    validation: tuple[Floats, Flags] | None = None


class Query(NamedTuple):
    """A pool row to ask about, and why, in words for the user that do not give away the guess."""

    row: int
    reason: str


@dataclass(frozen=True)
class Candidates:
    """The rows, ascending, that a method may ask about: the whole pool, or a bounded part of it.

    `sampled` marks those drawn evenly from the pool, which alone say what the pool is like.
    """

    pool: Pool
    rows: Rows
    sampled: Flags

    @cached_property
    def vectors(self) -> Floats:
        return self.pool.take(self.rows)

    @cached_property
    def alive(self) -> Flags:
        """Those that hold more than silence or a flat line."""
        return ~self.pool.is_dead(self.rows)

    def positions(self, rows: Rows) -> Rows:
        """Where each pool row stands among the candidates, or -1."""
        found = np.searchsorted(self.rows, rows).clip(max=len(self.rows) - 1)
        return np.where(self.rows[found] == rows, found, -1)


@dataclass(frozen=True)
class LabelledVectors:
    """The evidence with its vectors: outside examples first (their row is -1), then answers in order.

    `labels` has YES, NO and UNKNOWN. There may be no answers, or none of a class, and classes may have
    been added or answers withdrawn since the last fit. A hint scores vectors for a class, unaided by
    answers.
    """

    vectors: Floats
    labels: Labels
    rows: Rows
    bags: Sequence[tuple[int, Rows]] = ()
    hints: Mapping[int, Scorer] = field(default_factory=dict)


class Method(ABC):
    """The engine calls `look` whenever the candidates change, then `fit` or `prepare`, and then `choose`.

    A method that cannot serve its task raises `UsageError` when it is made.
    """

    max_rows = 20_000  # a larger pool is given as at most this many candidates
    max_answers = sys.maxsize  # of more, it is given a representative part and the latest

    def __init__(self, task: Task) -> None:
        self.task = task

    @abstractmethod
    def look(self, candidates: Candidates) -> None:
        """Do the work that needs no answers, such as scaling and clustering. There is at least one row.

        It may run on a shallow copy in another thread, so it replaces attributes and mutates none.
        """

    @abstractmethod
    def fit(self, answers: LabelledVectors) -> Classifier:
        """Learn from all the answers so far."""

    def prepare(self, answers: LabelledVectors) -> Classifier | None:
        """Do as much of `fit` as `choose` needs. Gives the classifier, if that has been made on the way."""
        return self.fit(answers)

    @abstractmethod
    def choose(self, free: Flags, n: int, focus: int | None) -> list[Query]:
        """Pick `n` different candidates from those marked `free`, of which there are at least `n`.

        `focus` is the class that the user wants to work on, if any.
        """

    def doubts(self) -> Floats | None:
        """For each answer of the last fit, the chance that it is wrong: 0 if there is no sign of that."""
        return None
