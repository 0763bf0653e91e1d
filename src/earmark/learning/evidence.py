"""All that people have said about a pool."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from earmark.learning.pool import Flags, Floats, Rows

Labels: TypeAlias = NDArray[np.int8]
YES, NO, UNKNOWN = 1, 0, -1


def no_rows() -> Rows:
    return np.empty(0, np.int64)


def representative(labels: Labels, n: int) -> Rows:
    """At most `n` of the answers, ascending: as many of each class, and of none, as can be."""
    order = np.random.default_rng(0).permutation(len(labels))
    present = labels[order] == YES
    kinds = np.column_stack([present, ~present.any(axis=1)])
    ranks = np.where(kinds, kinds.cumsum(axis=0, dtype=np.int32), len(labels)).min(axis=1)
    return np.sort(order[np.argsort(ranks, kind="stable")[:n]])


@dataclass(frozen=True)
class Evidence:
    """Answers in the order that they were given, each row once.

    `labels` is rows by classes, of YES, NO and UNKNOWN. A bag `(class, rows)` says that the class is
    somewhere in those rows. Outside examples are vectors that are not in the pool, with labels of their
    own. `unasked` has the shape of `labels`, and marks the classes that nobody has been asked about in each
    row, as when a class is added later. None means that there are no such.
    """

    rows: Rows
    labels: Labels
    bags: Sequence[tuple[int, Rows]] = ()
    outside_vectors: Floats | None = None
    outside_labels: Labels | None = None
    unasked: Flags | None = None

    @classmethod
    def empty(cls, n_classes: int) -> "Evidence":
        return cls(no_rows(), np.empty((0, n_classes), np.int8))

    def finished_rows(self, focus: int | None) -> Rows:
        """The answered rows with nothing left to ask about this class or, if it is None, about any class."""
        if self.unasked is None:
            return self.rows
        return self.rows[~(self.unasked.any(axis=1) if focus is None else self.unasked[:, focus])]
