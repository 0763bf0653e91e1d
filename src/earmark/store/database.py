"""One SQLite connection that threads share, with migrations and errors that a user can act on."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from earmark.errors import EarmarkError
from earmark.store import schema

_WAIT_S = 120
_ADVICE = {
    sqlite3.SQLITE_FULL: "Free some disk space and try again; everything saved so far is kept.",
    sqlite3.SQLITE_BUSY: "Another program is writing to it. Try again when that has finished.",
    sqlite3.SQLITE_READONLY: "To change this project, copy it to a folder that you can write to.",
    sqlite3.SQLITE_CORRUPT: "Restore it from a backup.",
    sqlite3.SQLITE_NOTADB: "Restore it from a backup.",
}


class Database:
    def __init__(self, path: Path, *, writable: bool = True) -> None:
        """One that is not `writable` is read into a temporary copy, which can be migrated."""
        self.path = path
        self._lock = threading.RLock()
        with self._explained():
            self._connection = sqlite3.connect(
                path if writable else "", _WAIT_S, isolation_level=None, check_same_thread=False
            )
            if not writable:
                with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as original:
                    original.backup(self._connection)
            # A rollback journal, as the write-ahead log is not safe on network file systems. Truncating
            # it is both quicker than deleting it and, unlike a deletion, flushed to disk.
            self._connection.execute("PRAGMA journal_mode = TRUNCATE")
            self._connection.execute("PRAGMA synchronous = FULL")
            # On macOS, a plain flush stops short of the disk.
            self._connection.execute("PRAGMA fullfsync = ON")
            self._connection.execute("PRAGMA foreign_keys = ON")

    def refuse_writes(self) -> None:
        self.run("PRAGMA query_only = ON")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @property
    def version(self) -> int:
        return int(self.value("PRAGMA user_version"))

    def migrate(self) -> None:
        """Bring the format up to date, all at once or not at all."""
        if self.version > len(schema.STEPS):
            raise EarmarkError(
                f"{self.path.parent} was saved by a newer Earmark (format {self.version}; this one reads "
                f"up to {len(schema.STEPS)}). Upgrade Earmark to open it. It has not been changed."
            )
        if self.version < len(schema.STEPS):
            with self.transaction():
                for step in schema.STEPS[self.version :]:
                    for statement in step:
                        self.run(statement)
                self.run(f"PRAGMA application_id = {schema.APPLICATION_ID}")
                self.run(f"PRAGMA user_version = {len(schema.STEPS)}")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Save all of the block's writes or none. Nested blocks join the outer one."""
        with self._explained():
            if self._connection.in_transaction:
                yield
                return
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._explained():
            return self._connection.execute(query, values).fetchall()

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        found = self.rows(query, *values)
        return found[0][0] if found else None

    def run(self, statement: str, *values: object) -> int:
        """Run one statement, and give the id of the row that it inserted."""
        with self._explained():
            return self._connection.execute(statement, values).lastrowid or 0

    def run_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            self._connection.executemany(statement, rows)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.DatabaseError as error:
                if isinstance(error, sqlite3.IntegrityError | sqlite3.ProgrammingError):
                    raise
                kind = getattr(error, "sqlite_errorcode", 0) & 0xFF
                advice = _ADVICE.get(kind, "Check that its disk is connected, writable and has room.")
                raise EarmarkError(f"Cannot use {self.path}: {error}. {advice}") from error


class State:
    """Small named JSON values."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str, default: Any = None) -> Any:
        text = self._database.value("SELECT json FROM state WHERE name = ?", name)
        return default if text is None else json.loads(text)

    def set(self, name: str, value: object) -> None:
        self._database.run("REPLACE INTO state VALUES (?, ?)", name, json.dumps(value))

    def count(self, name: str) -> None:
        """Add one to a counter, which tells other processes that something has changed."""
        with self._database.transaction():
            self.set(name, self.get(name, 0) + 1)
