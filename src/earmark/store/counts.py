"""Saved counts of each recording's verdicts, so that a long log need not be read to count them."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping

from earmark.store.answers import Verdict
from earmark.store.database import Database

VerdictCounts = Counter[tuple[int, Verdict]]  # by class id and verdict

_AMONG = "IN (SELECT value FROM json_each(?))"


class SavedCounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def total(self, *, except_for: Iterable[int]) -> VerdictCounts:
        """The sum over all recordings but these."""
        query = f"SELECT json, count(*) FROM answer_counts WHERE recording_id NOT {_AMONG} GROUP BY json"
        total = VerdictCounts()
        for text, recordings in self._database.rows(query, json.dumps(list(except_for))):
            for class_id, verdict, count in json.loads(text):
                total[class_id, verdict] += count * recordings
        return total

    def outdated(self, last_answer: int, last_withdrawal: int) -> dict[int, int]:
        """The recordings whose answers or length have changed since then, and how many answers each has."""
        changed = self._database.rows(
            """SELECT recording_id FROM answers WHERE id > ?
            UNION SELECT recording_id FROM withdrawals JOIN answers ON answers.id = answer_id
                WHERE withdrawals.id > ?
            UNION SELECT id FROM recordings JOIN answer_counts ON id = recording_id
                WHERE recordings.duration_s != answer_counts.duration_s""",
            last_answer,
            last_withdrawal,
        )
        if not changed:
            return {}
        query = (
            f"SELECT recording_id, count(*) FROM answers WHERE recording_id {_AMONG} GROUP BY recording_id"
        )
        return dict(self._database.rows(query, json.dumps([recording_id for (recording_id,) in changed])))

    def save(self, counts: Mapping[int, VerdictCounts], durations_s: Mapping[int, float]) -> None:
        """Replace these recordings' counts, which were made at these lengths."""
        rows = (
            (recording_id, durations_s[recording_id], _as_json(each)) for recording_id, each in counts.items()
        )
        self._database.run_many("REPLACE INTO answer_counts VALUES (?, ?, ?)", rows)


def _as_json(counts: VerdictCounts) -> str:
    return json.dumps(sorted((class_id, verdict, count) for (class_id, verdict), count in counts.items()))
