"""Why a recording cannot be read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from earmark.errors import EarmarkError

NOT_AUDIO = "not audio, or damaged beyond reading; check that it plays in another program"
NO_SAMPLES = "it has a header but no audio; copy it from the recorder again"


class AudioError(EarmarkError):
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(path, reason)
        self.path = path
        self.reason = reason

    def __str__(self) -> str:
        return f"Cannot read {self.path}: {self.reason}."


def from_os_error(path: Path, error: OSError) -> AudioError:
    if isinstance(error, FileNotFoundError):
        return AudioError(path, "not found; plug its drive in, or index the folder that it moved to")
    if isinstance(error, PermissionError):
        return AudioError(path, "permission denied; give yourself permission to read it")
    return AudioError(path, f"{(error.strerror or str(error)).lower()}; check the file and its drive")


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn the system's errors into errors about this recording."""
    try:
        yield
    except OSError as error:
        raise from_os_error(path, error) from error
