"""Windows merge into events, and what people said overrides what the model said.

All recordings lie on one axis of whole microseconds, far apart, so that a few array operations
serve any number of them.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Spans = NDArray[np.int64]  # rows of (start, end) on the axis

_TICKS_PER_S = 1_000_000
_RECORDING_TICKS = 1 << 42  # 50 days
_TOUCH = 500  # a gap this short is rounding, not silence

EVENT = np.dtype(
    [
        ("recording", np.int64),
        ("start_s", np.float64),
        ("end_s", np.float64),
        ("label", np.int32),
        ("score", np.float32),
        ("confirmed", np.bool_),
    ]
)


class Heard(NamedTuple):
    """What people said of one class: spans that hold it, that lack it, and whole recordings that hold it."""

    yes: Spans
    no: Spans
    somewhere: Spans


def spans(recording: ArrayLike, start_s: ArrayLike, end_s: ArrayLike) -> Spans:
    """Place times on the axis. Recordings are numbered from 0, and below two million in one call."""
    ticks = np.rint(np.column_stack([np.asarray(start_s), np.asarray(end_s)]) * _TICKS_PER_S)
    placed: Spans = ticks.astype(np.int64)
    placed += np.asarray(recording, np.int64).reshape(-1, 1) * _RECORDING_TICKS
    return placed


def find_events(
    windows: Spans, scores: NDArray[np.floating], present: NDArray[np.bool_], heard: Sequence[Heard] = ()
) -> NDArray[Any]:
    """The events of every class, as `EVENT` records in order of recording and time.

    `windows` are in order, and include the neighbours of each flagged one. `scores` and `present` are windows
    by classes, and `heard` has an item for each class. An event scores as its best window, or 1 if confirmed.
    Where a yes and a no overlap, the yes stands, unless the no lies inside it. A no also takes the
    flag from each window of which it covers half.

    >>> windows = spans(0, [0, 2, 4, 6], [2, 4, 6, 8])
    >>> scores = np.array([[0.1], [0.75], [0.6], [0.2]])
    >>> find_events(windows, scores, scores >= 0.5).tolist()
    [(0, 2.0, 6.0, 0, 0.75, False)]
    """
    found = [np.empty(0, EVENT)]
    for label, (yes, no, somewhere) in enumerate(heard or [Heard(*[windows[:0]] * 3)] * scores.shape[1]):
        yes, no = _subtract(_union(yes), _union(no[_within(no, yes)])), _union(no)
        flagged = np.flatnonzero(present[:, label])
        denied = np.diff(_time_before(windows[flagged], no))[:, 0]
        flagged = flagged[2 * denied < np.diff(windows[flagged])[:, 0]]
        events = _union(np.concatenate([_subtract(_union(_runs(windows, flagged)), no), yes]))
        filled = _within(somewhere + np.array([_TOUCH, -_TOUCH]), events)
        unplaced = _union(somewhere[filled | ~_meets(somewhere, events)])
        events = _union(np.concatenate([events, unplaced]))

        records = np.zeros(len(events), EVENT)
        records["recording"] = events[:, 0] // _RECORDING_TICKS
        records["start_s"], records["end_s"] = (events % _RECORDING_TICKS / _TICKS_PER_S).T
        records["label"] = label
        records["score"] = _best(events, windows[flagged], scores[flagged, label])
        vouched = np.searchsorted(events[:, 0], np.r_[yes[:, 0], unplaced[:, 0]], side="right") - 1
        records["confirmed"][vouched], records["score"][vouched] = True, 1
        found.append(records)
    every = np.concatenate(found)
    return every[np.lexsort((every["start_s"], every["recording"]))]


def _runs(windows: Spans, flagged: NDArray[np.intp]) -> Spans:
    """Each run of flagged windows, ending halfway through its overlap with the windows on either side.

    A run is never trimmed to less than one window, as the sound may be anywhere in that.
    """
    if not len(flagged):
        return windows[:0]
    breaks = (np.diff(flagged) > 1) | (windows[flagged[1:], 0] > windows[flagged[:-1], 1] + _TOUCH)
    first, last = flagged[np.r_[True, breaks]], flagged[np.r_[breaks, True]]
    start, end = windows[first, 0], windows[last, 1]
    spare = end - windows[first, 1]
    before = np.where(first > 0, windows[first - 1, 1] - start, 0)
    after = np.where(last + 1 < len(windows), end - windows[(last + 1) % len(windows), 0], 0)
    return np.column_stack([start + before.clip(0, spare) // 2, end - after.clip(0, spare) // 2])


def _best(events: Spans, windows: Spans, scores: NDArray[np.floating]) -> NDArray[np.floating]:
    """The top score of the windows centred in each event; for a scrap left by a no, its own window's."""
    first, stop = np.searchsorted(windows[:, 0] + np.diff(windows)[:, 0] // 2, events).T
    padded = np.append(scores, 0)
    centred = np.maximum.reduceat(padded, np.column_stack([first, stop]).ravel())[::2]
    return np.where(first < stop, centred, padded[np.searchsorted(windows[:, 1], events[:, 0], side="right")])


def _time_before(moments: Spans, union: Spans) -> Spans:
    """How much of `union` lies before each moment."""
    begun = np.searchsorted(union[:, 0], moments)
    to_come = (np.r_[0, union[:, 1]][begun] - moments).clip(0)
    before: Spans = np.r_[0, np.cumsum(np.diff(union))][begun] - to_come
    return before


def _union(parts: Spans) -> Spans:
    """The same time as spans that are in order and do not touch."""
    if not len(parts):
        return parts
    parts = parts[np.argsort(parts[:, 0], kind="stable")]
    reach = np.maximum.accumulate(parts[:, 1])
    breaks = parts[1:, 0] > reach[:-1] + _TOUCH
    return np.column_stack([parts[np.r_[True, breaks], 0], reach[np.r_[breaks, True]]])


def _meets(parts: Spans, union: Spans) -> NDArray[np.bool_]:
    """Which of `parts` overlap a span of `union`."""
    return np.searchsorted(union[:, 0], parts[:, 1]) > np.searchsorted(union[:, 1], parts[:, 0], side="right")


def _within(parts: Spans, others: Spans) -> NDArray[np.bool_]:
    """Which of `parts` lie inside one of `others`."""
    others = others[np.argsort(others[:, 0])]
    reach = np.r_[-1, np.maximum.accumulate(others[:, 1])]
    inside: NDArray[np.bool_] = reach[np.searchsorted(others[:, 0], parts[:, 0], side="right")] >= parts[:, 1]
    return inside


def _subtract(union: Spans, holes: Spans) -> Spans:
    cuts = np.unique(np.concatenate([union, holes]))
    pieces = np.column_stack([cuts[:-1], cuts[1:]])
    return pieces[_meets(pieces, union) & ~_meets(pieces, holes)]
