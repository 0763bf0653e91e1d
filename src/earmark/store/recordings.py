"""What the project knows of each recording, and of the files that it had to skip."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earmark.errors import EarmarkError
from earmark.files import common_parent
from earmark.store.database import Database, State

# "replaced": its content is no longer at its path, but its answers wait in case it turns up again.
# "example": a sound from outside the pool, whose path is kept relative to the project's folder.
Standing = Literal["current", "replaced", "example"]

_SLACK_S = 1e-5  # the rounding of times


class FaultSpan(NamedTuple):
    """A part of a recording in which little or nothing could be heard."""

    start_s: float
    end_s: float
    kind: str  # "silence", "flat line" or "clipping"


class Recording(NamedTuple):
    """A file of audio. Its times and its rate are the file's own, even if it is stored slowed."""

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
    expansion: float = 1.0  # how many times slower than life it is stored
    calibration_db: float | None = None  # added to a level in dB full scale, gives sound pressure
    header_time: str | None = None  # the start that its header claims, as `HeaderTime.to_text` gives it
    faults: str | None = None  # `fault_spans` as JSON; None until they are measured
    indexed_s: float | None = None  # how far its vectors reach, while they do not reach its end
    first_row: int | None = None  # None while it has no vectors
    windows: int = 0
    id: int = 0  # 0 until it is stored
    file: str = ""  # the path below the indexed folders' common parent

    def clock_at(self, offset_s: float) -> datetime | None:
        """The clock time this far into the recording, if its start is known."""
        if self.clock is None:
            return None
        return datetime.fromisoformat(self.clock) + timedelta(seconds=offset_s / self.expansion)

    def fault_spans(self) -> list[FaultSpan]:
        """The parts with silence, a flat line or heavy clipping, in order. They do not overlap."""
        return [FaultSpan(*span) for span in json.loads(self.faults or "[]")]

    def heard_spans(self) -> list[tuple[float, float]]:
        """The start and end of each indexed part with no fault: the recording's share of the effort."""
        spans = self.fault_spans()
        starts_s = [0.0, *(span.end_s for span in spans)]
        ends_s = [*(span.start_s for span in spans), self.indexed_s or self.duration_s]
        return [(start, end) for start, end in zip(starts_s, ends_s, strict=True) if end - start > _SLACK_S]

    @property
    def heard_s(self) -> float:
        """The summed length of `heard_spans`."""
        return sum(end_s - start_s for start_s, end_s in self.heard_spans())

    def is_dead(self, starts_s: ArrayLike, ends_s: ArrayLike) -> NDArray[np.bool_]:
        """Which of these windows lie wholly in silence or a flat line, and so can hold no event."""
        return dead_windows(self.faults, starts_s, ends_s)


def dead_windows(faults: str | None, starts_s: ArrayLike, ends_s: ArrayLike) -> NDArray[np.bool_]:
    """`Recording.is_dead` for a recording with these `faults`."""
    starts_s, ends_s = np.asarray(starts_s, float), np.asarray(ends_s, float)
    dead = np.array([times for *times, kind in json.loads(faults or "[]") if kind != "clipping"])
    if not len(dead):
        return np.zeros(starts_s.shape, bool)
    lengths_s = dead[:, 1] - dead[:, 0]
    dead_before_s = np.cumsum(np.column_stack([np.zeros(len(dead)), lengths_s]))
    at_starts, at_ends = (np.interp(times, dead.ravel(), dead_before_s) for times in (starts_s, ends_s))
    return np.asarray(at_ends - at_starts >= ends_s - starts_s - _SLACK_S)


class Skipped(NamedTuple):
    """A file that was not indexed, and why."""

    file: str
    reason: str
    path: Path


@dataclass(frozen=True)
class SetAside:
    """A recording with answers, whose audio is no longer at its path."""

    file: str
    cause: str  # "replaced" or "deleted"
    answers: int
    recording_id: int

    def __str__(self) -> str:
        answers = "its answer is" if self.answers == 1 else f"its {self.answers:,} answers are"
        cause = "now holds other audio" if self.cause == "replaced" else "is gone"
        return (
            f"{self.file} {cause}, so {answers} set aside: still in exported labels, but not teaching. "
            "Index the original file, under any name, to undo that."
        )


class RecordingGroup(NamedTuple):
    """The indexed recordings that share a site, and the sources of their site and clock."""

    site: str | None
    site_source: str | None
    clock_source: str | None
    recordings: int
    duration_s: float
    first: str | None  # the earliest clock
    last: str | None
    calibrated: int


class Totals(NamedTuple):
    """How much has been indexed."""

    recordings: int
    duration_s: float
    windows: int
    waiting: int  # recordings that are known, but lack some or all of their vectors


_DESCRIPTION = Recording._fields[: Recording._fields.index("first_row")]
_COLUMNS = ", ".join(Recording._fields[: Recording._fields.index("file")])
_STANDING = Recording._fields.index("standing")
_MATCHES = "first_row NOT NULL AND instr(lower(CAST(path AS TEXT)), lower(?))"


def _legible(text: str) -> str:
    """Text from a file name that may not be valid Unicode."""
    return text.encode(errors="replace").decode()


def _encoded(path: Path) -> bytes:
    """A path as it is stored: with forward slashes, so that it means the same on any system."""
    return os.fsencode(path.as_posix())


def _decoded(path: bytes) -> str:
    try:
        return os.fsdecode(path)
    except UnicodeDecodeError:  # on Windows, for a name from a system where names need not be text
        return path.decode(errors="replace")


def _storable(value: object) -> object:
    if isinstance(value, Path):
        return _encoded(value)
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
            self._state.set("roots", [root.as_posix() for root in roots])
            self._state.set("parent", common_parent(roots).replace(os.sep, "/"))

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
        return next(iter(self._select("path = ? AND standing = 'current'", _encoded(path))), None)

    def with_notes(self) -> list[Recording]:
        return self._select("note NOT NULL AND first_row NOT NULL ORDER BY path")

    def with_faults(self) -> list[Recording]:
        return self._select("faults != '[]' AND first_row NOT NULL ORDER BY path")

    def count_unmeasured(self) -> int:
        """How many were indexed in format 1, which looked for no faults and read fewer clocks."""
        query = "SELECT count(*) FROM recordings WHERE faults IS NULL AND first_row NOT NULL"
        return int(self._database.value(query))

    def groups(self) -> list[RecordingGroup]:
        """In order of site, with those that have none last."""
        query = """SELECT site, site_source, clock_source, count(*), total(coalesce(indexed_s, duration_s)),
            min(clock), max(clock), count(calibration_db) FROM recordings WHERE first_row NOT NULL
            GROUP BY site, site_source, clock_source ORDER BY site NULLS LAST"""
        return list(map(RecordingGroup._make, self._database.rows(query)))

    def matching(self, text: str, *, limit: int, offset: int = 0) -> list[Recording]:
        """A page of the indexed recordings whose path holds `text`."""
        return self._select(f"{_MATCHES} ORDER BY path LIMIT ? OFFSET ?", text, limit, offset)

    def count_matching(self, text: str) -> int:
        return int(self._database.value(f"SELECT count(*) FROM recordings WHERE {_MATCHES}", text))

    def ids(self, standing: Standing) -> set[int]:
        return {
            each for (each,) in self._database.rows("SELECT id FROM recordings WHERE standing = ?", standing)
        }

    def last_id(self) -> int:
        """0 while there are none."""
        return int(self._database.value("SELECT coalesce(max(id), 0) FROM recordings"))

    def set_aside(self) -> list[SetAside]:
        """The replaced and deleted recordings that have answers."""
        replaced = self.all("replaced")
        query = """SELECT recording_id, count(*) FROM answers
            WHERE recording_id IN (SELECT id FROM recordings WHERE standing = 'replaced')
            AND purpose != 'skip' AND id NOT IN (SELECT answer_id FROM withdrawals) GROUP BY recording_id"""
        answers = dict(self._database.rows(query)) if replaced else {}
        return [
            SetAside(each.file, "replaced" if each.path.exists() else "deleted", answers[each.id], each.id)
            for each in replaced
            if each.id in answers
        ]

    def rates(self) -> list[tuple[int, float]]:
        """Each sample rate among the indexed recordings, with its time expansion."""
        return self._database.rows(
            "SELECT DISTINCT rate_hz, expansion FROM recordings WHERE first_row NOT NULL"
        )

    def totals(self) -> Totals:
        query = """SELECT count(first_row), total(coalesce(indexed_s, duration_s) * (first_row NOT NULL)),
            coalesce(sum(windows), 0), count(*) FILTER (WHERE first_row IS NULL OR indexed_s NOT NULL)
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
            changes |= {"first_row": None, "windows": 0, "indexed_s": None}
        assignments = ", ".join(f"{name} = ?" for name in changes)
        with self._database.transaction():
            values = map(_storable, changes.values())
            self._database.run(f"UPDATE recordings SET {assignments} WHERE id = ?", *values, recording_id)
            if changes.keys() & {"site", "standing", "faults"}:
                self._state.count("layout")

    def skipped(self) -> list[Skipped]:
        parent = self._parent()
        rows = self._database.rows("SELECT path, reason FROM skipped ORDER BY path")
        return [Skipped(_below(parent, path), reason, Path(_decoded(path))) for path, reason in rows]

    def skip(self, path: Path, reason: str) -> None:
        self._database.run("REPLACE INTO skipped VALUES (?, ?)", _encoded(path), _legible(reason))

    def unskip(self, paths: Iterable[Path]) -> None:
        self._database.run_many("DELETE FROM skipped WHERE path = ?", [(_encoded(p),) for p in paths])

    def _parent(self) -> bytes:
        parent = os.fsencode(self._state.get("parent", ""))
        return parent and parent.rstrip(b"/") + b"/"

    def _select(self, where: str, *values: object) -> list[Recording]:
        parent = self._parent()
        rows: list[Any] = self._database.rows(f"SELECT {_COLUMNS} FROM recordings WHERE {where}", *values)
        home = self._database.path.parent

        def recording(path: bytes, *rest: Any) -> Recording:
            is_example = rest[_STANDING - 1] == "example"
            place = home / _decoded(path) if is_example else Path(_decoded(path))
            return Recording._make((place, *rest, _below(parent, path)))

        return [recording(*row) for row in rows]


def _below(parent: bytes, path: bytes) -> str:
    return path.removeprefix(parent).decode(errors="replace")
