"""Know a recording by its content, so that answers follow it through moves, copies and replacements."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from pathlib import Path

from earmark import audio
from earmark.audio import AudioError, AudioInfo, blaming
from earmark.project.indexing.changes import EXTENDED, has_grown, keeps_vectors, sampled_fingerprint
from earmark.project.indexing.copies import KnownCopies, originals_first
from earmark.project.indexing.pipeline import File, Pipeline
from earmark.project.indexing.places import describe
from earmark.store import Recording

_UNFINISHED_SUFFIXES = (".part", ".partial", ".filepart", ".crdownload", ".download", ".tmp")


class Identities:
    """The project's recordings by path and by content, with those that this run is adding.

    `checksums` gives those of a recording's windows, by its id.
    """

    def __init__(
        self,
        recordings: Iterable[Recording] = (),
        copies_file: Path | None = None,
        checksums: Callable[[int], bytes | None] = lambda _: None,
    ) -> None:
        self.at: dict[Path, Recording] = {}
        self.vacated: list[Path] = []  # where recordings have moved from
        self.retired: list[int] = []  # recordings whose audio has left their path, for the caller to save
        self.copies = KnownCopies(copies_file)
        self._checksums = checksums
        self._alike: dict[str, dict[str, Recording]] = defaultdict(dict)
        self._by_id: dict[int, Recording] = {}
        self._namesakes: dict[tuple[str, str], list[int]] = defaultdict(list)  # of the stored ones only
        for recording in recordings:
            if recording.standing != "example":
                self._remember(recording)
                self._namesakes[_final_name(recording.path)].append(recording.id)

    def is_indexed(self, file: File) -> bool:
        """Whether there is nothing to do for this file."""
        known = self.at.get(file.path)
        if known is None or known[:3] != file:
            return False
        return known.first_row is not None and known.indexed_s is None and known.faults is not None

    def identify(self, file: File, info: AudioInfo, pipeline: Pipeline) -> Recording:
        """The recording that a file holds, with a `first_row` if its vectors stand. A copy raises."""
        known, fingerprint = self._same_audio(file, info, pipeline)
        if known is None:
            known = self._beginning_of(file, info, pipeline)
            has_vectors = known is not None and known[:3] == file  # only its opening had been probed
        else:
            has_vectors = known.first_row is not None and keeps_vectors(
                known, self._checksums(known.id), file, info, pipeline
            )
        recording = describe(file, info, known)._replace(fingerprint=fingerprint)
        if not has_vectors:
            recording = recording._replace(first_row=None, indexed_s=None)
        if known and known.fingerprint != fingerprint:
            del self._alike[sampled_fingerprint(known)][known.fingerprint]
        if known and known.path != file.path:
            self.vacated.append(known.path)
            if self.at.get(known.path) is known:
                del self.at[known.path]
        if self.at.get(file.path) is not known:
            self.retire(file.path)
        self._remember(recording)
        return recording

    def retire(self, path: Path) -> None:
        """Set aside the recording that was at this path. Its answers wait for it to turn up again."""
        if gone := self.at.pop(path, None):
            self._remember(gone._replace(standing="replaced", first_row=None))
            if gone.id:
                self.retired.append(gone.id)

    def _remember(self, recording: Recording) -> None:
        self._alike[sampled_fingerprint(recording)][recording.fingerprint] = recording
        self._by_id[recording.id] = recording
        if recording.standing == "current":
            self.at[recording.path] = recording

    def _same_audio(self, file: File, info: AudioInfo, pipeline: Pipeline) -> tuple[Recording | None, str]:
        """The known recording that has come to be this file, if any, and the file's fingerprint."""
        alike, here = self._alike.get(info.fingerprint, {}), self.at.get(file.path)
        if here and here[:3] == file and here.fingerprint in alike:
            return here, here.fingerprint
        known = alike.get(info.fingerprint) or next(iter(alike.values()), None)
        if known is None:
            return None, info.fingerprint
        is_elsewhere = self._is_elsewhere(known, file, pipeline)
        if len(alike) == 1 and not is_elsewhere:
            return known, known.fingerprint
        with blaming(file.path):
            if is_elsewhere and known.path.samefile(file.path):
                raise self.copies.add(file, known)
        if not pipeline.look_at(file, audio.has_sound):
            return self._same_silence(file, info, pipeline)
        whole = pipeline.look_at(file, audio.whole_fingerprint)
        extended = f"{info.fingerprint}{EXTENDED}{whole}"
        known = alike.get(extended, known)
        if not self._is_elsewhere(known, file, pipeline):
            return known, known.fingerprint
        is_twin = known.fingerprint != extended and whole != pipeline.look_at(
            File.at(known.path), audio.whole_fingerprint
        )
        if is_twin:
            return None, extended
        raise self.copies.add(file, known)

    def _same_silence(self, file: File, info: AudioInfo, pipeline: Pipeline) -> tuple[Recording | None, str]:
        """A dead recorder writes the same samples into every file, so its files are known by their names."""
        namesakes = [each for each in self._named_like(file) if sampled_fingerprint(each) == info.fingerprint]
        moved = [each for each in namesakes if not self._is_elsewhere(each, file, pipeline)]
        if moved:
            known = max(moved, key=lambda each: _shared_ending(each.path, file.path))
            return known, known.fingerprint
        return None, f"{info.fingerprint}{EXTENDED}{file.mtime_ns}-{len(self._alike[info.fingerprint])}"

    def _beginning_of(self, file: File, info: AudioInfo, pipeline: Pipeline) -> Recording | None:
        """The known recording that this file has grown from, if any."""
        for known in self._named_like(file):
            is_gone = known.path == file.path or not os.path.lexists(known.path)
            if is_gone and has_grown(known, self._checksums(known.id), file, info, pipeline):
                return known
        return None

    def _named_like(self, file: File) -> Iterator[Recording]:
        """The stored recordings that had this file's name and folder's name, the newest first."""
        return (self._by_id[each] for each in reversed(self._namesakes.get(_final_name(file.path), [])))

    def _is_elsewhere(self, known: Recording, file: File, pipeline: Pipeline) -> bool:
        """Whether a recording is still at its own path, which is not this file's."""
        if known.standing != "current" or known.path == file.path:
            return False
        if not known.path.is_absolute():  # it was indexed on another kind of system
            return False
        try:
            there = File.at(known.path)
            if known[:3] == there:
                return True
            return pipeline.look_at(there, audio.probe).fingerprint == sampled_fingerprint(known)
        except AudioError:
            return False


def distinct(
    pipeline: Pipeline, files: Iterable[File], known: Iterable[Recording] = ()
) -> Iterator[tuple[File, AudioInfo | AudioError]]:
    """As `Pipeline.probe`, but a copy of an earlier file, or of a `known` one that is in place, is an error.

    Originals go before their copies.
    """
    identities = Identities(each._replace(id=number, first_row=None) for number, each in enumerate(known, 1))
    for file, info in pipeline.probe(originals_first(files)):
        try:
            if not isinstance(info, AudioError):
                identities.identify(file, info, pipeline)
        except AudioError as error:
            yield file, error
        else:
            yield file, info


def _final_name(path: Path) -> tuple[str, str]:
    """A file's folder's name and its own, less what a program adds while it is still copying it."""
    return path.parent.name, path.stem if path.suffix.lower() in _UNFINISHED_SUFFIXES else path.name


def _shared_ending(one: Path, other: Path) -> int:
    """In how many parts, counted from the file's name, two paths agree."""
    pairs = zip(reversed(one.parts), reversed(other.parts), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
