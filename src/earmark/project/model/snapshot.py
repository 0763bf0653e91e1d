"""One fitted model, with all that results are made from. An output uses one snapshot from start to end."""

import hashlib
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from earmark.errors import UsageError
from earmark.learning.classifier import Classifier
from earmark.learning.guard import Guard, Judged, side_by_side, unknown_label
from earmark.learning.pool import Flags, Floats, Rows
from earmark.project.answers.account import Account
from earmark.project.answers.log import AnswerLog
from earmark.project.core.pool import StoredPool
from earmark.project.core.workspace import Workspace
from earmark.project.model.audited import AuditedModel, AuditedModels
from earmark.project.model.combined import CombinedClassifier
from earmark.project.model.guards import GuardInputs, Guards
from earmark.project.model.training import Trainer
from earmark.store import SoundClass
from earmark.store.classes import name_key

_EXACT_FROM = 0.25  # of a class's own threshold: below it, no guarded score is worth the vectors' reading


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The same project gives the same snapshot, live or reopened, in any process."""

    classifier: Classifier
    thresholds: Floats  # in force: the model's own, or one chosen from an audit
    taught: Flags  # the classes that have had an example; no other is ever reported
    pool: StoredPool  # it does not grow
    answers: Account  # audits and verifications included
    audited: Mapping[int, AuditedModel]  # by class id: the audits that stand
    notes: tuple[str, ...]  # what the user should know of any result
    fingerprint: str  # of the model; answers that do not teach leave it as it is
    guard_of: Callable[[Classifier], Guard]  # for one of `members`; the first call fits it

    @property
    def classes(self) -> list[SoundClass]:
        return self.answers.classes

    @property
    def class_names(self) -> list[str]:
        return [name for _, name in self.classes]

    @property
    def unknown_label(self) -> str:
        """The label for a sound like none of the exclusive classes. It is never a class's name."""
        return unknown_label(self.class_names)

    @property
    def members(self) -> tuple[list[Classifier], Rows]:
        """The classifiers that `classifier` is made of, and each class's column among all of theirs."""
        if isinstance(self.classifier, CombinedClassifier):
            return self.classifier.members, self.classifier.columns
        return [self.classifier], np.arange(len(self.classes))

    def judge(self, start: int, stop: int) -> Judged:
        """The scores that results are made from, for the rows of some whole recordings.

        They are the classifier's, corrected for silence and for sound far from all that it was taught on.
        """
        members, columns = self.members
        ends = np.cumsum([len(member.thresholds) for member in members])
        thresholds = np.full(ends[-1], np.inf, np.float32)
        thresholds[columns] = self.thresholds
        parts = [
            self.guarded(member, start, stop, own)
            for member, own in zip(members, np.split(thresholds, ends[:-1]), strict=True)
        ]
        return side_by_side(parts, columns)

    def guarded(
        self, classifier: Classifier, start: int, stop: int, thresholds: Floats | None = None
    ) -> Judged:
        """`judge` for one of `members`, or for the classifier that a new audit is to judge.

        A score that is under `thresholds`, and far under the classifier's own, may be left uncorrected.
        """
        exact_from = _EXACT_FROM * classifier.thresholds
        if thresholds is not None:
            exact_from = np.where(np.isinf(thresholds), np.inf, np.minimum(exact_from, thresholds))
        scores = classifier.scan(self.pool, start, stop)
        dead = self.pool.is_dead(np.arange(start, stop))
        return self.guard_of(classifier).scan(self.pool, start, scores, exact_from, dead)

    def column(self, name: str) -> int:
        """A class's position in `classes`, and so in the classifier's probabilities."""
        keys = [name_key(each) for each in self.class_names]
        if name_key(name) not in keys:
            raise UsageError(f"There is no class {name!r}. The classes are: {', '.join(self.class_names)}.")
        return keys.index(name_key(name))

    def decide(self, probabilities: Floats) -> Flags:
        """What each window holds: the likeliest of exclusive classes, or else those at their threshold."""
        if self.classifier.exclusive:
            return self.classifier.decide(probabilities) & self.taught
        return (probabilities >= self.thresholds) & self.taught

    def with_threshold(self, threshold: float | Mapping[str, float] | None) -> "Snapshot":
        """The same with this threshold for all classes, or with these by name."""
        if threshold is None:
            return self
        if self.classifier.exclusive:
            raise UsageError("Exclusive classes have no threshold: each window gets its likeliest class.")
        given = threshold if isinstance(threshold, Mapping) else dict.fromkeys(self.class_names, threshold)
        thresholds = self.thresholds.copy()
        for name, value in given.items():
            if not 0 <= value <= 1:
                raise UsageError(f"A threshold is a probability from 0 to 1, not {value}.")
            thresholds[self.column(name)] = value
        return replace(
            self, thresholds=thresholds, fingerprint=_digest(self.fingerprint, thresholds.tolist())
        )


class Snapshots:
    """Gives the project's snapshot, and fits a model only when its fingerprint has changed."""

    def __init__(self, workspace: Workspace, log: AnswerLog, trainer: Trainer) -> None:
        self._workspace, self._log, self.trainer = workspace, log, trainer
        self.audited = AuditedModels(workspace, trainer)
        self._guards = Guards(workspace, trainer)
        self._lock = threading.RLock()
        self._fitted: tuple[str, Classifier] | None = None
        self._latest: tuple[object, Snapshot] | None = None

    def current(self) -> Snapshot:
        with self._lock:
            workspace = self._workspace
            pool, account, saved = workspace.pool.frozen(), self._log.read(), self.audited.saved()
            sources = pool, account, saved, workspace.method, workspace.seed
            if self._latest is None or self._latest[0] != sources:
                self._latest = sources, self._make(pool, account, saved)
            return self._latest[1]

    def to_audit(self, snapshot: Snapshot, class_id: int) -> tuple[str, Classifier]:
        """The model that a new audit of this class judges, after its fingerprint.

        That is the model of all the answers, unless exclusive classes share one that another audit holds.
        """
        if snapshot.classifier.exclusive and snapshot.audited.keys() - {class_id}:
            return snapshot.fingerprint, snapshot.classifier
        return self._fit(snapshot.pool, snapshot.answers)

    def _fit(self, pool: StoredPool, account: Account) -> tuple[str, Classifier]:
        """The model of all these answers, whatever has been audited, after its fingerprint."""
        with self._lock:
            fingerprint, fit = self.trainer.plan(pool, account)
            if self._fitted is None or self._fitted[0] != fingerprint:
                self._fitted = fingerprint, fit()
            return self._fitted

    def _make(self, pool: StoredPool, account: Account, saved: Mapping[int, AuditedModel]) -> Snapshot:
        class_ids = account.rules.class_ids
        audited, sources, audit_of = {}, {}, {}
        for class_id in filter(saved.__contains__, class_ids):
            model = saved[class_id]
            if kept := self.audited.standing(class_id, model, pool, account):
                audited[class_id] = audit_of[kept] = model
                for each in class_ids if model.exclusive else [class_id]:
                    sources[each] = kept, model.class_ids.index(each)

        fingerprint = pool.fingerprint
        if not sources or len(sources) < len(class_ids):
            fingerprint, classifier = self._fit(pool, account)
            sources = {each: (classifier, column) for column, each in enumerate(class_ids)} | sources
        in_order = [sources[each] for each in class_ids]
        classifier = in_order[0][0]
        if in_order != [(classifier, column) for column in range(len(classifier.thresholds))]:
            classifier = CombinedClassifier(in_order)

        thresholds = classifier.thresholds.astype(np.float32)
        for class_id, model in audited.items():
            if model.chosen is not None:
                thresholds[class_ids.index(class_id)] = model.chosen
        taught = np.array([each in account.teaching.present or each in audited for each in class_ids])
        notes = _notes(account.classes, taught, saved, audited, pool)
        fingerprint = _digest(fingerprint, account.classes, audited, taught.tolist())
        guard_of = self._guards.given(GuardInputs(pool, account, audit_of))
        return Snapshot(
            classifier, thresholds, taught, pool, account, audited, tuple(notes), fingerprint, guard_of
        )


def _notes(
    classes: list[SoundClass],
    taught: Flags,
    saved: Mapping[int, AuditedModel],
    audited: Mapping[int, AuditedModel],
    pool: StoredPool,
) -> list[str]:
    notes = []
    for (class_id, name), has_example in zip(classes, taught, strict=True):
        if not has_example:
            notes.append(f"The model has had no example of {name}, so it was not searched for.")
        elif class_id in audited:
            if later := int((pool.recording_ids > audited[class_id].last_recording).sum()):
                notes.append(
                    f"Recordings indexed after the audit of {name} began are outside it: {later:,}. "
                    "Its model searched them too, but its figures do not cover them."
                )
        elif class_id in saved and saved[class_id].chosen is not None:
            notes.append(
                f"The threshold chosen for {name} was for an earlier model, so today's model uses its own. "
                "Audit again to choose another."
            )
    return notes


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()
