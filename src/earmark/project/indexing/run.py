"""One pass of indexing: decide what each file is, write its vectors, and commit as it goes."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from earmark import audio
from earmark.audio import AudioError, AudioInfo, AudioStretch
from earmark.errors import EarmarkError
from earmark.project.core.workspace import Workspace
from earmark.project.indexing import places, roots, site_table, tidying
from earmark.project.indexing.backlog import Backlog
from earmark.project.indexing.bands import BandKeeper
from earmark.project.indexing.measured import with_faults
from earmark.project.indexing.opening import index_opening
from earmark.project.indexing.pipeline import File, Piece, Pipeline
from earmark.project.indexing.relocating import Identities
from earmark.project.indexing.writing import PieceWriter
from earmark.store import Recording, VectorWriter
from earmark.store.recordings import SetAside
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
    set_aside: list[SetAside] = field(default_factory=list)  # those of the removed that had answers


class _Stopped(Exception):
    pass


class IndexRun:
    """`carry_out` embeds what needs it, and gives the summary. It may raise `BandWidened`."""

    def __init__(
        self,
        workspace: Workspace,
        walked: list[Path],
        writer: VectorWriter,
        workers: Workers,
        bands: BandKeeper,
        *,
        device: str | None,
        on_progress: Callable[[IndexProgress], None] | None,
        stop: threading.Event | None,
    ) -> None:
        self._store, self._cache = workspace.store, workspace.cache
        self._walked, self._vector_writer, self._bands = walked, writer, bands
        self._on_progress, self._stop = on_progress, stop
        self._pipeline = Pipeline(workers, workspace.embedder.on(device), workspace.windowing, self._tick)
        self._pieces = PieceWriter(self._store, writer)
        self._identities = Identities()
        self._backlog = Backlog(self._store)
        self._summary = IndexSummary()
        self._relinked: list[Recording] = []  # this and the next two wait for a commit
        self._checksums: list[tuple[int, bytes]] = []
        self._errors: list[AudioError] = []
        self._unmeasured: list[tuple[Recording, AudioInfo]] = []  # those with vectors of format 1
        self._skipped: set[Path] = set()
        self._next_commit = self._next_report = 0.0
        self._sites: dict[PurePath, str | None] = {}
        self._settled_sites: dict[PurePath, str] = {}
        self._files_done = self._probed_bytes = 0
        self._done_s = self._probed_s = 0.0

    def carry_out(self, *, forget_missing: bool) -> IndexSummary:
        try:
            index_opening(self._store, self._walked, self._vector_writer, self._pipeline, self._bands)
            self._look_for_files()
            with closing(self._backlog):
                for piece in self._pipeline.embed_stretches(self._to_embed()):
                    self._write(piece)
            self._commit()
            self._measure_old_recordings()
            self._tidy(forget_missing)
        except _Stopped:
            self._summary.stopped = True
        except EarmarkError:
            with suppress(EarmarkError):
                self._commit()
            raise
        self._commit()
        self._report()
        self._identities.copies.save()
        return self._summary

    def _look_for_files(self) -> None:
        store = self._store
        known = store.recordings.all(None)
        self._identities = Identities(known, self._cache / "copies.json", store.vectors.audio_checksums)
        self._settled_sites = places.folder_sites(self._identities.at.values(), places.last_settled(store))
        self._backlog.search(self._walked, self._identities)

    def _to_embed(self) -> Iterator[AudioStretch]:
        for file, info in self._pipeline.probe(self._to_probe()):
            self._probed_bytes += file.size
            try:
                if isinstance(info, AudioError):
                    raise info
                recording = self._at_site(self._identities.identify(file, info, self._pipeline))
            except AudioError as error:
                self._identities.retire(file.path)
                self._skip(AudioError(file.path, error.reason))
                self._files_done += 1
                continue
            audio.save_seek_table(self._cache, file.path, info.seek_table)
            self._probed_s += info.duration_s
            if recording.first_row is None or recording.indexed_s is not None:
                self._pipeline.band = self._bands.admit(info)
                if first_window := self._pieces.expect(recording):
                    self._done_s += recording.indexed_s or 0
                yield from audio.stretches(file.path, info, self._pipeline.windowing, first_window)
            else:
                self._relinked.append(recording)
                if recording.faults is None:
                    self._unmeasured.append((recording, info))
                else:
                    self._count_done(recording)

    def _to_probe(self) -> Iterator[File]:
        for found in self._backlog.take(self._tick):
            if isinstance(found, AudioError):
                self._skip(found)
            else:
                yield found

    def _at_site(self, recording: Recording) -> Recording:
        """Name a new site from the folders found so far, looking again whenever they are a tenth more."""
        if recording.site:
            return recording
        folders = self._backlog.folders
        if recording.path.parent not in self._sites and len(folders) > 1.1 * len(self._sites):
            self._sites = audio.sites_of(folders.copy(), settled=self._settled_sites)
        is_settled = 0 < recording.id <= places.last_settled(self._store)
        return recording if is_settled else places.at_site(recording, self._sites)

    def _write(self, piece: Piece) -> None:
        recording = self._pieces.write(piece)
        self._done_s += piece.share * recording.duration_s
        self._files_done += piece.is_last
        if isinstance(piece.vectors, AudioError):
            self._identities.retire(piece.path)
            self._skip(piece.vectors)
        elif piece.is_last:
            self._summary.indexed += 1
            self._summary.hours += recording.duration_s / 3600

    def _measure_old_recordings(self) -> None:
        """Find the faults of recordings that were embedded before Earmark looked for any."""
        results = self._pipeline.measure((recording.path, info) for recording, info in self._unmeasured)
        for (recording, _), (_, measured) in zip(self._unmeasured, results, strict=True):
            if not isinstance(measured, AudioError):
                self._relinked.append(with_faults(recording, measured.spans))
                self._checksums.append((recording.id, measured.checksums))
            self._count_done(recording)

    def _tidy(self, forget_missing: bool) -> None:
        """With every file seen, settle those that are gone or skipped, and the clocks and sites."""
        store, identities = self._store, self._identities
        for error in tidying.prefer_originals(store, identities, self._pipeline):
            self._skip(error)
        self._skipped -= identities.at.keys()
        deleted, unreachable = roots.absentees(identities.at, self._backlog.seen)
        for place, paths in unreachable.items():
            if forget_missing:
                deleted += paths
            else:
                self._skip(AudioError(place, roots.MISSING))
        for path in deleted:
            identities.retire(path)
        self._commit()
        last_settled = places.last_settled(store)
        with store.transaction():
            tidying.settle_skipped_and_roots(store, identities, self._walked, self._skipped)
            places.settle(store)
            site_table.apply_saved_rules(store, after_id=last_settled)
            self._bands.settle()

    def _count_done(self, recording: Recording) -> None:
        self._files_done += 1
        self._done_s += recording.duration_s

    def _skip(self, error: AudioError) -> None:
        self._errors.append(error)
        self._skipped.add(error.path)

    def _tick(self) -> None:
        if self._stop is not None and self._stop.is_set():
            raise _Stopped
        has_news = self._pieces.has_news or self._relinked or self._errors
        if has_news and time.monotonic() >= self._next_commit:
            self._commit()
        if time.monotonic() >= self._next_report:
            self._report()

    def _commit(self) -> None:
        # Until the first vectors are in, nothing is held back: a person may be waiting for them.
        if self._pieces.has_news or self._next_commit or self._relinked:
            self._next_commit = time.monotonic() + _COMMIT_EVERY_S
        recordings, retired = self._store.recordings, self._identities.retired
        with self._store.transaction():
            for recording_id in retired:
                recordings.update(recording_id, standing="replaced")
            for recording in self._relinked:
                recordings.save(recording)
            self._store.vectors.save_audio_checksums(self._checksums)
            recordings.unskip(recording.path for recording in self._relinked)
            for error in self._errors:
                recordings.skip(error.path, error.reason)
        for saved in (retired, self._relinked, self._checksums, self._errors):
            saved.clear()
        self._pieces.commit()
        self._summary.moved = len(self._identities.vacated)
        self._summary.skipped = len(self._skipped)

    def _report(self) -> None:
        self._next_report = time.monotonic() + _REPORT_EVERY_S
        if self._on_progress:
            files, total_bytes = self._backlog.files, self._backlog.bytes
            total_s = self._probed_s * total_bytes / max(1, self._probed_bytes)
            hours = (self._done_s / 3600, max(self._done_s, total_s) / 3600)
            self._on_progress(IndexProgress(self._files_done, files, *hours, len(self._skipped)))
