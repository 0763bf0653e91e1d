"""Files that hold the same audio: which of them counts, and those known to be copies."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from earmark import audio
from earmark.audio import AudioError
from earmark.files import whole_file
from earmark.project.indexing.pipeline import File
from earmark.store import Recording

COPY = "the same audio as"

_NAMED_AS_A_COPY = re.compile(
    r"(?<![a-z])(?:back-? ?ups?|bak|cop(?:y|ies|ie|ia)|kopie|duplicates?)(?![a-z])| \(\d+\)", re.IGNORECASE
)


def copy_marks(path: Path) -> tuple[bool, int]:
    """Least for the likeliest original: a name with the recorder's time, and no word such as "backup".

    >>> files = [Path("best/owl.wav"), Path("backup/20240531_223911.wav"), Path("pond/20240531_223911.wav")]
    >>> min(files, key=copy_marks).as_posix()
    'pond/20240531_223911.wav'
    """
    return audio.time_in_name(path.name) is None, len(_NAMED_AS_A_COPY.findall(str(path)))


def originals_first(files: Iterable[File]) -> list[File]:
    """The files in their order, except that among those of one size the likeliest original comes first."""
    ordered = list(files)
    positions: dict[int, list[int]] = {}
    for position, file in enumerate(ordered):
        positions.setdefault(file.size, []).append(position)
    for alike in positions.values():
        ranked = sorted((ordered[position] for position in alike), key=lambda file: copy_marks(file.path))
        for position, file in zip(alike, ranked, strict=True):
            ordered[position] = file
    return ordered


def copy_error(copy: Path, original: Path) -> AudioError:
    """Why a copy is skipped."""
    return AudioError(copy, f"{COPY} {original}, which is counted once")


class KnownCopies:
    """Telling a copy from a near twin takes a reading of both, so the verdicts are kept in a file."""

    def __init__(self, file: Path | None) -> None:
        self.seen: dict[File, Path] = {}  # each copy that this run has met, with its original
        self._file, self._is_changed = file, False
        self._verdicts: dict[str, list[str | int]] = {}
        if file:
            with suppress(OSError, ValueError):
                self._verdicts = json.loads(file.read_bytes())

    def add(self, copy: File, original: Recording) -> AudioError:
        """Remember a copy, and give the reason for skipping it."""
        self._verdicts[str(copy.path)], self._is_changed = _verdict(copy, original), True
        self.seen[copy] = original.path
        return copy_error(copy.path, original.path)

    def refuse(self, file: File, recordings: Mapping[Path, Recording]) -> None:
        """Raise if this file was found to be a copy of one of these, and neither has changed since."""
        if verdict := self._verdicts.get(str(file.path)):
            original = recordings.get(Path(str(verdict[0])))
            if original and verdict == _verdict(file, original) and _is_untouched(original):
                self.seen[file] = original.path
                raise copy_error(file.path, original.path)

    def save(self) -> None:
        if self._file and self._is_changed:
            with whole_file(self._file) as draft:
                draft.write_text(json.dumps(self._verdicts))


def _is_untouched(recording: Recording) -> bool:
    with suppress(AudioError):
        return recording[:3] == File.at(recording.path)
    return False


def _verdict(copy: File, original: Recording) -> list[str | int]:
    return [str(original.path), original.mtime_ns, original.fingerprint, copy.size, copy.mtime_ns]
