"""Keep a table up to date with recordings that go on arriving: `predict -o`, with --resume and --watch."""

import itertools
import shutil
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path

from earmark.audio import AudioError
from earmark.errors import EarmarkError
from earmark.files import refuse_overwrite
from earmark.project.indexing.pipeline import File, Pipeline
from earmark.project.portable import predicting
from earmark.project.portable.journal import JournalEntry, Searched
from earmark.project.portable.loaded import LoadedModel
from earmark.project.portable.outputs import GrowingOutput
from earmark.project.portable.predicting import Probed, ShowProgress
from earmark.project.portable.summary import PredictSummary
from earmark.project.portable.watching import Watcher
from earmark.store import Recording, Skipped

_LOOK_EVERY_S = 1.0
_IDLE_SHARE = 10  # a large folder is looked at less often, so that looking takes a tenth of the time


class Archive:
    """One run that writes an output."""

    def __init__(
        self,
        model: LoadedModel,
        output: GrowingOutput,
        roots: Sequence[Path],
        pipeline: Pipeline,
        on_progress: ShowProgress,
        on_entry: Callable[[JournalEntry], None],
    ) -> None:
        self._model, self._output, self._roots, self._pipeline = model, output, roots, pipeline
        self._on_progress, self._on_entry = on_progress, on_entry
        self._done: dict[Path, Recording] = {}
        self._tried: set[File] = set()  # in this run
        self._skipped: set[Path] = set()
        self._has_journal = False  # of its own, or of the run that it resumes
        self._in_step = False  # the output holds just what the journal does
        self._summary = PredictSummary(output.settings)

    def run(self, *, resume: bool, watch_until: threading.Event | None) -> PredictSummary:
        """Search what the output lacks, and with `watch_until` each new recording too, until that is set."""
        with self._output.journal.locked():
            self._begin(resume=resume)
            if watch_until is None:
                self._update()
            else:
                with suppress(CancelledError):
                    self._watch(watch_until)
            for entry in self._output.journal.entries():
                self._summary.add(entry)
        return self._summary

    def _begin(self, *, resume: bool) -> None:
        """Take up an earlier run's work, or else check that its output may be replaced."""
        output, journal = self._output, self._output.journal
        refuse_overwrite(output.path, [self._model.path])
        if not resume or not output.exists():
            output.refuse_replacing()
            return
        if not journal.path.is_file():
            raise EarmarkError(
                f"{output.path} cannot be added to, as {journal.path.name}, which lists what was searched, "
                "is not beside it. Choose another name, or replace it by leaving out --resume and --watch."
            )
        if difference := journal.settings().difference(output.settings):
            raise EarmarkError(
                f"{output.path} was made with another {difference}, so new rows would not match it. "
                "Use the same as before, or choose another name."
            )
        self._done = {each.recording.path: each.recording for each in journal.searched()}
        self._has_journal = True

    def _update(self) -> None:
        """Search every recording that the output lacks."""
        files, errors = predicting.list_files(self._roots)
        refuse_overwrite(self._output.path, (file.path for file in files))
        probed = self._probe(self._lacking(files))
        probed.errors.extend(errors)
        if not probed.recordings and not self._done:
            raise predicting.no_audio(self._roots, probed.errors)
        errors = self._add(probed)
        if not self._done:
            raise predicting.no_audio(self._roots, errors)

    def _watch(self, stop: threading.Event) -> None:
        """Search each recording once it is wholly written, until `stop` is set."""
        watcher = Watcher()
        self._add(Probed([], {}, []))
        while not stop.is_set():
            began = time.monotonic()
            files, _ = predicting.list_files([root for root in self._roots if root.exists()])
            ready = watcher.ready(self._lacking(files))
            pause_s = max(_LOOK_EVERY_S, _IDLE_SHARE * (time.monotonic() - began))
            if ready:
                self._add(self._probe(ready))
            stop.wait(pause_s)

    def _lacking(self, files: Sequence[File]) -> list[File]:
        """Those that are new, or have changed since they were searched or tried."""
        searched = {File(each.path, each.size, each.mtime_ns) for each in self._done.values()}
        return [file for file in files if file not in searched and file not in self._tried]

    def _probe(self, files: Sequence[File]) -> Probed:
        changed = {file.path for file in files}
        known = [recording for path, recording in self._done.items() if path not in changed]
        self._tried.update(files)
        return predicting.probe(self._pipeline, files, known)

    def _add(self, probed: Probed) -> list[AudioError]:
        """Search the probed recordings, and give the errors. Earlier rows are corrected first, if need be."""
        kept, new = self._kept_and_new(probed)
        name = predicting.namer(self._roots, (each.path for each in kept.values()))
        settled = predicting.settle([*kept.values(), *new], name)
        kept, new = dict(zip(kept, settled, strict=False)), settled[len(kept) :]
        self._output.expect([each.file for each in settled])
        retried = {*probed.infos, *(error.path for error in probed.errors)}
        if not self._in_step or kept != self._done or not retried.isdisjoint(self._skipped):
            self._rewrite(kept, retried)

        errors, options = [], self._output.settings.options
        found = predicting.search(self._model, options, self._pipeline, new, probed, self._on_progress)
        try:
            for each in itertools.chain(probed.errors, found):
                if isinstance(each, AudioError):
                    errors.append(each)
                self._write(predicting.skipped(each, name) if isinstance(each, AudioError) else each)
        finally:
            self._output.catch_up()
        return errors

    def _kept_and_new(self, probed: Probed) -> tuple[dict[Path, Recording], list[Recording]]:
        """The searched recordings whose rows stand, by the paths that they had, and those still to search."""
        kept = {path: each for path, each in self._done.items() if path not in probed.infos}
        by_content = {(each.fingerprint, each.size): each for each in kept.values()}
        new = []
        for recording in probed.recordings:
            if recording.path in self._done:
                self._summary.notes.append(f"{recording.path} has changed, so its rows were made again.")
            before = by_content.get((recording.fingerprint, recording.size))
            if before and before.heard_s and not before.path.exists():  # moved or renamed
                del by_content[recording.fingerprint, recording.size]
                kept[before.path] = recording._replace(faults=before.faults, windows=before.windows)
            else:
                new.append(recording)
        return kept, new

    def _rewrite(self, kept: Mapping[Path, Recording], retried: set[Path]) -> None:
        """Make the journal hold just these recordings, and the output what the journal holds."""
        output, journal = self._output, self._output.journal

        def entries() -> Iterator[JournalEntry]:
            for entry in journal.entries() if self._has_journal else ():
                if isinstance(entry, Searched) and entry.recording.path in kept:
                    yield entry._replace(recording=kept[entry.recording.path])
                elif isinstance(entry, Skipped) and self._in_step and entry.path not in retried:
                    yield entry

        if self._has_journal and output.exists() and output.was_edited():
            self._set_edited_aside()
        journal.rewrite(output.settings, entries())
        output.rebuild()
        self._done = {each.path: each for each in kept.values()}
        self._skipped -= retried
        self._has_journal = self._in_step = True

    def _set_edited_aside(self) -> None:
        path, copy = self._output.path, self._output.spare_path("edited")
        shutil.copy2(path, copy)
        self._summary.notes.append(f"{path} had been edited. That version is kept as {copy}.")

    def _write(self, entry: JournalEntry) -> None:
        self._output.journal.add(entry)
        if isinstance(entry, Searched):
            self._output.add(entry)
            self._done[entry.recording.path] = entry.recording
            self._summary.new_recordings += 1
        else:
            self._skipped.add(entry.path)
        self._on_entry(entry)
