"""The one loop under `Learner` and `Project`: evidence in, questions and a classifier out."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from earmark.errors import EarmarkError
from earmark.learning.candidates import highest, shared_start
from earmark.learning.classifier import Classifier
from earmark.learning.evidence import YES, Evidence, no_rows, representative
from earmark.learning.method import Answers, Query, Scorer, Task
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
        self._answers: Answers | None = None
        self._classifier: Classifier | None = None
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
        self._answers = self._classifier = None

    def hint(self, class_index: int, scorer: Scorer) -> None:
        """Give a class a head start: `scorer` rates vectors, higher where the class is likelier."""
        self._hints = {**self._hints, class_index: scorer}
        self._answers = self._classifier = None

    def classifier(self) -> Classifier:
        if not len(self.pool):
            raise EarmarkError("There are no windows to learn from yet. Index some recordings first.")
        if self._scout.keep_up() or self._classifier is None:
            self._classifier = self._scout.method.fit(self._known())
        return self._classifier

    def propose(self, n: int = 1, *, held: Iterable[int] = (), focus: int | None = None) -> list[Query]:
        """The `n` rows most worth asking about, less the `held` ones; fewer if the pool runs out."""
        if not len(self.pool):
            return []
        barred = np.concatenate([self._evidence.rows, np.fromiter(held, np.int64)])
        classifier = self.classifier()
        if self._scout.refresh(classifier, self._known(), barred, n, focus):
            self._classifier = self._scout.method.fit(self._known())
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
        doubtful = np.flatnonzero((doubts > 0.5) & (rows >= 0))
        return rows[doubtful[highest(doubts[doubtful], n)]]

    def _known(self) -> Answers:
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
            self._answers = Answers(vectors, labels.astype(np.int8), rows, evidence.bags, self._hints)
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
