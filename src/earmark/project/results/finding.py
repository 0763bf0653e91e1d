"""One recording's events as its windows come, for a file or for a stream with no end."""

import math

import numpy as np
from numpy.typing import NDArray

from earmark.audio import Windowing
from earmark.audio.measuring import CallMeter
from earmark.audio.spectra import ReadAudio
from earmark.learning.edges import EdgeModel
from earmark.learning.events import Records, in_order, join_events, new_events
from earmark.learning.pool import Flags, Floats
from earmark.project.results.listening import CallReader
from earmark.project.results.options import EventOptions
from earmark.project.results.tracks import WINDOW, Track, Windows, as_events, track_of

Seconds = NDArray[np.float64]

_ROUNDING_S = 1e-6


class EventFinder:
    """Turns one recording's scored windows into measured events. Memory does not grow with time.

    `windowing` is in the file's own seconds, and `read` gives its audio. With no `edges`, or with the option
    for windows' edges, no audio is read. The label of an unknown sound is `classes`, one past the last.
    """

    def __init__(
        self,
        edges: EdgeModel | None,
        options: EventOptions,
        windowing: Windowing,
        read: ReadAudio,
        classes: int,
    ) -> None:
        self._reader = CallReader(read, windowing.speed)
        self._edges = edges if edges and options.edges == "calls" else None
        self._options = (
            options if self._edges else EventOptions("windows", options.gap_s, options.min_length_s)
        )
        self._gap_s = self._options.gap_at(windowing.speed)
        profiles = [self._edges.profile(label) if self._edges else None for label in range(classes + 1)]
        self._tracks: list[Track] = [track_of(each, self._reader, windowing.hop_s) for each in profiles]
        self._open = new_events(0)  # events that a later piece may still join
        self._meters: dict[tuple[int, float], CallMeter] = {}  # of the long ones among them
        self._latest_s = 0.0
        self._duration_s = math.inf
        self.lookahead_s = self._reader.reach_s if self._edges else 0.0
        """The audio must reach this far past a window, or else have ended, before the window is pushed."""

    @property
    def keep_from_s(self) -> float:
        """The earliest audio that may still be read."""
        waiting = [self._latest_s, *(track.settled_s for track in self._tracks)]
        for label, start_s in self._open[["label", "start_s"]].tolist():
            meter = self._meters.get((label, start_s))
            waiting.append(meter.measured_to_s if meter else start_s)
        return max(0.0, min(waiting) - self._reader.before_s)

    def push(
        self, start_s: Seconds, end_s: Seconds, scores: Floats, present: Flags, unknown: Flags | None = None
    ) -> Records:
        """Take the next windows, and give the events that can no longer change, in order of start.

        `scores` and `present` are windows by classes. A window that is `unknown` holds none of them.
        """
        if not len(start_s):
            return new_events(0)
        self._latest_s, self._duration_s = float(start_s[-1]), float(end_s[-1])
        found = [self._open]
        for label, track in enumerate(self._tracks):
            if pieces := track.push(class_windows(label, start_s, end_s, scores, present, unknown)):
                found.append(as_events(pieces, label))
        events = join_events(np.concatenate(found), self._gap_s)
        settled_s = np.array([track.settled_s for track in self._tracks])[events["label"]]
        closed = events["end_s"] + self._gap_s <= np.minimum(settled_s, self._duration_s)
        self._open = events[~closed]
        finished = self._finished(events[closed])
        if self._edges:
            self._advance_meters()
        return finished

    def finish(self) -> Records:
        """The remaining events, once the last window has been pushed."""
        nothing = np.empty(0, WINDOW)
        pieces = [(track.push(nothing, last=True), label) for label, track in enumerate(self._tracks)]
        events = np.concatenate([self._open, *(as_events(*each) for each in pieces if each[0])])
        self._open = new_events(0)
        return self._finished(join_events(clipped(events, self._duration_s), self._gap_s))

    def _finished(self, events: Records) -> Records:
        events = in_order([long_enough(events, self._options)])
        if self._edges:
            for event in events:
                label, start_s = int(event["label"]), float(event["start_s"])
                self._reader.measure(self._edges.heard_as(label), event, self._meters.get((label, start_s)))
        return events

    def _advance_meters(self) -> None:
        """Measure the open events as far as they are certain, so that their audio need not be kept."""
        meters = {}
        for label, start_s, end_s in self._open[["label", "start_s", "end_s"]].tolist():
            meters[label, start_s] = meter = self._meters.get((label, start_s)) or self._reader.meter(start_s)
            meter.advance(min(end_s, self._duration_s))
        self._meters = meters


def class_windows(
    label: int, start_s: Seconds, end_s: Seconds, scores: Floats, present: Flags, unknown: Flags | None
) -> Windows:
    """The windows as one class sees them. The label past the last class is for unknown sounds."""
    windows = np.zeros(len(start_s), WINDOW)
    windows["start_s"], windows["end_s"], windows["nearest"] = start_s, end_s, -1
    if label < scores.shape[1]:
        windows["score"] = scores[:, label]
        windows["flagged"] = present[:, label] if unknown is None else present[:, label] & ~unknown
    elif unknown is not None and unknown.any():
        windows["score"], windows["nearest"] = scores.max(axis=1), scores.argmax(axis=1)
        windows["flagged"] = unknown
    return windows


def clipped(events: Records, duration_s: float) -> Records:
    """The same events, ending with their recording at the latest."""
    events["end_s"] = events["end_s"].clip(max=round(duration_s, 6))
    return events[events["start_s"] < events["end_s"]]


def long_enough(events: Records, options: EventOptions) -> Records:
    """The events that last at least the minimum length."""
    return np.compress(events["end_s"] - events["start_s"] >= options.min_length_s - _ROUNDING_S, events)
