"""Know a recording by its content, so that answers follow it through moves, copies and replacements."""

import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from earmark import audio
from earmark.audio import AudioError, AudioInfo, blaming
from earmark.files import whole_file
from earmark.project.indexing.pipeline import File, Pipeline
from earmark.project.indexing.places import describe
from earmark.store import Recording

# A fingerprint samples a file. Where two files agree in those samples alone, the later one's
# fingerprint goes on with this mark and a digest of all its audio.
_WHOLE = "+"
_ZONE_STEP_NS = 15 * 60 * 10**9
COPY = "the same audio as"


class Identities:
    """The project's recordings by path and by content, with those that this run is adding."""

    def __init__(self, recordings: Iterable[Recording], copies_file: Path) -> None:
        self.at: dict[Path, Recording] = {}
        self.vacated: list[Path] = []  # where recordings have moved from
        self.retired: list[int] = []  # recordings whose audio has left their path, for the caller to save
        self._alike: dict[str, dict[str, Recording]] = defaultdict(dict)
        for recording in recordings:
            self._remember(recording)
        # Telling a copy from a near twin takes a reading of both, so the verdict is kept.
        self._copies_file = copies_file
        self._copies: dict[str, list[str | int]] = {}
        self._copies_changed = False
        with suppress(OSError, ValueError):
            self._copies = json.loads(copies_file.read_bytes())

    def is_indexed(self, file: File) -> bool:
        known = self.at.get(file.path)
        return known is not None and known.first_row is not None and known[:3] == file

    def refuse_known_copy(self, file: File) -> None:
        if verdict := self._copies.get(str(file.path)):
            original = self.at.get(Path(str(verdict[0])))
            if original and verdict == _verdict(file, original) and _is_untouched(original):
                raise _duplicate(file, original)

    def identify(self, file: File, info: AudioInfo, pipeline: Pipeline) -> Recording:
        """The recording that a file holds, with a `first_row` if its vectors stand. A copy raises."""
        known, fingerprint = self._same_audio(file, info, pipeline)
        recording = describe(file, info, known)._replace(fingerprint=fingerprint)
        if known and not _keeps_vectors(known, file):
            recording = recording._replace(first_row=None)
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

    def save(self) -> None:
        if self._copies_changed:
            with whole_file(self._copies_file) as draft:
                draft.write_text(json.dumps(self._copies))

    def _remember(self, recording: Recording) -> None:
        if recording.standing != "example":
            self._alike[recording.fingerprint.partition(_WHOLE)[0]][recording.fingerprint] = recording
        if recording.standing == "current":
            self.at[recording.path] = recording

    def _same_audio(self, file: File, info: AudioInfo, pipeline: Pipeline) -> tuple[Recording | None, str]:
        """The known recording that has come to be this file, if any, and the file's fingerprint."""
        alike, here = self._alike.get(info.fingerprint, {}), self.at.get(file.path)
        if here and here[:3] == file and here.fingerprint in alike:
            return here, here.fingerprint
        known = alike.get(info.fingerprint)
        if known is None or (len(alike) == 1 and not self._is_elsewhere(known, file, pipeline)):
            return known, info.fingerprint
        with blaming(file.path):
            if self._is_elsewhere(known, file, pipeline) and known.path.samefile(file.path):
                raise _duplicate(file, known)
        whole = _whole(file, pipeline)
        extended = f"{info.fingerprint}{_WHOLE}{whole}"
        known = alike.get(extended, known)
        if not self._is_elsewhere(known, file, pipeline):
            return known, known.fingerprint
        if known.fingerprint != extended and whole != _whole(File.at(known.path), pipeline):
            return None, extended
        self._copies[str(file.path)], self._copies_changed = _verdict(file, known), True
        raise _duplicate(file, known)

    def _is_elsewhere(self, known: Recording, file: File, pipeline: Pipeline) -> bool:
        """Whether a recording is still at its own path, which is not this file's."""
        if known.standing != "current" or known.path == file.path:
            return False
        try:
            there = File.at(known.path)
        except AudioError:
            return False
        if known[:3] == there:
            return True
        ((_, info),) = pipeline.probe([there])
        return not isinstance(info, AudioError) and known.fingerprint.startswith(info.fingerprint)


def _keeps_vectors(known: Recording, file: File) -> bool:
    """An edit can fall between a fingerprint's samples, so a file that was saved again is embedded again."""
    if known.size != file.size:
        return False
    # On a memory card's file system, every time shifts with the computer's zone.
    return known.path != file.path or (known.mtime_ns - file.mtime_ns) % _ZONE_STEP_NS == 0


def _whole(file: File, pipeline: Pipeline) -> str:
    return pipeline.look_at(file, audio.whole_fingerprint)


def _is_untouched(recording: Recording) -> bool:
    with suppress(AudioError):
        return recording[:3] == File.at(recording.path)
    return False


def _verdict(copy: File, original: Recording) -> list[str | int]:
    return [str(original.path), original.mtime_ns, original.fingerprint, copy.size, copy.mtime_ns]


def _duplicate(copy: File, original: Recording) -> AudioError:
    return AudioError(copy.path, f"{COPY} {original.path}, which is counted once")
