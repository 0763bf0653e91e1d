"""Labels of stretches longer than a window, which say only that a class is in some of its windows.

This is multiple-instance learning, and such a stretch is a bag. As in mi-SVM (Andrews et al. 2002), two
steps alternate: find each class's direction from the windows believed to hold it, and believe the windows
of each bag that score at least `SHARE_OF_BEST` of its best one. A bag is scored against the class's other
examples, never its own. If nothing stands out in a class's bags, all their windows are believed. So no one
has to say whether a label means "somewhere" or "throughout".
"""

from collections.abc import Sequence
from functools import partial
from math import ceil
from typing import NamedTuple

import numpy as np

from earmark.learning.default.points import Points
from earmark.learning.default.space import lengths, unit
from earmark.learning.evidence import UNKNOWN, YES, Labels, no_rows
from earmark.learning.pool import Flags, Floats, Rows

MOST_BAGS = 1024
MOST_ROWS = 16_384  # in all the bags
MOST_ROWS_IN_A_BAG = 4096
MOST_WITNESSES = 2048
SHARE_OF_BEST = 0.6
ROUNDS = 5
SAMPLED_ROWS = 1024
STEADY_VARIANCE = 2.0  # the most that a steady class's scores vary within bags, as a multiple of the pool's
STEADY_SKEWNESS = 1.3


class Bags(NamedTuple):
    """Bag `b` says that class `classes[b]` is in some of `rows[edges[b] : edges[b + 1]]`."""

    classes: Rows
    edges: Rows
    rows: Rows

    @classmethod
    def bounded(cls, bags: Sequence[tuple[int, Rows]]) -> "Bags":
        """As many of the bags as fit in memory. Classes take turns, shortest bags first: those say most."""
        turns: dict[int, int] = {}
        ranked = []
        for index, rows in sorted(bags, key=lambda bag: len(bag[1])):
            turns[index] = turns.get(index, 0) + 1
            ranked.append((turns[index], index, rows[:: ceil(len(rows) / MOST_ROWS_IN_A_BAG)]))
        ranked = sorted(ranked, key=lambda bag: bag[0])[:MOST_BAGS]
        edges = np.cumsum([0, *(len(rows) for *_, rows in ranked)])
        edges = edges[edges <= MOST_ROWS]
        kept = ranked[: len(edges) - 1]
        classes = np.array([index for _, index, _ in kept], np.int64)
        return cls(classes, edges, np.concatenate([no_rows(), *(rows for *_, rows in kept)]))

    @property
    def bag_of_row(self) -> Rows:
        """The bag that each of `rows` is in."""
        return np.repeat(np.arange(len(self.classes)), np.diff(self.edges))


def witnesses(bags: Bags, inside: Points, known_sums: Floats, sample: Points) -> Flags:
    """Which of the bags' rows hold their bag's class.

    `inside` has the points of `bags.rows`. `known_sums` is classes by coordinates: the sum of the directions
    of each class's positives outside the bags.
    """
    bag, starts = bags.bag_of_row, bags.edges[:-1]
    members = np.eye(len(known_sums), dtype=np.float32)[bags.classes]
    spans = [slice(start, stop) for start, stop in zip(starts, bags.edges[1:], strict=True)]
    belief = np.square(np.square(inside.length))  # at first, the windows that stand out from the pool
    for _ in range(ROUNDS):
        belief /= np.add.reduceat(belief, starts)[bag]
        means = np.stack([belief[span] @ inside.direction[span] for span in spans])
        others = (known_sums + members.T @ means)[bags.classes] - means
        alone = np.abs(others).max(axis=1) < 1e-6
        others[alone] = means[alone]
        scores = np.concatenate([inside.direction[span] @ others[at] for at, span in enumerate(spans)])
        scores *= inside.length
        best = np.maximum.reduceat(scores, starts)[bag]
        relative = 1 - (best - scores) / (np.abs(best) + 1e-9)
        belief = np.maximum(relative, 0) ** 4
    pool_scores = sample.at(slice(SAMPLED_ROWS)).scores(unit(known_sums + members.T @ means).T)
    throughout = _throughout(bags, scores / lengths(others)[bag], pool_scores.var(axis=0))
    held: Flags = (relative >= SHARE_OF_BEST) | throughout[bags.classes[bag]]
    return held


def _throughout(bags: Bags, scores: Floats, pool_variances: Floats) -> Flags:
    """The classes in whose bags nothing stands out, going by the scores' deviations from their bag's mean.

    A frequent sound raises the deviations' variance, and a brief one their skewness. The skewness of `n`
    numbers is at most `(n - 2) / sqrt(n - 1)`, so short bags are held to half of that.
    """
    bag, sizes = bags.bag_of_row, np.diff(bags.edges)
    deviations = scores - (np.bincount(bag, scores) / sizes)[bag]
    sum_by_class = partial(np.bincount, bags.classes[bag], minlength=len(pool_variances))
    counts = sum_by_class().clip(1)
    variances = sum_by_class(deviations**2) / counts + 1e-12
    skewness = sum_by_class(deviations**3) / counts / variances**1.5
    n = (sum_by_class(sizes[bag]) / counts).clip(2)
    usual_skewness = np.minimum(STEADY_SKEWNESS, (n - 2) / np.sqrt(n - 1) / 2)
    steady: Flags = (variances < STEADY_VARIANCE * pool_variances) & (skewness <= usual_skewness)
    return steady


def witness_labels(bags: Bags, held: Flags, n_classes: int) -> tuple[Rows, Labels]:
    """Positions in `bags.rows` of the windows to learn from, each window once, and their labels.

    `held` is what `witnesses` gave. Long bags are thinned, so that each has about the same say.
    """
    bag = bags.bag_of_row
    quota = max(1, MOST_WITNESSES // len(bags.classes))
    by_bag = np.split(np.flatnonzero(held), np.cumsum(np.bincount(bag[held]))[:-1])
    chosen = np.concatenate([positions[:: ceil(len(positions) / quota)] for positions in by_bag])
    _, first, window = np.unique(bags.rows[chosen], return_index=True, return_inverse=True)
    labels = np.full((len(first), n_classes), UNKNOWN, np.int8)
    labels[window, bags.classes[bag[chosen]]] = YES
    return chosen[first], labels
