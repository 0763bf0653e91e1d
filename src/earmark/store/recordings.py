"""What the project knows of each recording, and of the files that it had to skip."""

import os
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Literal, NamedTuple

from earmark.errors import EarmarkError
from earmark.files import common_parent
from earmark.store.database import Database, State

# "replaced": its content is no longer at its path, but its answers wait in case it turns up again.
# "example": a sound from outside the pool, whose path is kept relative to the project's folder.
Standing = Literal["current", "replaced", "example"]


class Recording(NamedTuple):
    path: Path
    size: int
    mtime_ns: int
    fingerprint: str
    duration_s: float
    rate_hz: int
    channels: int
    site: str | None = None
    site_source: str | None = None
    clock: str | None = None  # ISO 8601, with a zone only where one is known
    clock_source: str | None = None
    note: str | None = None  # what the user should know, such as that it was cut short
    standing: Standing = "current"
    first_row: int | None = None  # None while it has no vectors
    windows: int = 0
    id: int = 0  # 0 until it is stored
    file: str = ""  # the path below the indexed folders' common parent

    def clock_at(self, offset_s: float) -> datetime | None:
        """The clock time this far into the recording, if its start is known."""
        return datetime.fromisoformat(self.clock) + timedelta(seconds=offset_s) if self.clock else None


class Skipped(NamedTuple):
    file: str
    reason: str
    path: Path


class Totals(NamedTuple):
    recordings: int
    duration_s: float
    windows: int
    waiting: int  # recordings that are known, but have no vectors


_DESCRIPTION = Recording._fields[: Recording._fields.index("first_row")]
_COLUMNS = ", ".join(Recording._fields[:-1])
_MATCHES = "first_row NOT NULL AND instr(lower(CAST(path AS TEXT)), lower(?))"


def _legible(text: str) -> str:
    """Text from a file name that may not be valid Unicode."""
    return text.encode(errors="replace").decode()


def _storable(value: object) -> object:
    if isinstance(value, Path):
        return os.fsencode(value)
    return _legible(value) if isinstance(value, str) else value


class Recordings:
    def __init__(self, database: Database, state: State) -> None:
        self._database, self._state = database, state

    @property
    def roots(self) -> list[Path]:
        """The folders and single files that the user has asked to index."""
        return [Path(root) for root in self._state.get("roots", [])]

    @property
    def parent(self) -> Path:
        """The folder that each recording's `file` is counted from."""
        return Path(self._state.get("parent", ""))

    def set_roots(self, roots: Sequence[Path]) -> None:
        with self._database.transaction():
            self._state.set("roots", [str(root) for root in roots])
            self._state.set("parent", common_parent(roots))

    def all(self, standing: Standing | None = "current") -> list[Recording]:
        return self._select("standing = coalesce(?, standing) ORDER BY id", standing)

    def indexed(self) -> list[Recording]:
        """Those that have vectors, in the order of their rows."""
        return self._select("first_row NOT NULL ORDER BY first_row")

    def get(self, recording_id: int) -> Recording:
        for recording in self._select("id = ?", recording_id):
            return recording
        raise EarmarkError(f"The project has no recording {recording_id}.")

    def at(self, path: Path) -> Recording | None:
        return next(iter(self._select("path = ? AND standing = 'current'", os.fsencode(path))), None)

    def with_fingerprint(self, fingerprint: str) -> list[Recording]:
        return self._select("fingerprint = ? AND standing != 'example' ORDER BY id", fingerprint)

    def with_notes(self) -> list[Recording]:
        return self._select("note NOT NULL AND first_row NOT NULL ORDER BY path")

    def matching(self, text: str, *, limit: int, offset: int = 0) -> list[Recording]:
        """A page of the indexed recordings whose path holds `text`."""
        return self._select(f"{_MATCHES} ORDER BY path LIMIT ? OFFSET ?", text, limit, offset)

    def count_matching(self, text: str) -> int:
        return int(self._database.value(f"SELECT count(*) FROM recordings WHERE {_MATCHES}", text))

    def totals(self) -> Totals:
        query = """SELECT count(first_row), total(duration_s * (first_row NOT NULL)),
            coalesce(sum(windows), 0), count(*) - count(first_row)
            FROM recordings WHERE standing = 'current'"""
        return Totals(*self._database.rows(query)[0])

    def save(self, recording: Recording) -> int:
        """Add a recording, or update the one with its id, and give the id. Its vectors are not touched."""
        if recording.id:
            self.update(recording.id, **{name: getattr(recording, name) for name in _DESCRIPTION})
            return recording.id
        return self._database.run(
            f"INSERT INTO recordings ({', '.join(_DESCRIPTION)}, windows) "
            f"VALUES ({'?, ' * len(_DESCRIPTION)}0)",
            *map(_storable, recording[: len(_DESCRIPTION)]),
        )

    def update(self, recording_id: int, **changes: object) -> None:
        """Change some fields. For many recordings, call this inside `Store.transaction`."""
        assert set(changes) <= set(_DESCRIPTION)
        if changes.get("standing") == "replaced":
            changes |= {"first_row": None, "windows": 0}
        assignments = ", ".join(f"{name} = ?" for name in changes)
        with self._database.transaction():
            values = map(_storable, changes.values())
            self._database.run(f"UPDATE recordings SET {assignments} WHERE id = ?", *values, recording_id)
            if changes.keys() & {"site", "standing"}:
                self._state.count("layout")

    def skipped(self) -> list[Skipped]:
        parent = self._parent()
        rows = self._database.rows("SELECT path, reason FROM skipped ORDER BY path")
        return [Skipped(_below(parent, path), reason, Path(os.fsdecode(path))) for path, reason in rows]

    def skip(self, path: Path, reason: str) -> None:
        self._database.run("REPLACE INTO skipped VALUES (?, ?)", os.fsencode(path), _legible(reason))

    def unskip(self, paths: Iterable[Path]) -> None:
        self._database.run_many("DELETE FROM skipped WHERE path = ?", [(os.fsencode(p),) for p in paths])

    def _parent(self) -> bytes:
        parent = os.fsencode(self._state.get("parent", ""))
        return parent and parent.rstrip(os.sep.encode()) + os.sep.encode()

    def _select(self, where: str, *values: object) -> list[Recording]:
        parent = self._parent()
        rows: list[Any] = self._database.rows(f"SELECT {_COLUMNS} FROM recordings WHERE {where}", *values)
        home = self._database.path.parent
        return [
            Recording._make((home / os.fsdecode(row[0]), *row[1:], _below(parent, row[0]))) for row in rows
        ]


def _below(parent: bytes, path: bytes) -> str:
    return path.removeprefix(parent).decode(errors="replace").replace(os.sep, "/")
