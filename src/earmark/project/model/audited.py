"""The classifier that an audit judges. It gives its class's results for as long as the audit stands."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from zipfile import BadZipFile

import numpy as np

from earmark.files import whole_file
from earmark.learning.audit.estimate import Goal
from earmark.learning.classifier import Classifier
from earmark.learning.default.linear import Linear
from earmark.learning.evidence import NO
from earmark.learning.pool import Rows
from earmark.project.answers.account import Account
from earmark.project.answers.rule import SettledAnswer
from earmark.project.core.clip import Stretch
from earmark.project.core.pool import StoredPool
from earmark.project.core.workspace import Workspace
from earmark.project.model.training import Trainer


@dataclass(frozen=True)
class AuditedModel:
    """As the project saves it."""

    file: str | None  # in `audits`; None if the classifier is not linear, and must be fitted again
    method: str
    last_answer: int  # the log's end when the audit began
    last_recording: int  # those with higher ids were indexed later, and are outside the audit
    class_ids: list[int]  # of the classifier's columns
    merged: list[int]  # the classes that had been merged into others
    exclusive: bool
    vectors: str | None  # the kind of vector that the classifier reads
    threshold: float  # the model's own
    probes: list[tuple[int, float]]  # some rows and their probabilities, by which to know a refitted model
    chosen: float | None = None  # the user's threshold
    goal: tuple[Goal, float] | None = None  # that it was chosen for

    @property
    def in_force(self) -> float:
        """The threshold that results use."""
        return self.threshold if self.chosen is None else self.chosen

    def asked(self, class_id: int, account: Account) -> Iterator[Stretch]:
        """The stretches that have had a blind answer about the class since its audit began."""
        for statement in reversed(account.statements):
            answer = statement.answer
            if answer.id <= self.last_answer:
                break
            blind = answer.purpose == "audit" and not answer.is_correction
            if blind and class_id in map(account.rules.class_of, answer.verdicts):
                yield statement.stretch


class AuditedModels:
    """Keeps each audited classifier, and knows whether its audit still stands."""

    def __init__(self, workspace: Workspace, trainer: Trainer) -> None:
        self._workspace, self._trainer = workspace, trainer
        self._loaded: dict[object, Classifier | None] = {}

    def saved(self) -> dict[int, AuditedModel]:
        """By class id, whether or not they stand."""
        saved = self._workspace.store.state.get("audited models", {})
        return {int(class_id): AuditedModel(**fields) for class_id, fields in saved.items()}

    def save(self, class_id: int, model: AuditedModel) -> None:
        """Keep a class's audited model, and delete any classifier that no audit needs now."""
        store = self._workspace.store
        with store.transaction():
            before = self.saved()
            after = before | {class_id: model}
            store.state.set("audited models", {key: asdict(each) for key, each in after.items()})
        for file in {each.file for each in before.values()} - {each.file for each in after.values()}:
            if file:
                (self._workspace.folder / "audits" / file).unlink(missing_ok=True)

    def describe(
        self, classifier: Classifier, name: str, pool: StoredPool, account: Account, column: int, probed: Rows
    ) -> AuditedModel:
        """Write a classifier down under `name`, ready for `save`. `probed` rows span its scores."""
        file = None
        if (arrays := classifier.to_arrays()) is not None:
            file = f"model-{name[:16]}.npz"
            with whole_file(self._workspace.folder / "audits" / file) as draft:
                np.savez(draft, **arrays)  # type: ignore[arg-type]
        probabilities = classifier.at(pool, probed)[:, column]
        return AuditedModel(
            file=file,
            method=self._workspace.method,
            last_answer=account.last_answer,
            last_recording=int(pool.recording_ids.max()),
            class_ids=list(account.rules.class_ids),
            merged=[merge.class_id for merge in account.rules.merges],
            exclusive=classifier.exclusive,
            vectors=pool.vector_kind,
            threshold=own_threshold(classifier, column),
            probes=list(zip(probed.tolist(), probabilities.tolist(), strict=True)),
        )

    def standing(
        self, class_id: int, model: AuditedModel, pool: StoredPool, account: Account
    ) -> Classifier | None:
        """The audited classifier, if its audit has an answer and has not lapsed."""
        return self.unlapsed(class_id, model, pool, account) if any(model.asked(class_id, account)) else None

    def unlapsed(
        self, class_id: int, model: AuditedModel, pool: StoredPool, account: Account
    ) -> Classifier | None:
        """The audited classifier, unless its audit has lapsed.

        It lapses when its class gets a new yes, or a no on a window that it flags. Exclusive classes share
        one model, so there that holds for any class.
        """
        if not len(pool) or not _fits_classes(model, class_id, account):
            return None
        if model.vectors not in (None, pool.vector_kind):
            return None
        watched = model.class_ids if model.exclusive else [class_id]
        news = list(_answers_since(model.last_answer, watched, account))
        if any("yes" in each.verdicts.values() for settled in news for each in settled):
            return None
        classifier = self._classifier(class_id, model, pool, account)
        if classifier is None:
            return None
        builder = self._trainer.builder(pool, account)
        for settled in news:
            if not pool.rows_of(settled[0].stretch.recording_id):
                continue
            labelled = builder.window_labels(pool, settled)
            probabilities = classifier.at(pool, labelled.rows)
            flagged = classifier.decide(probabilities) if model.exclusive else probabilities >= model.in_force
            for each in watched:
                denied = labelled.labels[:, account.rules.class_ids.index(each)] == NO
                if (denied & flagged[:, model.class_ids.index(each)]).any():
                    return None
        return classifier

    def _classifier(
        self, class_id: int, model: AuditedModel, pool: StoredPool, account: Account
    ) -> Classifier | None:
        if model.file is not None:
            if self._loaded.get(model.file) is None:
                self._loaded[model.file] = self._read(model.file)
            return self._loaded[model.file]
        if tuple(model.class_ids) != account.rules.class_ids:
            return None
        fingerprint, fit = self._trainer.plan(pool, account.until(model.last_answer), method=model.method)
        if fingerprint not in self._loaded:
            self._loaded[fingerprint] = fit()
        refitted = self._loaded[fingerprint]
        return refitted if refitted and _is_same(refitted, model, class_id, pool) else None

    def _read(self, file: str) -> Classifier | None:
        """None if it is lost, which only makes its audit lapse."""
        with (
            suppress(OSError, EOFError, ValueError, BadZipFile),
            np.load(self._workspace.folder / "audits" / file, allow_pickle=False) as arrays,
        ):
            return Linear.from_arrays(dict(arrays))
        return None


def own_threshold(classifier: Classifier, column: int) -> float:
    """The least ranking score that a model flags. An exclusive class adds 1 to the windows that it wins."""
    return 1.0 if classifier.exclusive else float(classifier.thresholds[column])


def _fits_classes(model: AuditedModel, class_id: int, account: Account) -> bool:
    """Whether the classes that the model speaks for are still what they were."""
    rules = account.rules
    if model.exclusive != rules.exclusive or class_id not in model.class_ids:
        return False
    if model.exclusive:
        return sorted(model.class_ids) == sorted(rules.class_ids)
    return set(rules.parts_of(class_id)) <= {class_id, *model.merged}


def _answers_since(
    answer_id: int, class_ids: Sequence[int], account: Account
) -> Iterator[list[SettledAnswer]]:
    """For each recording, the teaching verdicts about these classes that did not stand at that answer."""
    for recording in account.teaching.recordings.values():
        if recording.statements[-1].answer.id <= answer_id:
            continue
        before = recording.until(answer_id).by_stretch
        news = []
        for each in recording.settled:
            said_before = before.get(each.stretch, {})
            new = {
                class_id: each.verdicts[class_id]
                for class_id in class_ids
                if class_id in each.verdicts and each.verdicts[class_id] != said_before.get(class_id)
            }
            if new:
                news.append(each._replace(verdicts=new))
        if news:
            yield news


def _is_same(classifier: Classifier, model: AuditedModel, class_id: int, pool: StoredPool) -> bool:
    rows, then = zip(*model.probes, strict=True)
    if max(rows) >= len(pool):
        return False
    column = model.class_ids.index(class_id)
    now = classifier.at(pool, np.array(rows))[:, column]
    return np.allclose([*now, own_threshold(classifier, column)], [*then, model.threshold], rtol=2e-4)
