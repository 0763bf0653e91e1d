"""Compare one class's events in one recording with the truth, by event and by segment."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.learning.detection_scores import Outcomes, outcomes
from earmark.learning.events import Records, places_of
from earmark.learning.matching import match_events
from earmark.learning.spans import Spans, meets, union


class EventComparison(NamedTuple):
    """`items` have their start, in ticks, as their group."""

    items: Outcomes
    missed: Spans
    false: Records
    onset_errors: NDArray[np.int64]  # of the right events, in ticks


def by_event(
    true: Spans, found: Records, faint: Records, left_out: Spans, collar_s: float | None
) -> EventComparison:
    """`faint` events lie under the threshold, and count only for average precision.

    An event that meets the time `left_out` does not count, and nor does a found one that is right for it.
    """
    faint = faint[~meets(places_of(faint), union(places_of(found)))]
    flagged = np.arange(len(found) + len(faint)) < len(found)
    found = np.concatenate([found, faint])
    places, partner = places_of(found), np.full(len(found), -1)
    partner[flagged] = match_events(true, places[flagged], collar_s)
    missed = np.setdiff1d(np.arange(len(true)), partner)
    partner[~flagged] = np.append(missed, -1)[match_events(true[missed], places[~flagged], collar_s)]

    true_counts = ~meets(true, left_out)
    right = partner >= 0
    counts = np.where(right, np.append(true_counts, False)[partner], ~meets(places, left_out))
    unranked = np.setdiff1d(np.flatnonzero(true_counts), partner)
    items = [
        outcomes(places[:, 0], found["score"], flagged, right)[counts],
        outcomes(true[unranked, 0], -np.inf, False, True),
    ]
    hits = counts & flagged & right
    return EventComparison(
        np.concatenate(items),
        true[missed[true_counts[missed]]],
        found[counts & flagged & ~right],
        places[hits, 0] - true[partner[hits], 0],
    )


def by_segment(true: Spans, found: Records, faint: Records, left_out: Spans, segment: int) -> Outcomes:
    """A segment, so many ticks long, holds each event that reaches into it. Its start is its group."""
    true_segments, flagged = _segments(true, segment)[0], _segments(places_of(found), segment)[0]
    ranked = np.concatenate([found, faint])
    ranked_segments, owner = _segments(places_of(ranked), segment)
    segments = np.union1d(true_segments, ranked_segments)
    scores = np.full(len(segments), -np.inf)
    np.maximum.at(scores, np.searchsorted(segments, ranked_segments), ranked["score"][owner])
    items = outcomes(segments * segment, scores, np.isin(segments, flagged), np.isin(segments, true_segments))
    return np.compress(~meets(np.column_stack([segments, segments + 1]) * segment, left_out), items)


def _segments(events: Spans, segment: int) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    """The number of each segment that each event reaches into, and that event's position."""
    first, stop = events[:, 0] // segment, -(-events[:, 1] // segment)
    counts = stop - first
    owner = np.repeat(np.arange(len(events)), counts)
    return np.arange(len(owner)) + (first - np.cumsum(counts) + counts)[owner], owner
