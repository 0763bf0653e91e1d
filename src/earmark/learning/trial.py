"""One run of the labelling loop, with a simulated annotator in place of a person."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from earmark.learning.classifier import Classifier
from earmark.learning.engine import Engine
from earmark.learning.evidence import Evidence
from earmark.learning.pool import Flags, Rows


@dataclass(frozen=True)
class Annotator:
    """Looks up the truth, rows by classes, and gives a wrong answer at `error_rate`.

    A wrong answer names another class if they are exclusive, and otherwise flips one. Whether and how a
    row is mistaken depends only on the seed and the row, so every method meets the same errors.
    """

    truth: Flags
    exclusive: bool = False
    error_rate: float = 0.0
    seed: int = 0

    def answer(self, row: int) -> Flags:
        answer: Flags = self.truth[row].copy()
        rng = np.random.default_rng([self.seed, row, 1])
        if rng.random() >= self.error_rate:
            return answer
        if self.exclusive:
            return np.roll(answer, rng.integers(1, len(answer)))
        answer[rng.integers(len(answer))] ^= True
        return answer


def starting_rows(
    truth: Flags, each: int, rng: np.random.Generator, *, exclusive: bool, clear: Flags | None = None
) -> Rows:
    """`each` random `clear` examples of every class and, unless the classes are exclusive, of none."""
    kinds = truth if exclusive else np.column_stack([truth, ~truth.any(axis=1)])
    free = np.ones(len(truth), bool) if clear is None else clear.copy()
    chosen: list[int] = []
    for kind in kinds.T:
        chosen += rng.permutation(np.flatnonzero(kind & free))[:each].tolist()
        free[chosen] = False
    return np.array(chosen, np.int64)


def play(
    engine: Engine, annotator: Annotator, start: Evidence, at: Collection[int]
) -> Iterator[tuple[Evidence, Classifier]]:
    """Answer one question at a time, pausing at each number of labels in `at`. The starting ones count."""
    evidence = start
    outside = 0 if start.outside_labels is None else len(start.outside_labels)
    engine.teach(evidence)
    for stop in sorted(at):
        while outside + len(evidence.rows) < stop and (queries := engine.propose()):
            row = queries[0].row
            labels = np.vstack([evidence.labels, annotator.answer(row)], dtype=np.int8)
            evidence = replace(evidence, rows=np.append(evidence.rows, row), labels=labels)
            engine.teach(evidence)
        yield evidence, engine.classifier()
