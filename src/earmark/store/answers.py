"""The append-only log of answers, the imports that added to it, and other models' suggestions."""

import json
import os
import sys
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from earmark.store.database import Database

Verdict = Literal["yes", "no", "unsure"]
Purpose = Literal["label", "review", "verify", "import", "audit", "skip"]


class Answer(NamedTuple):
    recording_id: int
    start_s: float
    end_s: float
    verdicts: Mapping[int, Verdict]  # by class id; a class that was not asked is unknown
    person: str = ""
    purpose: Purpose = "label"
    reason: str = ""  # why the clip was picked
    key: str | None = None  # a second answer with the same key is a retry
    batch_id: int | None = None
    low_hz: float | None = None  # the band, where one was marked
    high_hz: float | None = None
    changed: tuple[int, ...] | None = None  # for a correction, the classes that it changes
    skipped: tuple[int, ...] | None = None  # for a skip, the classes passed over, if not all
    at: str = ""
    id: int = 0

    @property
    def is_correction(self) -> bool:
        return self.purpose == "review" or self.changed is not None


class Withdrawal(NamedTuple):
    id: int
    answer_id: int
    recording_id: int


class Batch(NamedTuple):
    """One imported table."""

    id: int
    source: Path
    digest: str
    at: str
    undone: bool


class Suggestion(NamedTuple):
    recording_id: int
    start_s: float
    end_s: float
    label: str
    score: float | None
    batch_id: int
    id: int = 0


_INSERT = (
    f"INSERT INTO answers ({', '.join(Answer._fields[:-1])}) "
    f"VALUES ({', '.join('?' * (len(Answer._fields) - 1))}) ON CONFLICT (key) DO NOTHING"
)
_WITHDRAW = "INSERT OR IGNORE INTO withdrawals (answer_id, person, at) SELECT id, ?, ? FROM answers"
_STANDS = "id NOT IN (SELECT answer_id FROM withdrawals)"


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def _as_row(answer: Answer, now: str) -> tuple[object, ...]:
    verdicts = _as_json(tuple(answer.verdicts.items()))
    changed = None if answer.changed is None else json.dumps(answer.changed)
    skipped = None if answer.skipped is None else json.dumps(answer.skipped)
    return (*answer[:3], verdicts, *answer[4:-4], changed, skipped, answer.at or now)


@lru_cache(maxsize=4096)
def _as_json(verdicts: tuple[tuple[int, Verdict], ...]) -> str:
    return json.dumps(dict(verdicts), separators=(",", ":"))


def _from_row(row: tuple[Any, ...]) -> Answer:
    recording_id, start_s, end_s, verdicts, person, purpose, reason, *rest, changed, skipped, at, id_ = row
    texts = map(sys.intern, (person, purpose, reason))  # these repeat, by the million in a large import
    stated = recording_id, start_s, end_s, _verdicts(verdicts)
    return Answer._make(
        (*stated, *texts, *rest, changed and _ids(changed), skipped and _ids(skipped), at, id_)
    )


@lru_cache(maxsize=4096)
def _verdicts(text: str) -> Mapping[int, Verdict]:
    """Answers that say the same share one mapping."""
    return {int(class_id): verdict for class_id, verdict in json.loads(text).items()}


def _ids(text: str) -> tuple[int, ...]:
    return tuple(json.loads(text))


class Answers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, answer: Answer) -> Answer:
        """Save an answer and give it back as stored. A retry gives the first one."""
        with self._database.transaction():
            answer_id = self._database.run(_INSERT, *_as_row(answer, _now()))
            return (self._select("key = ?", answer.key) or self._select("id = ?", answer_id))[0]

    def add_many(self, answers: Iterable[Answer]) -> None:
        now = _now()
        self._database.run_many(_INSERT, (_as_row(answer, now) for answer in answers))

    def standing(self, *, after: int = 0) -> list[Answer]:
        """Those not withdrawn, oldest first."""
        return self._select(f"id > ? AND {_STANDS} ORDER BY id", after)

    def standing_in(self, recording_ids: Iterable[int]) -> list[Answer]:
        """Those about these recordings that are not withdrawn, oldest first."""
        where = f"recording_id IN (SELECT value FROM json_each(?)) AND {_STANDS} ORDER BY id"
        return self._select(where, json.dumps(list(recording_ids)))

    def of_batch(self, batch_id: int) -> list[Answer]:
        """All that one table gave, withdrawn or not."""
        return self._select("batch_id = ? ORDER BY id", batch_id)

    def log_end(self) -> tuple[int, int]:
        """The ids of the last answer and the last withdrawal."""
        last_answer = self._database.value("SELECT max(id) FROM answers")
        last_withdrawal = self._database.value("SELECT max(id) FROM withdrawals")
        return last_answer or 0, last_withdrawal or 0

    def with_key(self, key: str) -> Answer | None:
        return next(iter(self._select("key = ?", key)), None)

    def count(self) -> int:
        """How many stand, not counting skips. No import holds a skip, so imported answers are not read."""
        skips = f"SELECT count(*) FROM answers WHERE batch_id IS NULL AND purpose = 'skip' AND {_STANDS}"
        query = f"SELECT (SELECT count(*) FROM answers) - (SELECT count(*) FROM withdrawals) - ({skips})"
        return int(self._database.value(query))

    def withdraw(self, answer_id: int | None = None, *, person: str) -> Answer | None:
        """Withdraw an answer, by default the last that `person` gave, and give it if it stood."""
        with self._database.transaction():
            if answer_id is None:
                where = f"person = ? AND batch_id IS NULL AND {_STANDS} ORDER BY id DESC LIMIT 1"
                found = self._select(where, person)
            else:
                found = self._select(f"id = ? AND {_STANDS}", answer_id)
            for answer in found:
                self._database.run(f"{_WITHDRAW} WHERE id = ?", person, _now(), answer.id)
            return next(iter(found), None)

    def withdrawals(self, *, after: int = 0) -> list[Withdrawal]:
        """Oldest first."""
        query = """SELECT withdrawals.id, answer_id, recording_id FROM withdrawals
            JOIN answers ON answers.id = answer_id WHERE withdrawals.id > ? ORDER BY withdrawals.id"""
        return list(map(Withdrawal._make, self._database.rows(query, after)))

    def durations(self, recording_ids: Iterable[int]) -> dict[int, float]:
        """The lengths of these recordings, by which a label for a whole recording is known."""
        query = "SELECT id, duration_s FROM recordings WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self._database.rows(query, json.dumps(list(recording_ids))))

    def batches(self) -> list[Batch]:
        rows = self._database.rows("SELECT id, source, digest, at, undone FROM batches ORDER BY id")
        return [Batch(row[0], Path(os.fsdecode(row[1])), row[2], row[3], bool(row[4])) for row in rows]

    def add_batch(self, source: Path, digest: str) -> int:
        statement = "INSERT INTO batches (source, digest, at) VALUES (?, ?, ?)"
        return self._database.run(statement, os.fsencode(source), digest, _now())

    def undo_batches(self, batch_ids: Iterable[int]) -> None:
        """Withdraw these tables' answers, and drop their suggestions."""
        among, ids = "IN (SELECT value FROM json_each(?))", json.dumps(list(batch_ids))
        with self._database.transaction():
            self._database.run(f"{_WITHDRAW} WHERE batch_id {among}", "", _now(), ids)
            self._database.run(f"DELETE FROM suggestions WHERE batch_id {among}", ids)
            self._database.run(f"UPDATE batches SET undone = 1 WHERE id {among}", ids)

    def suggestions(self, batch_id: int | None = None) -> list[Suggestion]:
        """All of them, or one table's, the likeliest first."""
        where, values = ("", []) if batch_id is None else ("WHERE batch_id = ?", [batch_id])
        query = f"SELECT {', '.join(Suggestion._fields)} FROM suggestions {where} ORDER BY score DESC, id"
        return [Suggestion(*row) for row in self._database.rows(query, *values)]

    def has_suggestions(self) -> bool:
        return bool(self._database.value("SELECT EXISTS (SELECT 1 FROM suggestions)"))

    def add_suggestions(self, suggestions: Iterable[Suggestion]) -> None:
        statement = (
            f"INSERT INTO suggestions ({', '.join(Suggestion._fields[:-1])}) VALUES (?, ?, ?, ?, ?, ?)"
        )
        self._database.run_many(statement, (suggestion[:-1] for suggestion in suggestions))

    def _select(self, where: str, *values: object) -> list[Answer]:
        rows = self._database.rows(f"SELECT {', '.join(Answer._fields)} FROM answers WHERE {where}", *values)
        return list(map(_from_row, rows))
