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

_SECOND: Step = (
    "ALTER TABLE answers ADD COLUMN low_hz REAL",
    "ALTER TABLE answers ADD COLUMN high_hz REAL",
    "ALTER TABLE answers ADD COLUMN changed TEXT",  # JSON: the class ids that a correction changes
    "ALTER TABLE answers ADD COLUMN skipped TEXT",  # JSON: the class ids that a skip passes over
    """CREATE TABLE answer_counts (
        recording_id INTEGER PRIMARY KEY, duration_s REAL NOT NULL, json TEXT NOT NULL
    )""",
    "CREATE INDEX answers_by_batch ON answers (batch_id)",
    "CREATE INDEX suggestions_by_batch ON suggestions (batch_id)",
    # Format 1 did not say when a class was merged: it was after the last answer that names it.
    "ALTER TABLE classes ADD COLUMN merged_after INTEGER",
    """UPDATE classes SET merged_after = (
        SELECT coalesce(max(answers.id), 0) FROM answers WHERE instr(verdicts, '"' || classes.id || '":')
    ) WHERE merged_into NOT NULL""",
    # Format 1 kept no audited classifier. With no file, it is fitted again and checked against its probes.
    """INSERT INTO state SELECT 'audited models', json_group_object(
        replace(name, 'audit of class ', ''),
        json_set(
            json_remove(json, '$.started', '$.windows', '$.taught', '$.taught_yes', '$.earlier'),
            '$.file', NULL,
            '$.vectors', NULL,
            '$.method', json(coalesce((SELECT json FROM state WHERE name = 'method'), '"default"')),
            '$.last_recording', (SELECT max(id) FROM recordings),
            '$.merged', json((SELECT json_group_array(id) FROM classes WHERE merged_into NOT NULL)),
            '$.class_ids', json((
                SELECT json_group_array(id)
                FROM (SELECT id FROM classes WHERE position NOT NULL ORDER BY position)
            ))
        )
    ) FROM state WHERE name LIKE 'audit of class %'""",
    """UPDATE state SET json = json_remove(
        json, '$.last_answer', '$.exclusive', '$.threshold', '$.probes', '$.chosen'
    ) WHERE name LIKE 'audit of class %'""",
    "ALTER TABLE recordings ADD COLUMN expansion REAL NOT NULL DEFAULT 1",
    "ALTER TABLE recordings ADD COLUMN calibration_db REAL",
    "ALTER TABLE recordings ADD COLUMN header_time TEXT",
    "ALTER TABLE recordings ADD COLUMN faults TEXT",
    "ALTER TABLE recordings ADD COLUMN indexed_s REAL",
    # Four bytes for each window. They have a table of their own, which keeps the recordings' quick to scan.
    "CREATE TABLE audio_checksums (recording_id INTEGER PRIMARY KEY, checksums BLOB NOT NULL)",
    "INSERT INTO state SELECT 'last settled recording', coalesce(max(id), 0) FROM recordings",
    # Format 1 kept Windows' own separator in paths. Now it is a forward slash everywhere.
    r"""UPDATE recordings SET path = CAST(replace(CAST(path AS TEXT), '\', '/') AS BLOB)
        WHERE CAST(path AS TEXT) NOT LIKE '/%'""",
    r"""UPDATE OR REPLACE skipped SET path = CAST(replace(CAST(path AS TEXT), '\', '/') AS BLOB)
        WHERE CAST(path AS TEXT) NOT LIKE '/%'""",
    r"""UPDATE state SET json = replace(json, '\\', '/')
        WHERE name IN ('roots', 'unfinished_roots', 'parent') AND ltrim(json, '["') NOT LIKE '/%'""",
)

STEPS: list[Step] = [_FIRST, _SECOND]
