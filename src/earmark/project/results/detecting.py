"""Every occurrence of a project's sounds: the calls in the model's windows, corrected by people's answers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from earmark.audio import AudioError
from earmark.audio.decoder import Samples
from earmark.errors import EarmarkError
from earmark.formats import Event
from earmark.learning.edges import EdgeModel
from earmark.learning.edges.corrections import Corrections
from earmark.learning.events import Records, in_order, new_events
from earmark.learning.pool import Floats
from earmark.project.core.clip import Clip
from earmark.project.core.selection import Selection
from earmark.project.core.workspace import Workspace
from earmark.project.model.snapshot import Snapshot
from earmark.project.results.call_cache import remembered
from earmark.project.results.detections import Detections
from earmark.project.results.edges import EdgeTeacher, edge_model, file_windowing, recording_audio
from earmark.project.results.finding import Seconds
from earmark.project.results.listening import CallReader
from earmark.project.results.marks import corrections_by_label
from earmark.project.results.options import EventOptions
from earmark.project.results.recording_events import ScoredWindows, calls_of_stretch, recording_events
from earmark.project.results.scanning import ScoredBatch, batches
from earmark.store import Recording


class DetectProgress(NamedTuple):
    """How far `detect` has come through the recordings."""

    hours_done: float
    hours_total: float


OnProgress = Callable[[DetectProgress], None]


@dataclass(frozen=True)
class Timeline:
    """One recording's windows, with their probabilities (windows by classes), and its events."""

    start_s: Seconds
    end_s: Seconds
    scores: Floats
    thresholds: Floats
    events: list[Event]


def detect(
    workspace: Workspace,
    snapshot: Snapshot,
    options: EventOptions | None = None,
    selection: Selection | None = None,
    on_progress: OnProgress = lambda _: None,
) -> Detections:
    """Search the recordings of the snapshot's pool, or those in a selection."""
    if not any(snapshot.answers.settled()):
        raise EarmarkError(
            f"{workspace.folder} has no answers to learn from. Run `earmark label` or `earmark import`."
        )
    selection = selection or Selection()
    by_id = {each.id: each for each in workspace.store.recordings.all(None)}
    indexed = [by_id[each] for each in snapshot.pool.recording_ids.tolist()]
    recordings = selection.recordings(indexed)
    search = EventSearch(workspace, snapshot, options or EventOptions(), on_progress)
    found = search.detections(recordings)
    notes = [*found.notes, *selection.notes(indexed)]
    return replace(found, records=selection.events(found.records, recordings), notes=notes)


def timeline(workspace: Workspace, snapshot: Snapshot, recording_id: int) -> Timeline:
    """Search one recording alone."""
    recording = workspace.store.recordings.get(recording_id)
    if not snapshot.pool.rows_of(recording_id):
        raise EarmarkError(f"{recording.file} is not indexed yet.")
    batch = ScoredBatch(snapshot, [recording])
    records = EventSearch(workspace, snapshot, EventOptions()).events(batch)
    windows = batch.windows(0)
    events = _as_events(snapshot, recording, records)
    return Timeline(windows.start_s, windows.end_s, windows.scores, snapshot.thresholds, events)


def calls_in(workspace: Workspace, snapshot: Snapshot, clip: Clip, column: int) -> list[Event]:
    """The calls of a class in a clip, supposing that it holds some. None if its audio is away."""
    profile, recording = EdgeTeacher(workspace, snapshot).profile(column), clip.recording
    with suppress(AudioError), recording_audio(workspace, recording) as read:
        reader = CallReader(read, file_windowing(workspace, recording).speed)
        records = calls_of_stretch(reader, profile, clip.start_s, clip.end_s, recording.duration_s)
        records["label"] = column
        return [replace(event, score=None) for event in _as_events(snapshot, recording, records)]
    return []


class EventSearch:
    """Finds the events of a project's recordings, and reads only the audio that it has not read before."""

    def __init__(
        self,
        workspace: Workspace,
        snapshot: Snapshot,
        options: EventOptions,
        on_progress: OnProgress = lambda _: None,
    ) -> None:
        self._workspace, self._snapshot, self._options = workspace, snapshot, options
        self._on_progress = on_progress
        self._windowing, self._cache = workspace.windowing, workspace.cache
        self._unread: dict[int, AudioError] = {}
        self._done_s, self._total_s, self._reported_s = 0.0, 0.0, 0.0

    def detections(self, recordings: Sequence[Recording]) -> Detections:
        """The events of these recordings, which are in the pool's order."""
        snapshot, records, summaries = self._snapshot, [], []
        self._total_s = sum(each.duration_s for each in recordings)
        for first, batch in batches(snapshot, recordings):
            events = self.events(batch)
            events["recording"] += first
            records.append(events)
            summaries.append(batch.summary())
        peaks, means, unknown_share, unfamiliar_s = map(np.concatenate, zip(*summaries, strict=True))
        return Detections(
            *(np.concatenate(records), recordings, snapshot.class_names, peaks),
            exclusive=snapshot.classifier.exclusive,
            partial=self._workspace.partial,
            notes=[*snapshot.notes, *self.notes()],
            means=means,
            unknown_share=unknown_share,
            unfamiliar_s=unfamiliar_s,
            channel=self._windowing.channel,
        )

    def events(self, batch: ScoredBatch) -> Records:
        """The batch's events. Their `recording` is a position in it."""
        if self._options.edges == "windows":
            return batch.window_events(self._options)
        found = [new_events(0)]
        for at, recording in enumerate(batch.recordings):
            if batch.flagged[at] or self._snapshot.answers.recording(recording.id).present:
                windows = batch.windows(at)
                said = corrections_by_label(self._snapshot, recording.id, windows)
                found.append(self._calls(recording, windows, said))
                found[-1]["recording"] = at
            self._done_s += recording.duration_s
            self._report(0.0)
        return in_order(found)

    def guessed(self, recording: Recording, windows: ScoredWindows) -> Records:
        """The events of one recording's windows, with no answer to override them."""
        return self._calls(recording, windows, {})

    @cached_property
    def _edges(self) -> EdgeModel:
        return edge_model(self._workspace, self._snapshot)

    def _calls(self, recording: Recording, windows: ScoredWindows, said: dict[int, Corrections]) -> Records:
        windowing = self._windowing.for_file(recording.expansion)
        try:
            if self._options.edges == "calls":
                with self._reader(recording, windowing.speed) as reader:
                    return recording_events(windows, said, self._edges, self._options, windowing, reader)
        except AudioError as error:
            self._unread[recording.id] = error
        return recording_events(windows, said, None, self._options, windowing, CallReader.deaf())

    @contextmanager
    def _reader(self, recording: Recording, speed: float) -> Iterator[CallReader]:
        about = recording.fingerprint, self._windowing.channel, speed
        path = self._cache / "calls" / f"{recording.id}.json"
        with (
            recording_audio(self._workspace, recording) as audio,
            remembered(path, about, self._edges.fingerprints) as known,
        ):

            def read(start_s: float, end_s: float) -> tuple[Samples, int]:
                self._report(min(end_s, recording.duration_s))
                return audio(start_s, end_s)

            yield CallReader(read, speed, known)

    def _report(self, into_s: float) -> None:
        if self._done_s + into_s > self._reported_s:
            self._reported_s = self._done_s + into_s
            self._on_progress(DetectProgress(self._reported_s / 3600, self._total_s / 3600))

    def notes(self) -> list[str]:
        """What the user should know of the audio that it has tried to read."""
        if not self._unread:
            return []
        first = next(iter(self._unread.values()))
        return [
            "Recordings whose audio could not be read have events with their windows' edges and no "
            f"measurements: {len(self._unread):,}. The first is {first.path}: {first.reason}."
        ]


def _as_events(snapshot: Snapshot, recording: Recording, records: Records) -> list[Event]:
    no_scores = np.empty((1, 0), np.float32)
    exclusive = snapshot.classifier.exclusive
    return list(Detections(records, [recording], snapshot.class_names, no_scores, exclusive))
