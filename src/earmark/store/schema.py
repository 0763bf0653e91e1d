"""The database's format, as the list of steps that build it.

A project's format version is the number of steps that it has had. To change the format, append a
step; a released step never changes.
"""

from collections.abc import Sequence

Step = Sequence[str]

APPLICATION_ID = int.from_bytes(b"EARM")

_FIRST: Step = (
    "CREATE TABLE state (name TEXT PRIMARY KEY, json TEXT NOT NULL)",
    """CREATE TABLE classes (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        position INTEGER,  -- NULL once removed or merged
        merged_into INTEGER REFERENCES classes
    )""",
    """CREATE TABLE recordings (
        id INTEGER PRIMARY KEY,
        path BLOB NOT NULL,  -- bytes, as not every file name is text
        size INTEGER NOT NULL,
        mtime_ns INTEGER NOT NULL,
        fingerprint TEXT NOT NULL,
        duration_s REAL NOT NULL,
        rate_hz INTEGER NOT NULL,
        channels INTEGER NOT NULL,
        site TEXT,
        site_source TEXT,
        clock TEXT,
        clock_source TEXT,
        note TEXT,
        standing TEXT NOT NULL,
        first_row INTEGER,  -- NULL while it has no vectors
        windows INTEGER NOT NULL,
        checksum INTEGER,
        bounds BLOB  -- start and end of each window, where they follow no grid
    )""",
    "CREATE INDEX recordings_by_row ON recordings (first_row)",
    "CREATE INDEX recordings_by_path ON recordings (path)",
    "CREATE INDEX recordings_by_fingerprint ON recordings (fingerprint)",
    "CREATE TABLE skipped (path BLOB PRIMARY KEY, reason TEXT NOT NULL)",
    "CREATE TABLE shards (number INTEGER PRIMARY KEY, size INTEGER NOT NULL, mtime_ns INTEGER NOT NULL)",
    """CREATE TABLE batches (
        id INTEGER PRIMARY KEY,
        source BLOB NOT NULL,
        digest TEXT NOT NULL,
        at TEXT NOT NULL,
        undone INTEGER NOT NULL DEFAULT 0
    )""",
    """CREATE TABLE answers (
        id INTEGER PRIMARY KEY,
        recording_id INTEGER NOT NULL REFERENCES recordings,
        start_s REAL NOT NULL,
        end_s REAL NOT NULL,
        verdicts TEXT NOT NULL,  -- JSON: class id to yes, no or unsure
        person TEXT NOT NULL,
        purpose TEXT NOT NULL,
        reason TEXT NOT NULL,
        key TEXT UNIQUE,
        batch_id INTEGER REFERENCES batches,
        at TEXT NOT NULL
    )""",
    """CREATE TABLE withdrawals (
        id INTEGER PRIMARY KEY,
        answer_id INTEGER NOT NULL UNIQUE REFERENCES answers,
        person TEXT NOT NULL,
        at TEXT NOT NULL
    )""",
    """CREATE TABLE suggestions (
        id INTEGER PRIMARY KEY,
        recording_id INTEGER NOT NULL REFERENCES recordings,
        start_s REAL NOT NULL,
        end_s REAL NOT NULL,
        label TEXT NOT NULL,
        score REAL,
        batch_id INTEGER NOT NULL REFERENCES batches
    )""",
    *(
        f"CREATE TRIGGER {table}_never_{change.lower()} BEFORE {change} ON {table} "
        "BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END"
        for table in ("answers", "withdrawals")
        for change in ("UPDATE", "DELETE")
    ),
)

STEPS: list[Step] = [_FIRST]
