"""One recording's events, from its scored windows, its audio and people's answers."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from earmark.audio import Windowing
from earmark.learning.edges import CallProfile, EdgeModel
from earmark.learning.edges.corrections import Corrections, corrected
from earmark.learning.events import Records, in_order, join_events
from earmark.learning.pool import Flags, Floats
from earmark.learning.spans import TICKS_PER_S, Spans, lengths, spans, union, within
from earmark.project.results.finding import Seconds, class_windows, clipped, long_enough
from earmark.project.results.listening import CallReader
from earmark.project.results.options import CALL_GAP_S, EventOptions
from earmark.project.results.tracks import WINDOW, Piece, Windows, as_events, track_of


class ScoredWindows(NamedTuple):
    """All of one recording's windows. `scores` and `present` are windows by classes."""

    start_s: Seconds
    end_s: Seconds
    scores: Floats
    present: Flags
    unknown: Flags | None = None


def recording_events(
    scored: ScoredWindows,
    said: Mapping[int, Corrections],
    edges: EdgeModel | None,
    options: EventOptions,
    windowing: Windowing,
    reader: CallReader,
) -> Records:
    """What `EventFinder` gives, corrected by what people `said` of each label.

    With no `edges`, no audio is read: the model's events have their windows' edges, and none is measured.
    """
    gap_s, call_gap_s = options.gap_at(windowing.speed), CALL_GAP_S * windowing.speed
    labels = {*np.flatnonzero(scored.present.any(axis=0)).tolist(), *said}
    if scored.unknown is not None and scored.unknown.any():
        labels.add(scored.scores.shape[1])
    found = []
    for label in sorted(labels):
        windows = class_windows(label, *scored)
        places = spans(0, scored.start_s, scored.end_s)
        profile = edges.profile(label) if edges else None
        answers = _with_filled_recording(said[label], windows, places) if label in said else None
        pieces: list[Piece] = []
        if answers:
            windows["flagged"] |= _among(places, answers.windows)
            for start_s, end_s in (answers.windows[~_among(answers.windows, places)] / TICKS_PER_S).tolist():
                notes = [(start_s, end_s)]
                if profile and not profile.steady:
                    notes = reader.notes(profile, start_s, end_s)
                pieces += [(*note, 1.0, -1) for note in notes]
        pieces += track_of(profile, reader, windowing.hop_s).push(windows, last=True)
        events = clipped(as_events(pieces, label), float(scored.end_s.max()))
        if not answers:
            found.append(long_enough(join_events(events, gap_s), options))
            continue
        calls = join_events(events, min(gap_s, call_gap_s))
        calls = corrected(calls, answers, label, int(lengths(places).max()))
        if gap_s > call_gap_s:  # bouts, which take in people's marks too
            bouts = join_events(np.concatenate([calls, answers.marks]), gap_s)
            holds_mark = np.isin(np.arange(len(bouts)), _holders(bouts, answers.marks))
            found += [bouts[holds_mark], long_enough(bouts[~holds_mark], options)]
        else:
            found += [answers.marks, long_enough(calls, options)]
    events = in_order(found)
    if edges:
        for event in events:
            reader.measure(edges.heard_as(int(event["label"])), event)
    return events


def calls_of_stretch(
    reader: CallReader, profile: CallProfile, start_s: float, end_s: float, duration_s: float
) -> Records:
    """The measured calls in a stretch that holds the class, of a recording that lasts `duration_s`."""
    window = np.array([(start_s, end_s, 0, True, -1)], WINDOW)
    pieces = track_of(profile, reader, None).push(window, last=True)
    calls = join_events(clipped(as_events(pieces, 0), duration_s), CALL_GAP_S * reader.speed)
    for call in calls:
        reader.measure(profile, call)
    return calls


def _with_filled_recording(said: Corrections, windows: Windows, places: Spans) -> Corrections:
    """A label for a whole recording is a yes for each window, if there is only one or all are flagged."""
    if len(said.somewhere) and not len(said.marks) and (len(windows) == 1 or windows["flagged"].all()):
        heard = places[~within(places, union(said.no))]
        return said._replace(windows=np.concatenate([said.windows, heard]))
    return said


def _among(parts: Spans, others: Spans) -> Flags:
    """Which of `parts` are also in `others`, to the millisecond."""
    slack = np.array([1000, -1000])
    return within(parts + slack, others) & _holds_one(parts, others + slack)


def _holds_one(parts: Spans, others: Spans) -> Flags:
    """Which of `parts` have one of `others` inside them."""
    others = others[np.argsort(others[:, 0])]
    earliest_end = np.append(np.minimum.accumulate(others[::-1, 1])[::-1], np.iinfo(np.int64).max)
    holding: Flags = earliest_end[np.searchsorted(others[:, 0], parts[:, 0])] <= parts[:, 1]
    return holding


def _holders(bouts: Records, marks: Records) -> Spans:
    """The position of the bout that holds each mark."""
    return np.searchsorted(bouts["start_s"], marks["start_s"], side="right") - 1
