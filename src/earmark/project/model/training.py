"""Keeps a learning engine in step with a project's answers."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from earmark.learning.engine import Engine
from earmark.learning.evidence import Labels
from earmark.learning.pool import Floats
from earmark.project.answers.log import Ledger
from earmark.project.core.clip import Clip, Stretch
from earmark.project.core.pool import StoredPool
from earmark.project.model.evidence import LABELS, Lesson, evidence, lesson


class Teacher:
    """One pool, one set of classes and one method: when any of them changes, make another."""

    def __init__(
        self, engine: Engine, pool: StoredPool, ledger: Ledger, example: Callable[[int], Floats | None]
    ) -> None:
        """`example` gives the vector of a recording from outside the pool, and None for any other."""
        self.engine, self._pool, self._ledger, self._example = engine, pool, ledger, example
        self._class_ids = [class_id for class_id, _ in ledger.classes]
        self._lessons: dict[Stretch, Lesson] = {}
        self._unindexed: dict[Stretch, Labels] = {}
        self._rows: dict[Stretch, int] = {}
        self._changes_seen = self._pool_size = 0

    def catch_up(self) -> None:
        changed = self._ledger.changes[self._changes_seen :]
        if len(self._pool) != self._pool_size:
            changed += [stretch for stretch in self._unindexed if self._pool.rows_of(stretch.recording_id)]
        self._changes_seen, self._pool_size = len(self._ledger.changes), len(self._pool)
        if any([self._relearn(stretch) for stretch in changed]):  # noqa: C419 (each must run)
            self.engine.teach(evidence(self._lessons.values(), len(self._class_ids), self._outside()))

    def propose(self, n: int, held: Iterable[Stretch], focus: int | None) -> list[Clip]:
        rows = [row for stretch in (*held, *self._ledger.untaught) if (row := self._row(stretch)) is not None]
        queries = self.engine.propose(n, held=rows, focus=focus)
        clips = self._pool.clips([query.row for query in queries])
        return [replace(clip, reason=query.reason) for clip, query in zip(clips, queries, strict=True)]

    def doubted(self, n: int) -> list[Stretch]:
        """The answered stretches that the model finds hardest to believe, the worst first."""
        source = {row: stretch for stretch, each in self._lessons.items() for row in each.rows.tolist()}
        return list(dict.fromkeys(source[row] for row in map(int, self.engine.doubted(n)) if row in source))

    def _relearn(self, stretch: Stretch) -> bool:
        """Bring one stretch's lesson up to date, and say whether it had or has one."""
        had = [self._lessons.pop(stretch, None), self._unindexed.pop(stretch, None)]
        verdicts = self._ledger.settled.get(stretch)
        if verdicts is None:
            return any(each is not None for each in had)
        labels = np.array([LABELS[verdicts.get(class_id, "unsure")] for class_id in self._class_ids], np.int8)
        if self._pool.rows_of(stretch.recording_id):
            self._lessons[stretch] = lesson(self._pool, stretch, labels)
        else:
            self._unindexed[stretch] = labels
        return True

    def _outside(self) -> tuple[Floats, Labels] | None:
        examples = [
            (vector, labels)
            for stretch, labels in self._unindexed.items()
            if (vector := self._example(stretch.recording_id)) is not None
        ]
        if not examples:
            return None
        return np.stack([vector for vector, _ in examples]), np.stack([labels for _, labels in examples])

    def _row(self, stretch: Stretch) -> int | None:
        if stretch not in self._rows and (row := self._pool.row_of(stretch)) is not None:
            self._rows[stretch] = row
        return self._rows.get(stretch)
