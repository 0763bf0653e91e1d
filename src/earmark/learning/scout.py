"""Keeps a method's candidates current as the pool grows and the classifier learns."""

import sys
from collections.abc import Callable
from concurrent.futures import Future
from copy import copy
from threading import Thread
from time import monotonic

import numpy as np

from earmark.learning.candidates import SAMPLED_SHARE, gather, promising_rows, sample_rows
from earmark.learning.classifier import Classifier
from earmark.learning.evidence import YES, no_rows
from earmark.learning.method import Candidates, LabelledVectors, Method
from earmark.learning.pool import Flags, Pool, Rows

RESAMPLE_S = 15.0  # in the background, a growing pool is sampled again this often, or when it has doubled
ANSWERS_PER_SCAN = 30  # in step, so that scans stay clear of the 95th percentile
ANSWERS_PER_BACKGROUND_SCAN = 5
CLASSES_PER_SCAN = 4


class Scout:
    """Holds a method, and swaps it for a copy that has looked at newer candidates."""

    def __init__(self, pool: Pool, method: Method, *, background: bool) -> None:
        self.pool = pool
        self.background = background
        self.restart(method)

    def restart(self, method: Method) -> None:
        self.method = method
        self._candidates = Candidates(self.pool, no_rows(), np.empty(0, bool))
        self._sampled_size, self._sampled_at = 0, 0.0
        self._job: Future[tuple[Method, Candidates]] | None = None
        self._scans = self._answers_at_scan = 0
        self._answers_at_start = sys.maxsize
        self._positives_at_scan = np.zeros(method.task.n_classes, np.int64)

    @property
    def bounded(self) -> bool:
        return len(self.pool) > self.method.max_rows

    def free(self, barred: Rows) -> Flags:
        """The candidates that may be asked about."""
        return ~np.isin(self._candidates.rows, barred) & self._candidates.alive

    def keep_up(self) -> bool:
        """Take in a finished scan or a grown pool, and say whether the method must be fitted again."""
        if self._job is not None and self._job.done():
            job, self._job = self._job, None
            self.method, self._candidates = job.result()
            return True
        size = len(self.pool)
        if self._job is not None or size == self._sampled_size:
            return False
        if self.background and size < 2 * self._sampled_size and monotonic() < self._sampled_at + RESAMPLE_S:
            return False
        return self._renew(self._resample(), wait=not len(self._candidates.rows))

    def refresh(
        self,
        classifier: Callable[[], Classifier],
        answers: LabelledVectors,
        barred: Rows,
        n: int,
        focus: int | None,
    ) -> bool:
        """Scan the pool if that is due, or top up the candidates if fewer than `n` are free."""
        if self.free(barred).sum() < n:
            drawn = sample_rows(len(self.pool), len(barred) + n + self.method.max_rows, self._scans)
            spare = np.setdiff1d(drawn[~self.pool.is_dead(drawn)], barred)
            spare = np.random.default_rng(self._scans).permutation(spare)[: len(barred) + n]
            if np.isin(spare, self._candidates.rows).all():
                return False
            self._job = None
            return self._renew(self._resample(), spare, wait=True)
        positives = (answers.labels == YES).sum(axis=0)
        positives += np.bincount([index for index, _ in answers.bags], minlength=len(positives))
        positives += np.isin(np.arange(len(positives)), list(answers.hints))
        if self._job is not None or not self.bounded or not self._due(len(answers.rows), positives):
            return False
        classes = self._classes_to_scan(positives, focus)
        self._scans += 1
        self._answers_at_scan, self._positives_at_scan = len(answers.rows), positives
        return self._renew(self._candidates.rows[self._candidates.sampled], scan=(classifier(), classes))

    def _due(self, n_answers: int, positives: Rows) -> bool:
        period = ANSWERS_PER_BACKGROUND_SCAN if self.background else ANSWERS_PER_SCAN
        first_positive = bool(((positives > 0) & (self._positives_at_scan == 0)).any())
        self._answers_at_start = min(self._answers_at_start, n_answers)
        affordable = self.background or self._scans <= 1 + (n_answers - self._answers_at_start) // 25
        return n_answers // period != self._answers_at_scan // period or (first_positive and affordable)

    def _classes_to_scan(self, positives: Rows, focus: int | None) -> Rows:
        """The focus, the classes just found, then the others in turn."""
        turn = (np.arange(len(positives)) - self._scans * CLASSES_PER_SCAN) % len(positives)
        order = np.lexsort([turn, self._positives_at_scan > 0, np.arange(len(positives)) != focus])
        classes: Rows = order[positives[order] > 0][:CLASSES_PER_SCAN]
        return classes

    def _resample(self) -> Rows:
        size = self._sampled_size = len(self.pool)
        self._sampled_at = monotonic()
        n = int(self.method.max_rows * SAMPLED_SHARE) if size > self.method.max_rows else size
        return sample_rows(size, n, self.method.task.seed)

    def _renew(
        self,
        sample: Rows,
        others: Rows | None = None,
        *,
        scan: tuple[Classifier, Rows] | None = None,
        wait: bool = False,
    ) -> bool:
        method, before, turn = copy(self.method), self._candidates, self._scans

        def work() -> tuple[Method, Candidates]:
            extra = before.rows[~before.sampled] if others is None else others
            if scan is not None:
                room = max(2, method.max_rows - len(sample))
                found = promising_rows(self.pool, *scan, room) if len(scan[1]) else no_rows()
                fresh = sample_rows(len(self.pool), room, method.task.seed + turn)
                extra = np.array(list(dict.fromkeys([*found.tolist(), *fresh.tolist()]))[:room])
            candidates = gather(self.pool, sample, extra)
            method.look(candidates)
            return method, candidates

        if wait or not self.background:
            self.method, self._candidates = work()
            return True
        job = self._job = Future()

        def run() -> None:
            try:
                job.set_result(work())
            except Exception as error:
                job.set_exception(error)

        Thread(target=run, name="earmark-scan", daemon=True).start()  # a daemon never delays exit
        return False
