"""The guard of each of a project's classifiers, fitted when a result first needs it."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from earmark.learning.classifier import Classifier
from earmark.learning.evidence import UNKNOWN, Evidence, Labels
from earmark.learning.guard import Guard, fit_guard
from earmark.project.answers.account import Account
from earmark.project.core.pool import StoredPool
from earmark.project.core.workspace import Workspace
from earmark.project.model.audited import AuditedModel
from earmark.project.model.training import Trainer


class GuardInputs(NamedTuple):
    """What a guard is fitted from. An audited classifier's guard knows only what came before its audit."""

    pool: StoredPool
    account: Account
    audits: dict[Classifier, AuditedModel]


class Guards:
    """Threads may share it."""

    def __init__(self, workspace: Workspace, trainer: Trainer) -> None:
        self._workspace, self._trainer = workspace, trainer
        self._lock = threading.Lock()
        self._fitted: WeakKeyDictionary[Classifier, Guard] = WeakKeyDictionary()

    def given(self, inputs: GuardInputs) -> Callable[[Classifier], Guard]:
        """A function that gives the guard of a classifier of these inputs, and fits it only once."""

        def guard_of(classifier: Classifier) -> Guard:
            with self._lock:
                if classifier not in self._fitted:
                    self._fitted[classifier] = self._fit(classifier, inputs)
                return self._fitted[classifier]

        return guard_of

    def _fit(self, classifier: Classifier, inputs: GuardInputs) -> Guard:
        pool, account, audits = inputs
        n_rows = len(pool)
        if audit := audits.get(classifier):
            evidence = self._trainer.evidence(pool, account.until(audit.last_answer))
            evidence = _with_classes(evidence, account.rules.class_ids, audit.class_ids)
            if len(covered := pool.recording_ids[pool.recording_ids <= audit.last_recording]):
                n_rows = pool.rows_of(int(covered[-1])).stop
        else:
            evidence = self._trainer.evidence(pool, account)
        spread = self._workspace.store.vectors.shards().codec.spread
        return fit_guard(pool, evidence, classifier, n_rows=n_rows, spread=spread, is_dead=pool.is_dead)


def _with_classes(evidence: Evidence, class_ids: Sequence[int], wanted: Sequence[int]) -> Evidence:
    """The evidence with a column for each `wanted` class. One that has since gone has no answers."""
    columns = [class_ids.index(each) if each in class_ids else -1 for each in wanted]

    def rearranged(labels: Labels) -> Labels:
        return np.pad(labels, ((0, 0), (0, 1)), constant_values=UNKNOWN)[:, columns]

    outside = evidence.outside_labels
    return replace(
        evidence,
        labels=rearranged(evidence.labels),
        bags=[(columns.index(column), rows) for column, rows in evidence.bags if column in columns],
        outside_labels=None if outside is None else rearranged(outside),
    )
