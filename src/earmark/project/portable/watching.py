"""Tell which files of a growing folder are wholly written."""

import time
from collections.abc import Iterable

import soundfile

from earmark.audio.riff import read_riff
from earmark.project.indexing.pipeline import File

SETTLE_S = 3.0  # without a change, after which a file that looks complete is taken
PATIENCE_S = 120.0  # the same for one that looks unfinished
_HEADER_BYTES = 44  # of the shortest WAV file


class Watcher:
    """Times files by this machine's clock from when it first saw them: a recorder's clock may be wrong."""

    def __init__(self) -> None:
        self._since: dict[File, float] = {}

    def ready(self, files: Iterable[File]) -> list[File]:
        """Those that have been the same at each call for long enough."""
        now = time.monotonic()
        self._since = {file: self._since.get(file, now) for file in files}
        return [
            file
            for file, since in self._since.items()
            if now - since >= PATIENCE_S or (now - since >= SETTLE_S and not looks_unfinished(file))
        ]


def looks_unfinished(file: File) -> bool:
    """Whether a file is empty, cannot be opened, or has a header that does not give its true length."""
    try:
        with file.path.open("rb") as stream:
            if stream.read(4) == b"fLaC":
                return _flac_is_unfinished(file)
            riff = read_riff(stream)
    except OSError:  # as on Windows, while the recorder holds it
        return True
    has_no_length = riff.present_bytes > 0 and not riff.declared_bytes
    return (
        file.size <= _HEADER_BYTES
        or riff.runs_on
        or has_no_length
        or riff.declared_bytes > riff.present_bytes
    )


def _flac_is_unfinished(file: File) -> bool:
    """An encoder writes the length last, and a copy in progress lacks the last sample."""
    try:
        with soundfile.SoundFile(file.path) as sound:
            sound.seek(-1, soundfile.SEEK_END)
            return not len(sound.read(1))
    except (soundfile.SoundFileError, OverflowError):
        return True
