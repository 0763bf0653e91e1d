"""Search recordings that no project holds, with an exported model."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark import audio
from earmark.audio import AudioError, AudioInfo
from earmark.audio.excerpts import RecordingAudio
from earmark.errors import EarmarkError
from earmark.files import common_parent
from earmark.learning.events import in_order
from earmark.project.indexing import places
from earmark.project.indexing.measured import with_faults
from earmark.project.indexing.pipeline import File, Piece, Pipeline
from earmark.project.indexing.relocating import distinct
from earmark.project.indexing.updating import IndexProgress
from earmark.project.portable.journal import JournalEntry, PredictSettings, Searched
from earmark.project.portable.loaded import LoadedModel
from earmark.project.portable.scoring import EmbeddedWindows, RollingScorer
from earmark.project.portable.searching import RecordingSearch
from earmark.project.results.options import EventOptions
from earmark.project.results.recording_events import ScoredWindows
from earmark.store import Recording, Skipped
from earmark.store.recordings import FaultSpan
from earmark.workers import open_workers

ShowProgress = Callable[[IndexProgress], None]


class Probed(NamedTuple):
    """What some files turned out to be."""

    recordings: list[Recording]
    infos: Mapping[Path, AudioInfo]
    errors: list[AudioError]  # files that cannot be read, and copies


@contextmanager
def open_pipeline(
    model: LoadedModel,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    device: str | None = None,
    stop: threading.Event | None = None,
) -> Iterator[Pipeline]:
    """Workers that embed as the project did. Once `stop` is set, waiting raises `CancelledError`."""

    def on_wait() -> None:
        if stop and stop.is_set():
            raise CancelledError

    with open_workers(workers, scheduler) as pool:
        yield Pipeline(pool, model.embedder.on(device), model.windowing, on_wait, band=model.band)


def predict(
    model: LoadedModel,
    settings: PredictSettings,
    roots: Sequence[Path],
    pipeline: Pipeline,
    on_progress: ShowProgress,
) -> Iterator[JournalEntry]:
    """What each recording below these paths holds, as soon as it is known."""
    files, errors = list_files(roots)
    probed = probe(pipeline, files)
    errors += probed.errors
    name = namer(roots)
    searched_any = False
    for each in search(
        model, settings.options, pipeline, settle(probed.recordings, name), probed, on_progress
    ):
        if isinstance(each, AudioError):
            errors.append(each)
        else:
            searched_any = True
            yield each
    if not searched_any:
        raise no_audio(roots, errors)
    yield from (skipped(error, name) for error in errors)


def score(
    model: LoadedModel, pipeline: Pipeline, recordings: Sequence[Recording], probed: Probed
) -> Iterator[tuple[Recording, ScoredWindows] | AudioError]:
    """These of the probed recordings, in order, with all their windows' scores before any are events."""
    for recording, pieces in _pieces(pipeline, recordings, probed):
        try:
            yield _score_one(model, recording, pieces)
        except AudioError as error:
            yield error


def list_files(roots: Sequence[Path]) -> tuple[list[File], list[AudioError]]:
    """The recordings below some paths, and what could not be looked at."""
    files, errors = [], list[AudioError]()
    for path in dict.fromkeys(audio.find_recordings(roots, on_error=errors.append)):
        try:
            files.append(File.at(path))
        except AudioError as error:
            errors.append(error)
    return files, errors


def probe(pipeline: Pipeline, files: Sequence[File], known: Sequence[Recording] = ()) -> Probed:
    """Examine files. A copy of another of them, or of a `known` recording, is an error."""
    recordings, infos, errors = [], {}, []
    for file, info in distinct(pipeline, files, known):
        if isinstance(info, AudioError):
            errors.append(info)
        else:
            recordings.append(places.describe(file, info))
            infos[file.path] = info
    return Probed(recordings, infos, errors)


def settle(recordings: Sequence[Recording], name: Callable[[Path], str]) -> list[Recording]:
    """The recordings with their names, clocks and sites, which depend on one another."""
    return [each._replace(file=name(each.path)) for each in places.settled(recordings)]


def search(
    model: LoadedModel,
    options: EventOptions,
    pipeline: Pipeline,
    recordings: Sequence[Recording],
    probed: Probed,
    on_progress: ShowProgress,
) -> Iterator[Searched | AudioError]:
    """Search these of the probed recordings, in order."""
    for recording, pieces in _pieces(pipeline, recordings, probed, on_progress):
        try:
            yield _search_one(model, options, recording, pieces)
        except AudioError as error:
            yield error


def namer(roots: Sequence[Path], others: Iterable[Path] = ()) -> Callable[[Path], str]:
    """A file's name in tables: its path below the common parent of what was named, and of `others`."""
    parent = common_parent([*roots, *{path.parent for path in others}])

    def name(path: Path) -> str:
        below = path.relative_to(parent) if parent else path
        return os.fsencode(below.as_posix()).decode(errors="replace")

    return name


def skipped(error: AudioError, name: Callable[[Path], str]) -> Skipped:
    """A file that was not searched, as it is reported."""
    return Skipped(name(error.path), error.reason, error.path)


def no_audio(roots: Sequence[Path], errors: Sequence[AudioError]) -> EarmarkError:
    """The error for a run that could search nothing."""
    place, cause = ", ".join(map(str, roots[:3])), errors[0] if errors else "Name a folder of recordings."
    return EarmarkError(f"Found no audio that could be read in {place}. {cause}")


def _pieces(
    pipeline: Pipeline,
    recordings: Sequence[Recording],
    probed: Probed,
    on_progress: ShowProgress = lambda _: None,
) -> Iterator[tuple[Recording, Iterator[Piece]]]:
    """Each recording with its vectors. Take a recording's pieces before asking for the next recording."""
    by_path = {each.path: each for each in recordings}
    total_hours = sum(each.duration_s for each in recordings) / 3600

    def shown() -> Iterator[Piece]:
        done, hours = 0, 0.0
        for piece in pipeline.embed((path, probed.infos[path]) for path in by_path):
            done, hours = done + piece.is_last, hours + piece.share * by_path[piece.path].duration_s / 3600
            on_progress(IndexProgress(done, len(by_path), hours, total_hours, len(probed.errors)))
            yield piece

    return ((by_path[path], pieces) for path, pieces in groupby(shown(), attrgetter("path")))


class _Embedded:
    """A recording's pieces as windows, with whether they are its last. `recording` then gains its faults."""

    def __init__(self, model: LoadedModel, recording: Recording, pieces: Iterator[Piece]) -> None:
        self.recording, self._pieces = recording, pieces
        self.windowing = model.windowing.for_file(recording.expansion)

    def __iter__(self) -> Iterator[tuple[EmbeddedWindows, bool]]:
        faults, count = list[FaultSpan](), 0
        for piece in self._pieces:
            if isinstance(piece.vectors, AudioError):
                raise piece.vectors
            positions = count + np.arange(len(piece.vectors))
            start_s, end_s = self.windowing.bounds(positions, self.recording.duration_s)
            yield EmbeddedWindows(start_s, end_s, piece.vectors, audio.is_dead(piece.faults)), piece.is_last
            faults += piece.measured.spans
            count += len(positions)
            if piece.is_last:  # to look for a further piece would wait for the next recording's first
                break
        self.recording = with_faults(self.recording, faults)._replace(windows=count)


def _search_one(
    model: LoadedModel, options: EventOptions, recording: Recording, pieces: Iterator[Piece]
) -> Searched:
    embedded = _Embedded(model, recording, pieces)
    with RecordingAudio(recording.path, embedded.windowing.channel) as read:
        searching = RecordingSearch(model, options, embedded.windowing, read)
        found = [searching.push(windows, last=is_last) for windows, is_last in embedded]
    return searching.result(embedded.recording, in_order(found))


def _score_one(
    model: LoadedModel, recording: Recording, pieces: Iterator[Piece]
) -> tuple[Recording, ScoredWindows]:
    embedded, scorer = _Embedded(model, recording, pieces), RollingScorer(model.scorer)
    settled = filter(None, (scorer.push(windows, last=is_last) for windows, is_last in embedded))
    parts = [(each.start_s, each.end_s, judged.scores, judged.unknown) for each, judged in settled]
    start_s, end_s, scores, unknown = map(np.concatenate, zip(*parts, strict=True))
    return embedded.recording, ScoredWindows(start_s, end_s, scores, model.decide(scores), unknown)
