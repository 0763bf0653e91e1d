"""Keep the seek tables of long MP3s and other bare streams, which take a pass over the file to make."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import numpy as np

from earmark.audio.decoder import SeekTable
from earmark.errors import EarmarkError
from earmark.files import whole_file

_FEWEST_POINTS = 120  # about ten minutes; a shorter table is made again in a moment


def load_seek_table(cache: Path, recording: Path) -> SeekTable | None:
    with suppress(OSError, ValueError, EOFError):
        table: SeekTable = np.load(_place(cache, recording))
        return table
    return None


def save_seek_table(cache: Path, recording: Path, table: SeekTable | None) -> None:
    if table is not None and len(table) >= _FEWEST_POINTS:
        with suppress(OSError, EarmarkError), whole_file(_place(cache, recording)) as draft:
            np.save(draft, table)


def _place(cache: Path, recording: Path) -> Path:
    status = recording.stat()
    key = os.fsencode(f"{recording.resolve()} {status.st_size} {status.st_mtime_ns}")
    return cache / "seek" / f"{hashlib.sha256(key).hexdigest()[:32]}.npy"
