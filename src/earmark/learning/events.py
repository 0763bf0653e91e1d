"""The record of an event, events with their windows' edges, and the joining of events into bouts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.learning.spans import (
    RECORDING_TICKS,
    TICKS_PER_S,
    TOUCH,
    Spans,
    group_starts,
    lengths,
    meets,
    shared,
    spans,
    subtract,
    union,
    within,
)

__all__ = ["EVENT", "Heard", "Records", "find_events", "new_events", "spans"]

MEASURED = ("low_hz", "high_hz", "peak_hz", "level_db", "snr_db")
EVENT = np.dtype(
    [
        ("recording", np.int64),
        ("start_s", np.float64),
        ("end_s", np.float64),
        ("label", np.int32),
        ("score", np.float32),
        ("confirmed", np.bool_),
        ("nearest", np.int32),  # for an unknown sound, the likeliest class; else -1
        *((name, np.float64) for name in MEASURED),  # NaN where not measured
    ]
)
Records = NDArray[Any]  # of `EVENT`


class Heard(NamedTuple):
    """What people said of one class: spans that hold it, that lack it, and whole recordings that hold it."""

    yes: Spans
    no: Spans
    somewhere: Spans


def new_events(count: int) -> Records:
    """So many `EVENT` records of zeros, with nothing measured."""
    records = np.zeros(count, EVENT)
    records["nearest"] = -1
    for name in MEASURED:
        records[name] = np.nan
    return records


def events_at(places: Spans, label: int) -> Records:
    """Records of one class at these places on the axis."""
    records = new_events(len(places))
    records["recording"] = places[:, 0] // RECORDING_TICKS
    records["start_s"], records["end_s"] = (places % RECORDING_TICKS / TICKS_PER_S).T
    records["label"] = label
    return records


def places_of(records: Records) -> Spans:
    """Where these events lie on the axis."""
    return spans(records["recording"], records["start_s"], records["end_s"])


def in_order(parts: Sequence[Records]) -> Records:
    """All these records in order of recording, start and class."""
    every = np.concatenate([new_events(0), *parts])
    return every[np.lexsort((every["label"], every["start_s"], every["recording"]))]


def join_events(records: Records, gap_s: float) -> Records:
    """Make one event of those of a class that touch, or lie under `gap_s` apart.

    It scores as its best part, and is confirmed if any is. It has a band only if every part has one.

    >>> calls = events_at(spans(0, [1, 1.5, 4], [1.3, 2, 5]), label=0)
    >>> join_events(calls, 0.25)[["start_s", "end_s"]].tolist()
    [(1.0, 2.0), (4.0, 5.0)]
    """
    gap = round(min(gap_s * TICKS_PER_S, RECORDING_TICKS / 2))
    joined = []
    for label in np.unique(records["label"]):
        parts = in_order([records[records["label"] == label]])
        firsts = group_starts(places_of(parts), gap)
        group = np.searchsorted(firsts, np.arange(len(parts)), side="right")
        events = parts[np.lexsort((-parts["score"], group))[firsts]]
        for name in ("start_s", "low_hz"):
            events[name] = np.minimum.reduceat(parts[name], firsts)
        for name in ("end_s", "high_hz", "confirmed"):
            events[name] = np.maximum.reduceat(parts[name], firsts)
        joined.append(events)
    return in_order(joined)


def find_events(
    windows: Spans, scores: NDArray[np.floating], present: NDArray[np.bool_], heard: Sequence[Heard] = ()
) -> Records:
    """The events of every class with their windows' edges, in order of recording and time.

    `windows` are in order, and include the neighbours of each flagged one. `scores` and `present` are windows
    by classes, and `heard` has an item for each class. An event scores as its best window, or 1 if confirmed.
    Where a yes and a no overlap, the yes stands, unless the no lies inside it. A no also takes the
    flag from each window of which it covers half.

    >>> windows = spans(0, [0, 2, 4, 6], [2, 4, 6, 8])
    >>> scores = np.array([[0.1], [0.75], [0.6], [0.2]])
    >>> find_events(windows, scores, scores >= 0.5)[["start_s", "end_s", "score"]].tolist()
    [(2.0, 6.0, 0.75)]
    """
    found = []
    for label, (yes, no, somewhere) in enumerate(heard or [Heard(*[windows[:0]] * 3)] * scores.shape[1]):
        flagged = np.flatnonzero(present[:, label])
        if not (len(flagged) or len(yes) or len(somewhere)):
            continue
        yes, no = subtract(union(yes), union(no[within(no, yes)])), union(no)
        flagged = flagged[2 * shared(windows[flagged], no) < lengths(windows[flagged])]
        events = union(np.concatenate([subtract(runs(windows, flagged), no), yes]))
        filled = within(somewhere + np.array([TOUCH, -TOUCH]), events)
        unplaced = union(somewhere[filled | ~meets(somewhere, events)])
        events = union(np.concatenate([events, unplaced]))

        records = events_at(events, label)
        records["score"] = best_scores(events, windows[flagged], scores[flagged, label])
        vouched = np.searchsorted(events[:, 0], np.r_[yes[:, 0], unplaced[:, 0]], side="right") - 1
        records["confirmed"][vouched], records["score"][vouched] = True, 1
        found.append(records)
    return in_order(found)


def runs(windows: Spans, flagged: NDArray[np.intp]) -> Spans:
    """Each run of flagged windows, ending halfway through its overlap with the windows on either side.

    A run is never trimmed to less than one window, as the sound may be anywhere in that.
    """
    if not len(flagged):
        return windows[:0]
    breaks = (np.diff(flagged) > 1) | (windows[flagged[1:], 0] > windows[flagged[:-1], 1] + TOUCH)
    first, last = flagged[np.append(True, breaks)], flagged[np.append(breaks, True)]
    start, end = windows[first, 0], windows[last, 1]
    spare = end - windows[first, 1]
    before = np.where(first > 0, windows[first - 1, 1] - start, 0)
    after = np.where(last + 1 < len(windows), end - windows[(last + 1) % len(windows), 0], 0)
    return union(np.column_stack([start + before.clip(0, spare) // 2, end - after.clip(0, spare) // 2]))


def best_scores(events: Spans, windows: Spans, scores: NDArray[np.floating]) -> NDArray[np.floating]:
    """The top score of the windows centred in each event; for a scrap left by a no, its own window's."""
    first, stop = np.searchsorted(windows[:, 0] + lengths(windows) // 2, events).T
    padded = np.append(scores, 0)
    centred = np.maximum.reduceat(padded, np.column_stack([first, stop]).ravel())[::2]
    return np.where(first < stop, centred, padded[np.searchsorted(windows[:, 1], events[:, 0], side="right")])
