"""Which rows of the shards belong to which recording. A row counts once the database says so."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.errors import EarmarkError
from earmark.store.codec import Codec, Floats
from earmark.store.database import Database, State
from earmark.store.recordings import Recording, Recordings
from earmark.store.shards import SHARD_ROWS, Shards

_FORGET = (
    "UPDATE recordings SET first_row = NULL, windows = 0, checksum = NULL, bounds = NULL, indexed_s = NULL"
)
_SAVE_CHECKSUMS = "REPLACE INTO audio_checksums VALUES (?, ?)"


class StoredRun(NamedTuple):
    """One recording's rows."""

    recording_id: int
    first_row: int
    windows: int
    duration_s: float
    site: str | None
    expansion: float
    faults: str | None
    bounds: bytes | None  # little-endian float64 pairs, where the windows follow no grid


class Vectors:
    def __init__(self, folder: Path, database: Database, state: State, recordings: Recordings) -> None:
        self._folder, self._database, self._state, self._recordings = folder, database, state, recordings

    @property
    def revision(self) -> tuple[int, int]:
        """The first number changes when runs are dropped or edited, and the second when they are added."""
        return self._state.get("layout", 0), self._state.get("next_row", 0)

    def shards(self) -> Shards:
        centre, spread = np.array(self._state.get("calibration", [[], []]), np.float32)
        return Shards(self._folder, Codec(centre, spread))

    def runs(self, *, start_row: int = 0) -> list[StoredRun]:
        columns = "id, first_row, windows, duration_s, site, expansion, faults, bounds"
        query = f"SELECT {columns} FROM recordings WHERE first_row >= ? ORDER BY first_row"
        return list(map(StoredRun._make, self._database.rows(query, start_row)))

    def reset(self, centre: Floats, spread: Floats) -> None:
        """Forget every vector, and encode those to come with this centre and spread."""
        with self._database.transaction():
            self.forget()
            self._state.set("band_hz", None)
            self._state.set("calibration", [centre.tolist(), spread.tolist()])

    def forget(self) -> None:
        """Forget every vector. No writer may be used again after this."""
        with self._database.transaction():
            self._database.run(_FORGET)
            self._database.run("DELETE FROM shards")
            self._database.run("DELETE FROM audio_checksums")
            self._state.set("next_row", -(-self._state.get("next_row", 0) // SHARD_ROWS) * SHARD_ROWS)
            self._state.count("layout")

    def audio_checksums(self, recording_id: int) -> bytes | None:
        """Those of the samples in each of a recording's windows, when its vectors were made."""
        query = "SELECT checksums FROM audio_checksums WHERE recording_id = ?"
        checksums: bytes | None = self._database.value(query, recording_id)
        return checksums

    def save_audio_checksums(self, by_recording_id: Iterable[tuple[int, bytes]]) -> None:
        self._database.run_many(_SAVE_CHECKSUMS, by_recording_id)

    def check(self) -> int:
        """Forget the vectors of recordings whose rows are lost or damaged, and give how many those are.

        Only shards whose size or modification time has changed are read.
        """
        shards, damaged = self.shards(), set()
        for number, *saved in self._database.rows("SELECT number, size, mtime_ns FROM shards"):
            stamp = _stamp(shards.path(number))
            if stamp == tuple(saved):
                continue
            lost = [
                (recording_id, first_row)
                for recording_id, first_row, windows, checksum in self._runs_in(number)
                if shards.checksum(first_row, first_row + windows) != checksum
            ]
            shards.unmap()
            damaged.update(lost)
            with self._database.transaction():
                self._database.run_many(f"{_FORGET} WHERE id = ? AND first_row = ?", lost)
                self._database.run("REPLACE INTO shards VALUES (?, ?, ?)", number, *stamp)
                if lost:
                    self._state.count("layout")
        return len(damaged)

    @contextmanager
    def writer(self) -> Iterator["VectorWriter"]:
        """Add vectors, while holding `Store.indexing_lock`. What is not committed by the end is dropped."""
        self.check()
        shards = self.shards()
        try:
            self._delete_unused(shards)
            yield VectorWriter(shards, self._database, self._state, self._recordings)
        finally:
            with suppress(OSError):
                shards.flush()

    def _runs_in(self, number: int) -> list[tuple[int, int, int, int]]:
        low = number * SHARD_ROWS
        return self._database.rows(
            "SELECT id, first_row, windows, checksum FROM recordings WHERE first_row < ?2 AND first_row >= "
            "(SELECT coalesce(max(first_row), 0) FROM recordings WHERE first_row <= ?1) "
            "AND first_row + windows > ?1",
            low,
            low + SHARD_ROWS,
        )

    def _delete_unused(self, shards: Shards) -> None:
        for path in shards.folder.glob("[0-9][0-9][0-9][0-9][0-9][0-9].shard"):
            if not self._runs_in(int(path.stem)):
                with suppress(PermissionError):  # Windows keeps a file that a reader has mapped
                    path.unlink()


class _Written(NamedTuple):
    """A recording and its rows, which wait for a commit."""

    recording: Recording
    first_row: int
    windows: int
    checksum: int
    bounds: bytes | None
    audio_checksums: bytes


class VectorWriter:
    """For each recording in turn: `append` its vectors in time order, then `finish` or `abandon` it."""

    def __init__(self, shards: Shards, database: Database, state: State, recordings: Recordings) -> None:
        self._shards, self._database, self._state, self._recordings = shards, database, state, recordings
        self._first_row = self._next_row = self._kept_until = int(state.get("next_row", 0))
        self._checksum = 0
        self._written: dict[int, _Written] = {}  # by first row
        self._begun: tuple[int, int] | None = None  # the first row and id of one that is committed in part

    def append(self, vectors: Floats) -> None:
        rows = self._shards.codec.encode(vectors)
        with self._explained():
            self._shards.write(self._next_row, rows)
        self._checksum = zlib.crc32(rows.data, self._checksum)
        self._next_row += len(rows)

    def keep_so_far(self, recording: Recording, audio_checksums: bytes) -> None:
        """Give the rows appended so far to a recording that will get more."""
        self._keep(recording, None, audio_checksums)

    def finish(
        self, recording: Recording, bounds: NDArray[np.float64] | None = None, *, audio_checksums: bytes = b""
    ) -> None:
        """Give the appended rows to a recording, new or (by its id) known.

        `bounds`, windows by (start, end) in time order, is for windows that follow no grid.
        """
        self._keep(recording, None if bounds is None else bounds.astype("<f8").tobytes(), audio_checksums)
        self.pause()

    def pause(self) -> None:
        """Leave a recording with the rows that it has been given."""
        self._first_row = self._next_row = self._kept_until
        self._checksum = 0

    def resume(self, recording: Recording) -> bool:
        """Append to a stored recording's rows from now on, which can be done only if they are the last."""
        query = "SELECT checksum FROM recordings WHERE id = ? AND first_row = ? AND first_row + windows = ?"
        checksum = self._database.value(query, recording.id, recording.first_row, self._next_row)
        if checksum is None or recording.first_row is None:
            return False
        self._first_row, self._checksum, self._begun = recording.first_row, checksum, None
        return True

    def abandon(self) -> None:
        """Drop the recording's rows, including any that were committed."""
        self._written.pop(self._first_row, None)
        query = "SELECT id FROM recordings WHERE first_row = ?"
        if recording_id := self._database.value(query, self._first_row):
            self._recordings.update(recording_id, standing="replaced")
        self.pause()

    def commit(self) -> None:
        """Make the rows that have been given to recordings count."""
        with self._explained():
            stamps = [(number, *_stamp(self._shards.path(number))) for number in self._shards.flush()]
        with self._database.transaction():
            rows = [(self._save(each), each) for each in self._written.values()]
            self._database.run_many(
                "UPDATE recordings SET first_row = ?, windows = ?, checksum = ?, bounds = ?, faults = ?, "
                "indexed_s = ? WHERE id = ?",
                [(*each[1:5], each.recording.faults, each.recording.indexed_s, id_) for id_, each in rows],
            )
            checksums = [(id_, each.audio_checksums) for id_, each in rows if each.audio_checksums]
            self._database.run_many(_SAVE_CHECKSUMS, checksums)
            self._recordings.unskip(each.recording.path for each in self._written.values())
            self._database.run_many("REPLACE INTO shards VALUES (?, ?, ?)", stamps)
            self._state.set("next_row", self._kept_until)
        if rows and rows[-1][1].recording.indexed_s is not None:
            self._begun = rows[-1][1].first_row, rows[-1][0]
        self._written = {}

    def _keep(self, recording: Recording, bounds: bytes | None, audio_checksums: bytes) -> None:
        first_row, windows = self._first_row, self._next_row - self._first_row
        self._written[first_row] = _Written(
            recording, first_row, windows, self._checksum, bounds, audio_checksums
        )
        self._kept_until = self._next_row

    def _save(self, written: _Written) -> int:
        """Give the recording's id. Saving one that only gains rows would make readers start again."""
        if self._begun and self._begun[0] == written.first_row:
            return self._begun[1]
        return self._recordings.save(written.recording)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise EarmarkError(
                f"Cannot write vectors to {self._shards.folder}: {error.strerror}. Check that the disk is "
                "connected and has room, then run the command again; it carries on where it stopped."
            ) from error


def _stamp(path: Path) -> tuple[int, int]:
    if not path.exists():
        return 0, 0
    found = path.stat()
    return found.st_size, found.st_mtime_ns
