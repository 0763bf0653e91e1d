"""Follow one class through a recording's windows, and give the pieces of time in which it sounds.

Windows may come in blocks of any size, and the pieces join into the same events.
"""

import math
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from earmark.learning.edges import CallProfile
from earmark.learning.events import Records, best_scores, events_at, runs
from earmark.learning.spans import TICKS_PER_S, TOUCH, lengths, spans
from earmark.project.results.listening import CallReader

WINDOW = np.dtype(
    [
        ("start_s", np.float64),
        ("end_s", np.float64),
        ("score", np.float32),
        ("flagged", np.bool_),
        ("nearest", np.int32),
    ]
)
Windows = NDArray[np.void]  # of `WINDOW`
Piece = tuple[float, float, float, int]  # a start, an end, a score and the nearest class

_SECOND_LOOK = 0.4  # of the reach: how far a window's calls go back into a flagged window before it


class Track(Protocol):
    settled_s: float  # no later piece starts before this

    def push(self, windows: Windows, *, last: bool = False) -> list[Piece]:
        """The pieces that these windows add. `last` says that no more will come."""


def track_of(profile: CallProfile | None, reader: CallReader, hop_s: float | None) -> Track:
    """The track for a class with this profile. With none, it has its windows' edges and reads no audio."""
    if profile is None or profile.steady:
        return RunTrack(profile, reader, hop_s)
    return CallTrack(profile, reader, hop_s)


def as_events(pieces: list[Piece], label: int) -> Records:
    """A record for each piece."""
    start_s, end_s, score, nearest = np.reshape(pieces, (-1, 4)).T
    records = events_at(spans(0, start_s, end_s), label)
    records["score"], records["nearest"] = score, nearest
    return records


class CallTrack:
    """The notes in each flagged window."""

    def __init__(self, profile: CallProfile, reader: CallReader, hop_s: float | None) -> None:
        self._profile, self._reader, self._hop_s = profile, reader, hop_s or 0.0
        self._looked_to_s = 0.0  # earlier windows have given the calls up to here
        self.settled_s = 0.0

    def push(self, windows: Windows, *, last: bool = False) -> list[Piece]:
        reach_s, pieces = self._reader.reach_s, []
        for start_s, end_s, score, _, nearest in windows[windows["flagged"]].tolist():
            for from_s, to_s in self._reader.notes(self._profile, start_s, end_s):
                if to_s > self._looked_to_s:
                    pieces.append((max(from_s, self._looked_to_s), to_s, score, nearest))
            self._looked_to_s = round(start_s + min(self._hop_s, end_s - start_s) - _SECOND_LOOK * reach_s, 6)
        if len(windows):
            self.settled_s = max(self._looked_to_s, float(windows["start_s"][-1]) + self._hop_s - reach_s)
        return pieces


class RunTrack:
    """Each run of flagged windows. A steady sound's run starts and ends where its level steps."""

    def __init__(self, profile: CallProfile | None, reader: CallReader, hop_s: float | None) -> None:
        self._profile, self._reader = profile, reader
        self._hop_s = hop_s if profile and hop_s else 0.0
        self._windows: Windows = np.empty(0, WINDOW)  # the latest, which may still shape a run
        self._open_start_s: float | None = None  # of a run whose first windows are no longer kept
        self.settled_s = 0.0

    def push(self, windows: Windows, *, last: bool = False) -> list[Piece]:
        windows = np.concatenate([self._windows, windows])
        if not len(windows):
            return []
        places, flagged = spans(0, windows["start_s"], windows["end_s"]), np.flatnonzero(windows["flagged"])
        found = runs(places, flagged)
        scores = best_scores(found, places[flagged], windows["score"][flagged])
        window_s = int(lengths(places).max()) / TICKS_PER_S
        latest_s = math.inf if last else float(windows["start_s"][-1]) + TOUCH / TICKS_PER_S
        middles_s = (windows["start_s"] + windows["end_s"]) / 2

        pieces, settled_s = [], latest_s
        for (start_s, end_s), score in zip((found / TICKS_PER_S).tolist(), scores.tolist(), strict=True):
            own = windows[slice(*np.searchsorted(middles_s, [start_s, end_s]))]
            nearest = int(own["nearest"][own["score"].argmax()]) if len(own) else -1
            if end_s <= latest_s:
                from_s = self._start_s(windows, start_s, window_s)
                to_s = self._edge_s(max(start_s, end_s - window_s), end_s, first=False)
                pieces.append((from_s, to_s if to_s > from_s else end_s, score, nearest))
                own["flagged"], self._open_start_s = False, None
                continue
            settled_s = min(latest_s, start_s)
            if end_s - start_s > 3 * window_s or self._open_start_s is not None:  # its start is now certain
                self._open_start_s = self._start_s(windows, start_s, window_s)
                settled_s = end_s - 2 * window_s
                pieces.append((self._open_start_s, settled_s, score, nearest))
                settled_s -= window_s
            break
        self._windows = windows[windows["end_s"] > settled_s - window_s]
        if settled_s == latest_s and not windows["flagged"][-1]:
            settled_s += self._hop_s - TOUCH / TICKS_PER_S
        self.settled_s = settled_s - (self._reader.reach_s if self._profile else 0)
        return pieces

    def _start_s(self, windows: Windows, start_s: float, window_s: float) -> float:
        """A recording's last window starts early, but its sound is followed no further back than usual."""
        if self._open_start_s is not None:
            return self._open_start_s
        edge_s = self._edge_s(start_s, start_s + window_s, first=True)
        first = np.argmax(windows["flagged"])
        if not first or not self._hop_s:
            return edge_s
        return max(
            edge_s, round(float(windows["start_s"][first - 1]) + self._hop_s - self._reader.reach_s, 6)
        )

    def _edge_s(self, start_s: float, end_s: float, *, first: bool) -> float:
        if self._profile is None:
            return start_s if first else end_s
        return self._reader.steady_edge(self._profile, round(start_s, 6), round(end_s, 6), first=first)
