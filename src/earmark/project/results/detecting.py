"""Every occurrence of a project's sounds: the model's windows, corrected by people's answers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from earmark.errors import EarmarkError, UsageError
from earmark.formats import Event
from earmark.learning.events import Heard, find_events, spans
from earmark.learning.pool import Floats
from earmark.project.answers.log import Verdicts
from earmark.project.audit import record as audit_record
from earmark.project.results.detections import Detections
from earmark.store import Recording

if TYPE_CHECKING:
    from earmark.project.project import Project

_WINDOWS_AT_ONCE, _SCORES_AT_ONCE = 250_000, 10_000_000
_WHOLE_S = 1e-3


@dataclass(frozen=True)
class Timeline:
    """One recording's windows, with their probabilities (windows by classes), and its events."""

    start_s: NDArray[np.float64]
    end_s: NDArray[np.float64]
    scores: Floats
    thresholds: Floats
    events: list[Event]


def detect(project: "Project", *, threshold: float | Mapping[str, float] | None = None) -> Detections:
    """Search every indexed recording. `threshold` replaces the model's own, for all classes or by name."""
    detector = Detector(project, threshold)
    if not detector.answers:
        raise EarmarkError(
            f"{project.folder} has no answers to learn from. Run `earmark label` or `earmark import`."
        )
    pool = detector.pool
    recordings = [each for each in project.store.recordings.indexed() if pool.rows_of(each.id)]
    if not recordings:
        raise EarmarkError(f"{project.folder} has no indexed recordings. Run `earmark index AUDIO`.")
    records, peaks = [], []
    for first, batch in _batches(recordings, min(_WINDOWS_AT_ONCE, _SCORES_AT_ONCE // len(detector.classes))):
        scores, events = detector.search(batch)
        events["recording"] += first
        records.append(events)
        peaks.append(np.maximum.reduceat(scores, np.cumsum([0, *(each.windows for each in batch[:-1])])))
    return detector.detections(np.concatenate(records), recordings, np.concatenate(peaks))


def timeline(project: "Project", recording_id: int) -> Timeline:
    """Search one recording alone."""
    detector, recording = Detector(project), project.store.recordings.get(recording_id)
    if not (rows := detector.pool.rows_of(recording_id)):
        raise EarmarkError(f"{recording.file} is not indexed yet.")
    scores, events = detector.search([recording])
    places = detector.pool.places(np.array(rows))
    found = detector.detections(events, [recording], scores.max(axis=0, keepdims=True))
    return Timeline(places.start_s, places.end_s, scores, detector.thresholds, list(found))


class Detector:
    """The model and the answers at one moment."""

    def __init__(self, project: "Project", threshold: float | Mapping[str, float] | None = None) -> None:
        self.partial = project.partial
        self.answers: dict[int, list[tuple[float, float, Verdicts]]] = defaultdict(list)
        with project.labelling.ledger() as ledger:
            self.classifier, self.pool, self.classes = project.classifier(), project.pool, ledger.classes
            for (recording_id, start_s, end_s), verdicts in ledger.in_force.items():
                self.answers[recording_id].append((start_s, end_s, verdicts))
            heard = {each for said in ledger.settled.values() for each in said if said[each] == "yes"}
            self.thresholds, self.notes = audit_record.thresholds_in_force(project, self.classifier)
        self.taught = np.array([class_id in heard for class_id, _ in self.classes])
        self.notes += [
            f"The model has had no example of {name}, so it was not searched for."
            for class_id, name in self.classes
            if class_id not in heard
        ]
        if threshold is not None:
            if self.classifier.exclusive:
                raise UsageError("Exclusive classes have no threshold: each window gets its likeliest class.")
            given = threshold if isinstance(threshold, Mapping) else dict.fromkeys(project.classes, threshold)
            for name, value in given.items():
                if not 0 <= value <= 1:
                    raise UsageError(f"A threshold is a probability from 0 to 1, not {value}.")
                self.thresholds[project.column(name)] = value

    def search(self, batch: Sequence[Recording]) -> tuple[Floats, NDArray[Any]]:
        """The windows' probabilities, and the events, of recordings that are next to each other."""
        start, stop = self.pool.rows_of(batch[0].id).start, self.pool.rows_of(batch[-1].id).stop
        scores = self.classifier.scan(self.pool, start, stop)
        present = self.classifier.decide(scores) if self.classifier.exclusive else scores >= self.thresholds
        present &= self.taught
        # Only flagged windows and their neighbours shape an event, so the rest need no times.
        flagged = np.pad(present.any(axis=1), 1)
        near = np.flatnonzero(flagged[:-2] | flagged[1:-1] | flagged[2:])
        places = self.pool.places(start + near)
        whose = np.searchsorted(np.cumsum([each.windows for each in batch]), near, side="right")
        windows = spans(whose, places.start_s, places.end_s)
        return scores, find_events(windows, scores[near], present[near], self._heard(batch))

    def detections(self, records: NDArray[Any], recordings: list[Recording], peaks: Floats) -> Detections:
        names = [name for _, name in self.classes]
        return Detections(
            records, recordings, names, peaks, self.classifier.exclusive, self.partial, self.notes
        )

    def _heard(self, batch: Sequence[Recording]) -> list[Heard]:
        said: dict[tuple[int, str], list[tuple[int, float, float]]] = defaultdict(list)
        for at, recording in enumerate(batch):
            for start_s, end_s, verdicts in self.answers.get(recording.id, ()):
                whole = recording.windows > 1 and end_s - start_s > recording.duration_s - _WHOLE_S
                if self.classifier.exclusive and "yes" in verdicts.values() and not whole:
                    verdicts = {each.id: verdicts.get(each.id, "no") for each in self.classes}
                for class_id, verdict in verdicts.items():
                    kind = "somewhere" if whole and verdict == "yes" else verdict
                    said[class_id, kind].append((at, start_s, end_s))
        return [
            Heard._make(spans(*np.reshape(said[class_id, kind], (-1, 3)).T) for kind in Heard._fields)
            for class_id, _ in self.classes
        ]


def _batches(recordings: Sequence[Recording], windows: int) -> Iterator[tuple[int, Sequence[Recording]]]:
    """Whole recordings, about so many windows at a time, each batch with the index of its first."""
    numbers = np.cumsum([each.windows for each in recordings]) // windows
    cuts = [*np.flatnonzero(np.diff(numbers, prepend=-1)).tolist(), len(recordings)]
    return ((first, recordings[first:stop]) for first, stop in pairwise(cuts))
