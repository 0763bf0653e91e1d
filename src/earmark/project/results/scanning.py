"""Score a project's windows, a batch of whole recordings at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.learning.events import Heard, Records, best_scores, find_events, join_events, places_of
from earmark.learning.pool import Floats
from earmark.learning.spans import Spans, spans
from earmark.project.model.snapshot import Snapshot
from earmark.project.results.finding import Seconds, long_enough
from earmark.project.results.options import EventOptions
from earmark.project.results.recording_events import ScoredWindows
from earmark.store import Recording

_WINDOWS_AT_ONCE, _SCORES_AT_ONCE = 250_000, 10_000_000


class BatchSummary(NamedTuple):
    """A row for each recording. `Detections` says what each array holds."""

    peaks: Floats
    means: Floats
    unknown_share: NDArray[np.float64]
    unfamiliar_s: Seconds


class ScoredBatch:
    """The windows of recordings that are next to each other in the pool."""

    def __init__(self, snapshot: Snapshot, recordings: Sequence[Recording]) -> None:
        self.recordings, self._snapshot = recordings, snapshot
        rows = [snapshot.pool.rows_of(each.id) for each in recordings]
        self._start = rows[0].start
        self._bounds = np.array([*(each.start for each in rows), rows[-1].stop]) - self._start
        self._scores, self._unknown, self._unfamiliar = snapshot.judge(self._start, rows[-1].stop)
        self._present = snapshot.decide(self._scores) & ~self._unknown[:, None]
        self._holds_any = self._present.any(axis=1) | self._unknown
        self.flagged = np.logical_or.reduceat(self._holds_any, self._bounds[:-1])  # for each recording

    def windows(self, at: int) -> ScoredWindows:
        """Those of the recording at this position."""
        own = slice(self._bounds[at], self._bounds[at + 1])
        places = self._snapshot.pool.places(self._start + np.arange(own.start, own.stop))
        judged = self._scores[own], self._present[own], self._unknown[own]
        return ScoredWindows(places.start_s, places.end_s, *judged)

    def window_events(self, options: EventOptions) -> Records:
        """Events with their windows' edges. Their `recording` is a position in the batch."""
        # Only flagged windows and their neighbours shape an event, so the rest need no times.
        flagged = np.pad(self._holds_any, 1)
        near = np.flatnonzero(flagged[:-2] | flagged[1:-1] | flagged[2:])
        windows, scores, heard = self._spans(near), self._scores[near], self._heard()
        events = find_events(windows, scores, self._present[near], heard)
        if self._unknown.any():
            unknown = _unknown_events(windows, scores, self._unknown[near], heard)
            events = np.concatenate([events, unknown])
        return long_enough(join_events(events, options.gap_s or 0.0), options)

    def summary(self) -> BatchSummary:
        """Each recording's scores as a whole."""
        firsts, counts = self._bounds[:-1], np.diff(self._bounds)
        scores, unknown = self._scores, self._unknown
        if self._snapshot.classifier.exclusive:
            scores, unknown = self._as_answered()
        unknown_share = np.add.reduceat(unknown, firsts) / counts
        counted = ~unknown | np.repeat(unknown_share == 1, counts)
        sums = np.add.reduceat(scores * counted[:, None], firsts, dtype=np.float64)
        durations_s = np.array([each.duration_s for each in self.recordings])
        return BatchSummary(
            np.maximum.reduceat(self._scores, firsts),
            (sums / np.add.reduceat(counted, firsts)[:, None]).astype(np.float32),
            unknown_share,
            np.add.reduceat(self._unfamiliar, firsts) / counts * durations_s,
        )

    def _as_answered(self) -> tuple[Floats, NDArray[np.bool_]]:
        """The probabilities of exclusive classes and the unknown windows, with each yes taken as certain."""
        answers, pool = self._snapshot.answers, self._snapshot.pool
        columns = {class_id: column for column, (class_id, _) in enumerate(answers.classes)}
        heard_s = np.zeros_like(self._scores)
        for recording in self.recordings:
            first = pool.rows_of(recording.id).start - self._start
            for each in answers.recording(recording.id).settled:
                for column in (columns.get(key) for key, said in each.verdicts.items() if said == "yes"):
                    starts_s, ends_s = pool.window_bounds(recording.id)
                    for start_s, end_s in each.parts if column is not None else ():
                        own = np.arange(ends_s.searchsorted(start_s, "right"), starts_s.searchsorted(end_s))
                        shared_s = np.minimum(ends_s[own], end_s) - np.maximum(starts_s[own], start_s)
                        heard_s[first + own, column] += shared_s
        total_s = heard_s.sum(axis=1, keepdims=True)
        scores = np.divide(heard_s, total_s, out=self._scores.copy(), where=total_s > 0)
        return scores, self._unknown & (total_s[:, 0] == 0)

    def _spans(self, rows: NDArray[np.intp]) -> Spans:
        places = self._snapshot.pool.places(self._start + rows)
        return spans(np.searchsorted(self._bounds[1:], rows, side="right"), places.start_s, places.end_s)

    def _heard(self) -> list[Heard]:
        account = self._snapshot.answers
        said: dict[tuple[int, str], list[tuple[int, float, float]]] = defaultdict(list)
        for at, recording in enumerate(self.recordings):
            for settled in account.recording(recording.id).settled:
                for class_id, verdict in settled.verdicts.items():
                    kind = "somewhere" if settled.whole and verdict == "yes" else verdict
                    said[class_id, kind] += [(at, start_s, end_s) for start_s, end_s in settled.parts]
        return [
            Heard._make(spans(*np.reshape(said[class_id, kind], (-1, 3)).T) for kind in Heard._fields)
            for class_id, _ in account.classes
        ]


def batches(snapshot: Snapshot, recordings: Sequence[Recording]) -> Iterator[tuple[int, ScoredBatch]]:
    """Score recordings that are in the pool's order. Each batch comes after the position of its first."""
    most = min(_WINDOWS_AT_ONCE, _SCORES_AT_ONCE // len(snapshot.classes))
    rows = np.array([(each.start, each.stop) for each in (snapshot.pool.rows_of(r.id) for r in recordings)])
    breaks = (rows[1:, 0] != rows[:-1, 1]) | (rows[1:, 1] // most != rows[:-1, 1] // most)
    for first, stop in pairwise([0, *(np.flatnonzero(breaks) + 1).tolist(), len(recordings)]):
        yield first, ScoredBatch(snapshot, recordings[first:stop])


def _unknown_events(
    windows: Spans, scores: Floats, unknown: NDArray[np.bool_], heard: Sequence[Heard]
) -> Records:
    """The runs of unknown windows, less the time in which a person heard any class."""
    named = np.concatenate([parts for each in heard for parts in (each.yes, each.somewhere)])
    top = scores.max(axis=1, keepdims=True)
    events = find_events(windows, top, unknown[:, None], [Heard(named[:0], named, named[:0])])
    by_score = np.argsort(top[unknown, 0], kind="stable")
    best = best_scores(places_of(events), windows[unknown], np.argsort(by_score).astype(np.float64))
    events["label"] = scores.shape[1]
    events["nearest"] = scores[unknown][by_score[best.astype(np.intp)]].argmax(axis=1)
    return events
