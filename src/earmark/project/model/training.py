"""The one way from answers to a fitted model, for the clips that are asked and the results alike."""

import hashlib
import threading
from collections.abc import Callable

from earmark.errors import EarmarkError
from earmark.learning.classifier import Classifier
from earmark.learning.engine import Engine
from earmark.learning.evidence import Evidence
from earmark.learning.method import Scorer
from earmark.project.answers.account import Account
from earmark.project.core.pool import StoredPool
from earmark.project.core.workspace import Workspace
from earmark.project.model import examples, sound_names
from earmark.project.model.evidence import EvidenceBuilder, evidence_digest
from earmark.project.model.exclusivity import exclusive_note


class Trainer:
    """Threads may share it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lock = threading.Lock()
        self._builder: tuple[object, EvidenceBuilder] | None = None
        self._scorers: tuple[object, list[tuple[int, Scorer]]] | None = None

    def builder(self, pool: StoredPool, account: Account) -> EvidenceBuilder:
        with self._lock:
            purpose = pool.settings, pool.edition, account.rules.class_ids
            if self._builder is None or self._builder[0] != purpose:
                example = examples.vector_reader(self._workspace)
                self._builder = purpose, EvidenceBuilder(account.rules.class_ids, example)
            return self._builder[1]

    def evidence(self, pool: StoredPool, account: Account) -> Evidence:
        """What the answers teach. Audits and verifications are left out."""
        return self.builder(pool, account).evidence(pool, account.teaching)

    def exclusive_note(self, pool: StoredPool, account: Account) -> str | None:
        """A sentence for the user if the classes look exclusive though the project does not say so."""
        return exclusive_note(pool, account, self.evidence(pool, account))

    def engine(
        self, pool: StoredPool, account: Account, *, method: str | None = None, background: bool = False
    ) -> Engine:
        """A new engine for the account's classes, with their head starts, that has been taught nothing."""
        workspace = self._workspace
        if not account.classes:
            raise EarmarkError(
                f"{workspace.folder} has no classes yet. Name some with `earmark label --classes a,b`, "
                "or import a table of labels."
            )
        engine = Engine(
            pool,
            len(account.classes),
            exclusive=account.rules.exclusive,
            method=method or workspace.method,
            seed=workspace.seed,
            background=background,
        )
        for column, scorer in self._head_starts(pool, account):
            engine.hint(column, scorer)
        return engine

    def plan(
        self, pool: StoredPool, account: Account, *, method: str | None = None
    ) -> tuple[str, Callable[[], Classifier]]:
        """The fingerprint of all that a model of these answers depends on, and a function that fits it.

        A new engine does the fitting, so the model owes nothing to the order in which clips were asked.
        """
        method = method or self._workspace.method
        evidence = self.evidence(pool, account)
        inputs = (evidence_digest(evidence), pool.fingerprint, account.classes, account.rules.exclusive)
        fingerprint = hashlib.sha256(repr((*inputs, method, self._workspace.seed)).encode()).hexdigest()

        def fit() -> Classifier:
            engine = self.engine(pool, account, method=method)
            engine.teach(evidence)
            return engine.classifier()

        return fingerprint, fit

    def _head_starts(self, pool: StoredPool, account: Account) -> list[tuple[int, Scorer]]:
        """Every engine gets the same scorers, so that it can reuse what another has scored."""
        with self._lock:
            names = [name for _, name in account.classes]
            if self._scorers is None or self._scorers[0] != (pool.settings, names):
                self._scorers = (pool.settings, names), list(sound_names.head_starts(self._workspace, names))
            return self._scorers[1]
