"""One pass of indexing: decide what each file is, write its vectors, and commit as it goes."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from earmark import audio
from earmark.audio import AudioError, AudioInfo
from earmark.embedders import Embedder
from earmark.errors import EarmarkError
from earmark.project.core.workspace import Workspace
from earmark.project.indexing import places, roots
from earmark.project.indexing.backlog import Backlog
from earmark.project.indexing.measured import with_faults
from earmark.project.indexing.pipeline import File, Piece, Pipeline
from earmark.project.indexing.relocating import COPY, Identities
from earmark.store import Recording, VectorWriter
from earmark.store.recordings import FaultSpan
from earmark.workers import Workers

_COMMIT_EVERY_S = 1.0
_REPORT_EVERY_S = 0.1


@dataclass(frozen=True)
class IndexProgress:
    """Of the files that this run has to look at. The totals are estimates, which grow as files are found."""

    files_done: int
    files_total: int
    hours_done: float
    hours_total: float
    skipped: int


@dataclass
class IndexSummary:
    """What one run did."""

    indexed: int = 0  # recordings embedded
    hours: float = 0.0
    moved: int = 0  # found at a new path
    removed: int = 0  # deleted or replaced; their answers wait in case they return
    skipped: int = 0
    stopped: bool = False
    warnings: list[str] = field(default_factory=list)


class _Stopped(Exception):
    pass


class Run:
    def __init__(
        self,
        workspace: Workspace,
        walked: list[Path],
        writer: VectorWriter,
        workers: Workers,
        embedder: Embedder,
        on_progress: Callable[[IndexProgress], None] | None,
        stop: threading.Event | None,
    ) -> None:
        self._store, self._walked, self._writer = workspace.store, walked, writer
        self._on_progress, self._stop, self._cache = on_progress, stop, workspace.cache
        self.identities = Identities(self._store.recordings.all(None), self._cache / "copies.json")
        self._pipeline = Pipeline(workers, embedder, workspace.windowing, self._tick)
        self._backlog = Backlog(self._store, walked, self.identities)
        self._summary = IndexSummary()
        self._begun: deque[Recording] = deque()
        self._relinked: list[Recording] = []  # this and the next wait for a commit
        self._errors: list[AudioError] = []
        self._spans: list[FaultSpan] = []
        self._skipped: set[Path] = set()
        self._committed = self._uncommitted = 0
        self._next_commit = self._next_report = 0.0
        self._sites: dict[PurePath, str | None] = {}
        self._files_done = self._probed_bytes = 0
        self._done_s = self._probed_s = 0.0

    def carry_out(self) -> IndexSummary:
        try:
            with closing(self._backlog):
                for piece in self._pipeline.embed(self._to_embed()):
                    self._write(piece)
        except _Stopped:
            self._summary.stopped = True
        except EarmarkError:
            with suppress(EarmarkError):
                self._commit()
            raise
        self._commit()
        self._report()
        self.identities.save()
        return self._summary

    def tidy(self, forget_missing: bool) -> None:
        """With every file seen, settle those that are gone, the list of skipped files, and the sites."""
        store, identities, walked = self._store, self.identities, set(self._walked)
        deleted, unreachable = roots.absentees(identities.at, self._backlog.seen)
        for place, paths in unreachable.items():
            if forget_missing:
                deleted += paths
            else:
                self._skip(AudioError(place, roots.MISSING))
        for path in deleted:
            identities.retire(path)
        self._save_changes()
        stale, held = [], list(identities.at)
        for _, reason, path in store.recordings.skipped():
            looked_at = reason == roots.MISSING or roots.is_below(path, walked) or not os.path.lexists(path)
            if looked_at and path not in self._skipped:
                stale.append(path)
            elif reason != roots.MISSING and not reason.startswith(COPY):
                held.append(path)
        store.recordings.unskip(stale)
        roots.finish(store, self._walked, held, identities.vacated)
        places.settle_sites(store, store.recordings.all())

    def _to_embed(self) -> Iterator[tuple[Path, AudioInfo]]:
        for file, info in self._pipeline.probe(self._to_probe()):
            self._probed_bytes += file.size
            try:
                if isinstance(info, AudioError):
                    raise info
                recording = self._at_site(self.identities.identify(file, info, self._pipeline))
            except AudioError as error:
                self.identities.retire(file.path)
                self._skip(AudioError(file.path, error.reason))
                self._files_done += 1
                continue
            audio.save_seek_table(self._cache, file.path, info.seek_table)
            self._probed_s += info.duration_s
            if recording.first_row is None:
                self._begun.append(recording)
                yield file.path, info
            else:
                self._relinked.append(recording)
                self._files_done += 1
                self._done_s += info.duration_s

    def _to_probe(self) -> Iterator[File]:
        for found in self._backlog.take(self._tick):
            if isinstance(found, AudioError):
                self._skip(found)
            else:
                yield found

    def _at_site(self, recording: Recording) -> Recording:
        """Name the site from the folders found so far, looking again whenever they are a tenth more."""
        folders = self._backlog.folders
        if recording.path.parent not in self._sites and len(folders) > 1.1 * len(self._sites):
            self._sites = audio.sites_of(folders.copy())
        return places.at_site(recording, self._sites)

    def _write(self, piece: Piece) -> None:
        recording = self._begun.popleft() if piece.is_last else self._begun[0]
        self._done_s += piece.share * recording.duration_s
        self._files_done += piece.is_last
        self._spans += piece.measured.spans
        if isinstance(piece.vectors, AudioError):
            self._spans = []
            self._writer.abandon()
            self.identities.retire(piece.path)
            self._skip(piece.vectors)
            return
        self._writer.append(piece.vectors)
        if piece.is_last:
            self._writer.finish(with_faults(recording, self._spans))
            self._spans = []
            self._summary.indexed += 1
            self._summary.hours += recording.duration_s / 3600

    def _skip(self, error: AudioError) -> None:
        self._errors.append(error)
        self._skipped.add(error.path)
        self._summary.skipped = len(self._skipped)

    def _tick(self) -> None:
        if self._stop is not None and self._stop.is_set():
            raise _Stopped
        changed = self._summary.indexed > self._committed or self._relinked or self._errors
        if changed and time.monotonic() >= self._next_commit:
            self._commit()
        if time.monotonic() >= self._next_report:
            self._report()

    def _commit(self) -> None:
        self._save_changes()
        self._writer.commit()
        self._committed = self._summary.indexed
        self._next_commit = time.monotonic() + (_COMMIT_EVERY_S if self._committed else 0)

    def _save_changes(self) -> None:
        recordings, retired = self._store.recordings, self.identities.retired
        with self._store.transaction():
            for recording_id in retired:
                recordings.update(recording_id, standing="replaced")
            for recording in self._relinked:
                recordings.save(recording)
            recordings.unskip(recording.path for recording in self._relinked)
            for error in self._errors:
                recordings.skip(error.path, error.reason)
        self._summary.removed += len(retired)
        self._summary.moved = len(self.identities.vacated)
        for saved in (retired, self._relinked, self._errors):
            saved.clear()

    def _report(self) -> None:
        self._next_report = time.monotonic() + _REPORT_EVERY_S
        if self._on_progress:
            files, total_bytes = self._backlog.files, self._backlog.bytes
            total_s = self._probed_s * total_bytes / max(1, self._probed_bytes)
            hours = (self._done_s / 3600, max(self._done_s, total_s) / 3600)
            self._on_progress(IndexProgress(self._files_done, files, *hours, self._summary.skipped))
