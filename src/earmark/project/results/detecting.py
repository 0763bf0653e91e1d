"""Every occurrence of a project's sounds: the model's windows, corrected by people's answers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.errors import EarmarkError
from earmark.formats import Event
from earmark.learning.events import Heard, find_events, spans
from earmark.learning.pool import Floats
from earmark.project.answers.account import Account
from earmark.project.core.workspace import Workspace
from earmark.project.model.snapshot import Snapshot
from earmark.project.results.detections import Detections
from earmark.store import Recording

_WINDOWS_AT_ONCE, _SCORES_AT_ONCE = 250_000, 10_000_000


@dataclass(frozen=True)
class Timeline:
    """One recording's windows, with their probabilities (windows by classes), and its events."""

    start_s: NDArray[np.float64]
    end_s: NDArray[np.float64]
    scores: Floats
    thresholds: Floats
    events: list[Event]


def detect(workspace: Workspace, snapshot: Snapshot) -> Detections:
    """Search every recording of the snapshot's pool."""
    if not any(snapshot.answers.settled()):
        raise EarmarkError(
            f"{workspace.folder} has no answers to learn from. Run `earmark label` or `earmark import`."
        )
    by_id = {each.id: each for each in workspace.store.recordings.all(None)}
    recordings = [by_id[each] for each in snapshot.pool.recording_ids.tolist()]
    records, peaks = [], []
    for first, batch in _batches(recordings, min(_WINDOWS_AT_ONCE, _SCORES_AT_ONCE // len(snapshot.classes))):
        scores, events = _search(snapshot, batch)
        events["recording"] += first
        records.append(events)
        peaks.append(np.maximum.reduceat(scores, np.cumsum([0, *(each.windows for each in batch[:-1])])))
    return _detections(workspace, snapshot, np.concatenate(records), recordings, np.concatenate(peaks))


def timeline(workspace: Workspace, snapshot: Snapshot, recording_id: int) -> Timeline:
    """Search one recording alone."""
    recording = workspace.store.recordings.get(recording_id)
    if not (rows := snapshot.pool.rows_of(recording_id)):
        raise EarmarkError(f"{recording.file} is not indexed yet.")
    scores, events = _search(snapshot, [recording])
    places = snapshot.pool.places(np.array(rows))
    found = _detections(workspace, snapshot, events, [recording], scores.max(axis=0, keepdims=True))
    return Timeline(places.start_s, places.end_s, scores, snapshot.thresholds, list(found))


def _search(snapshot: Snapshot, batch: Sequence[Recording]) -> tuple[Floats, NDArray[Any]]:
    """The windows' probabilities, and the events, of recordings that are next to each other."""
    pool = snapshot.pool
    start, stop = pool.rows_of(batch[0].id).start, pool.rows_of(batch[-1].id).stop
    scores = snapshot.classifier.scan(pool, start, stop)
    present = snapshot.decide(scores)
    # Only flagged windows and their neighbours shape an event, so the rest need no times.
    flagged = np.pad(present.any(axis=1), 1)
    near = np.flatnonzero(flagged[:-2] | flagged[1:-1] | flagged[2:])
    places = pool.places(start + near)
    whose = np.searchsorted(np.cumsum([each.windows for each in batch]), near, side="right")
    windows = spans(whose, places.start_s, places.end_s)
    return scores, find_events(windows, scores[near], present[near], _heard(snapshot.answers, batch))


def _detections(
    workspace: Workspace,
    snapshot: Snapshot,
    records: NDArray[Any],
    recordings: list[Recording],
    peaks: Floats,
) -> Detections:
    exclusive, notes = snapshot.classifier.exclusive, list(snapshot.notes)
    return Detections(records, recordings, snapshot.class_names, peaks, exclusive, workspace.partial, notes)


def _heard(account: Account, batch: Sequence[Recording]) -> list[Heard]:
    said: dict[tuple[int, str], list[tuple[int, float, float]]] = defaultdict(list)
    for at, recording in enumerate(batch):
        for settled in account.recording(recording.id).settled:
            for class_id, verdict in settled.verdicts.items():
                kind = "somewhere" if settled.whole and verdict == "yes" else verdict
                said[class_id, kind] += [(at, start_s, end_s) for start_s, end_s in settled.parts]
    return [
        Heard._make(spans(*np.reshape(said[class_id, kind], (-1, 3)).T) for kind in Heard._fields)
        for class_id, _ in account.classes
    ]


def _batches(recordings: Sequence[Recording], windows: int) -> Iterator[tuple[int, Sequence[Recording]]]:
    """Whole recordings, about so many windows at a time, each batch with the index of its first."""
    numbers = np.cumsum([each.windows for each in recordings]) // windows
    cuts = [*np.flatnonzero(np.diff(numbers, prepend=-1)).tolist(), len(recordings)]
    return ((first, recordings[first:stop]) for first, stop in pairwise(cuts))
