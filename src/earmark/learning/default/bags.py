"""Labels that say only that a class is somewhere in a run of windows."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from earmark.learning.default.calibration import softmax
from earmark.learning.default.chart import Points
from earmark.learning.default.space import lengths, unit
from earmark.learning.evidence import NO, UNKNOWN, YES, Labels
from earmark.learning.pool import Rows

MOST_BAGS = 1024
MOST_ROWS = 16_384


def bounded(bags: Sequence[tuple[int, Rows]]) -> list[tuple[int, Rows]]:
    """As many bags as fit in memory: the shortest of each class first, since those say most."""
    turns: dict[int, int] = {}
    ranked = []
    for index, rows in sorted(bags, key=lambda bag: len(bag[1])):
        turns[index] = turns.get(index, 0) + 1
        ranked.append((turns[index], index, rows[:: -(-len(rows) // (MOST_ROWS // 4))]))
    ranked = sorted(ranked, key=lambda bag: bag[0])[:MOST_BAGS]
    fitting = np.cumsum([len(rows) for *_, rows in ranked]) <= MOST_ROWS
    return [(index, rows) for (_, index, rows), fits in zip(ranked, fitting, strict=True) if fits]


def witnesses(
    bags: Sequence[tuple[int, Rows]], inside: Points, answered: Points, labels: Labels, *, exclusive: bool
) -> tuple[Points, Labels]:
    """A positive example for each bag: a blend of its windows most like the class's other examples.

    `inside` holds the bags' windows, one bag after another.
    """
    classes = np.array([index for index, _ in bags])
    members = np.eye(labels.shape[1], dtype=np.float32)[classes]
    edges = np.cumsum([0, *(len(rows) for _, rows in bags)])
    parts = [inside.at(slice(*pair)) for pair in pairwise(edges)]
    told = (labels == YES).T.astype(np.float32) @ answered.direction
    attention = [part.length / part.length.sum() for part in parts]
    for _ in range(4):
        blends = np.stack([share @ part.direction for share, part in zip(attention, parts, strict=True)])
        others = (told + members.T @ blends)[classes] - blends
        for bag, (part, direction) in enumerate(zip(parts, others, strict=True)):
            scores = part.direction @ direction * part.length
            if scores.std() > 1e-6:
                attention[bag] = softmax(3 * scores[None] / scores.std())[0]
    points = np.stack(
        [share * part.length @ part.direction for share, part in zip(attention, parts, strict=True)]
    )
    sketches = np.stack([share @ part.sketch for share, part in zip(attention, parts, strict=True)])
    found = np.where(members, YES, NO if exclusive else UNKNOWN).astype(np.int8)
    return Points(unit(points), lengths(points), unit(sketches)), found
