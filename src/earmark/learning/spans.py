"""Sets of time as arrays of (start, end).

All recordings lie on one axis of whole microseconds, far apart, so that a few array operations
serve any number of them.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Spans = NDArray[np.int64]  # rows of (start, end) on the axis
Ticks = NDArray[np.int64]

TICKS_PER_S = 1_000_000
RECORDING_TICKS = 1 << 44  # 203 days, twice the longest recording
TOUCH = 500  # a gap this short is rounding, not silence


def spans(recording: ArrayLike, start_s: ArrayLike, end_s: ArrayLike) -> Spans:
    """Place times on the axis. Recordings are numbered from 0, and below half a million in one call."""
    ticks = np.rint(np.column_stack([np.asarray(start_s), np.asarray(end_s)]) * TICKS_PER_S)
    placed: Spans = ticks.astype(np.int64)
    placed += np.asarray(recording, np.int64).reshape(-1, 1) * RECORDING_TICKS
    return placed


def lengths(parts: Spans) -> Ticks:
    """How long each is."""
    return parts[:, 1] - parts[:, 0]


def group_starts(parts: Spans, gap: int = 0) -> NDArray[np.intp]:
    """Where each group begins, among spans in order of start, if those under `gap` apart are one group.

    >>> group_starts(spans(0, [0, 1.1, 5], [1, 2, 6]), gap=250_000).tolist()
    [0, 2]
    """
    apart = parts[1:, 0] - np.maximum.accumulate(parts[:-1, 1])
    return np.flatnonzero(np.concatenate([[True], (apart > TOUCH) & (apart >= gap)])[: len(parts)])


def union(parts: Spans, gap: int = 0) -> Spans:
    """The same time as spans that are in order and do not touch, nor lie under `gap` apart."""
    parts = parts[np.argsort(parts[:, 0], kind="stable")]
    firsts = group_starts(parts, gap)
    return np.column_stack([parts[firsts, 0], np.maximum.reduceat(parts[:, 1], firsts)])


def shared(parts: Spans, apart: Spans) -> Ticks:
    """How much of each of `parts` lies in the spans of a union."""
    begun = np.searchsorted(apart[:, 0], parts)
    to_come = (np.append(0, apart[:, 1])[begun] - parts).clip(0)
    return lengths(np.append(0, np.cumsum(lengths(apart)))[begun] - to_come)


def meets(parts: Spans, apart: Spans) -> NDArray[np.bool_]:
    """Which of `parts` overlap a span of a union."""
    return np.searchsorted(apart[:, 0], parts[:, 1]) > np.searchsorted(apart[:, 1], parts[:, 0], side="right")


def within(parts: Spans, others: Spans) -> NDArray[np.bool_]:
    """Which of `parts` lie inside one of `others`."""
    others = others[np.argsort(others[:, 0])]
    reach = np.append(-1, np.maximum.accumulate(others[:, 1]))
    inside: NDArray[np.bool_] = reach[np.searchsorted(others[:, 0], parts[:, 0], side="right")] >= parts[:, 1]
    return inside


def subtract(apart: Spans, holes: Spans) -> Spans:
    """What is left of one union without another."""
    cuts = np.unique(np.concatenate([apart, holes]))
    pieces = np.column_stack([cuts[:-1], cuts[1:]])
    return pieces[meets(pieces, apart) & ~meets(pieces, holes)]
