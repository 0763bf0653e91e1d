"""The one loop under `Learner` and `Project`: evidence in, questions and a classifier out."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from earmark.errors import EarmarkError
from earmark.learning.candidates import highest, shared_start
from earmark.learning.classifier import Classifier
from earmark.learning.evidence import YES, Evidence, no_rows, representative
from earmark.learning.method import LabelledVectors, Query, Scorer, Task
from earmark.learning.methods import make_method
from earmark.learning.pool import Flags, Floats, Pool, Rows
from earmark.learning.scout import Scout

LATEST = 500  # answers that are never thinned out


class Engine:
    """Active learning on a pool of any size. The caller serialises calls.

    Scans of a large pool run in step, which is repeatable, or with `background` on a thread of their own.
    """

    def __init__(
        self,
        pool: Pool,
        n_classes: int,
        *,
        exclusive: bool,
        method: str = "default",
        seed: int = 0,
        validation: tuple[Floats, Flags] | None = None,
        background: bool = False,
    ) -> None:
        self.pool = pool
        self._method_name = method
        self._task = Task(n_classes, exclusive, seed, validation)
        self._scout = Scout(pool, make_method(method, self._task), background=background)
        self._evidence = Evidence.empty(n_classes)
        self._hints: dict[int, Scorer] = {}
        self._answers: LabelledVectors | None = None
        self._classifier: Classifier | None = None
        self._prepared = False
        self._taken = no_rows(), np.empty((0, pool.width), np.float32)

    @property
    def bounded(self) -> bool:
        """Whether the method sees bounded candidates, because the whole pool is too large for it."""
        return self._scout.bounded

    def teach(self, evidence: Evidence) -> None:
        """Replace all that is known. Nothing is fitted until it is needed."""
        n_classes = evidence.labels.shape[1]
        if n_classes != self._task.n_classes:
            task = replace(self._task, n_classes=n_classes)
            self._scout.restart(make_method(self._method_name, task))
            self._task = task
        self._evidence = evidence
        self._answers = None
        self._forget_fit()

    def hint(self, class_index: int, scorer: Scorer) -> None:
        """Give a class a head start: `scorer` rates vectors, higher where the class is likelier."""
        self._hints = {**self._hints, class_index: scorer}
        self._answers = None
        self._forget_fit()

    def classifier(self) -> Classifier:
        """The classifier of all that is known."""
        if not len(self.pool):
            raise EarmarkError("There are no windows to learn from yet. Index some recordings first.")
        if self._scout.keep_up():
            self._forget_fit()
        return self._fitted()

    def propose(self, n: int = 1, *, held: Iterable[int] = (), focus: int | None = None) -> list[Query]:
        """The `n` rows most worth asking about, less the `held` ones; fewer if the pool runs out.

        An answered row is offered again for a `focus` that it was never asked about. With no focus, such
        rows are offered once no unanswered one is left.
        """
        if not len(self.pool):
            return []
        held_rows = np.fromiter(held, np.int64)
        if focus is None and (queries := self._propose(n, np.append(self._evidence.rows, held_rows), None)):
            return queries
        return self._propose(n, np.append(self._evidence.finished_rows(focus), held_rows), focus)

    def _propose(self, n: int, barred: Rows, focus: int | None) -> list[Query]:
        if self._scout.keep_up():
            self._forget_fit()
        if self._scout.refresh(self._fitted, self._known(), barred, n, focus):
            self._forget_fit()
        if not self._prepared:
            self._classifier = self._scout.method.prepare(self._known())
            self._prepared = True
        free = self._scout.free(barred)
        n = min(n, int(free.sum()))
        return self._scout.method.choose(free, n, focus) if n else []

    def doubted(self, n: int) -> Rows:
        """Up to `n` answered rows that deserve a second listen, the most doubted first."""
        if not len(self._evidence.rows):
            return no_rows()
        self.classifier()
        doubts, rows = self._scout.method.doubts(), self._known().rows
        if doubts is None:
            return no_rows()
        doubtful = np.flatnonzero((doubts > 0) & (rows >= 0))
        return rows[doubtful[highest(doubts[doubtful], n)]]

    def _forget_fit(self) -> None:
        self._classifier = None
        self._prepared = False

    def _fitted(self) -> Classifier:
        if self._classifier is None:
            self._classifier = self._scout.method.fit(self._known())
            self._prepared = True
        return self._classifier

    def _known(self) -> LabelledVectors:
        if self._answers is None:
            evidence = self._evidence
            rows, labels = evidence.rows.astype(np.int64), evidence.labels
            if len(rows) > (most := self._scout.method.max_answers):
                old = len(rows) // LATEST * LATEST - LATEST  # it moves seldom, so the part kept holds still
                part = np.append(representative(labels[:old], most - 2 * LATEST), np.arange(old, len(rows)))
                rows, labels = rows[part], labels[part]
            vectors = self._take(rows)
            if evidence.outside_vectors is not None and evidence.outside_labels is not None:
                vectors = np.concatenate([evidence.outside_vectors, vectors], dtype=np.float32)
                labels = np.concatenate([evidence.outside_labels, labels])
                rows = np.concatenate([np.full(len(evidence.outside_labels), -1), rows])
            if self._task.exclusive:
                labels = np.where((labels == YES).any(axis=1, keepdims=True), labels == YES, labels)
            self._answers = LabelledVectors(vectors, labels.astype(np.int8), rows, evidence.bags, self._hints)
        return self._answers

    def _take(self, rows: Rows) -> Floats:
        """The answered rows' vectors, reading only those after the answers that are as before."""
        before, store = self._taken
        same = shared_start(before, rows)
        if same < len(before) or len(rows) > len(store):
            # Earlier snapshots may still view the old array, so it is only ever appended to.
            kept = store[:same]
            store = np.empty((len(rows) * 5 // 4 + 64, self.pool.width), np.float32)
            store[:same] = kept
        if same < len(rows):
            store[same : len(rows)] = self.pool.take(rows[same:])
        self._taken = rows, store
        return store[: len(rows)]
