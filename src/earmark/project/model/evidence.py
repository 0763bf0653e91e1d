"""What an answer about a stretch of time teaches about a pool's windows."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from earmark.learning.evidence import NO, UNKNOWN, YES, Evidence, Labels, no_rows
from earmark.learning.pool import Floats, Rows
from earmark.project.core.clip import Stretch
from earmark.project.core.pool import StoredPool

LABELS = {"yes": YES, "no": NO, "unsure": UNKNOWN}

_SAME_TIME_S = 1e-3
_MOST = 0.75  # the share of a stretch that one window must hold to stand for it
_MAX_INNER_ROWS = 20_000  # of windows inside long stretches; more would slow a key press and teach no more


class Lesson(NamedTuple):
    """`labels` hold for each of `rows`. Its no's also hold for `inner`, and its yeses for some of `bag`."""

    labels: Labels
    rows: Rows
    inner: Rows
    bag: Rows


def lesson(pool: StoredPool, stretch: Stretch, labels: Labels) -> Lesson:
    rows, start_s, end_s = pool.overlapping(stretch)
    none = no_rows()
    same = (abs(start_s - stretch.start_s) < _SAME_TIME_S) & (abs(end_s - stretch.end_s) < _SAME_TIME_S)
    if same.any():
        return Lesson(labels, rows[same][:1], none, none)
    shared_s = np.minimum(end_s, stretch.end_s) - np.maximum(start_s, stretch.start_s)
    inside = shared_s >= _MOST * (end_s - start_s)
    holding = shared_s >= _MOST * (stretch.end_s - stretch.start_s)
    if holding.any():
        # A "no" about a small part of a window says little of the rest of it.
        informative = (labels == YES).any() or (shared_s >= (end_s - start_s) / 3).any()
        return Lesson(labels, rows[holding] if informative else none, none, none)
    return Lesson(labels, none, rows[inside], rows if (labels == YES).any() else none)


def evidence(
    lessons: Collection[Lesson], n_classes: int, outside: tuple[Floats, Labels] | None = None
) -> Evidence:
    """Join lessons, given oldest first. Where two speak of one window, the closer and then the later wins."""
    table = np.array([each.labels for each in lessons], np.int8).reshape(len(lessons), n_classes)
    long = [(at, each) for at, each in enumerate(lessons) if len(each.inner) or len(each.bag)]
    inner, inner_source = _flat([each.inner for _, each in long])
    stride = len(inner) // _MAX_INNER_ROWS + 1
    inner_labels = table[np.array([at for at, _ in long], np.int64)[inner_source[::stride]]]
    inner_labels[inner_labels == YES] = UNKNOWN
    informative = (inner_labels == NO).any(axis=1)
    close, close_source = _flat([each.rows for each in lessons])
    rows, labels = _merged(
        np.concatenate([inner[::stride][informative], close]),
        np.concatenate([inner_labels[informative], table[close_source]]),
    )
    bags = [(int(column), each.bag) for _, each in long for column in np.flatnonzero(each.labels == YES)]
    return Evidence(rows, labels, bags, *(outside or (None, None)))


def _flat(groups: list[Rows]) -> tuple[Rows, Rows]:
    """All the groups' rows, and the number of the group that each came from."""
    return np.concatenate([no_rows(), *groups]), np.arange(len(groups)).repeat(list(map(len, groups)))


def _merged(rows: Rows, labels: Labels) -> tuple[Rows, Labels]:
    """Each row once, where it first appears, with its latest known label for each class."""
    _, first, inverse = np.unique(rows, return_index=True, return_inverse=True)
    for repeat in np.flatnonzero(first[inverse] != np.arange(len(rows))).tolist():
        np.copyto(labels[first[inverse[repeat]]], labels[repeat], where=labels[repeat] != UNKNOWN)
    first.sort()
    return rows[first], labels[first]
