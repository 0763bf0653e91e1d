"""Imports in the store: a batch for each table, holding only what the project did not have."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence, Set
from pathlib import Path

from earmark.project.answers.log import AnswerLog
from earmark.project.core.clip import Stretch
from earmark.project.tables.statements import Statements
from earmark.store import Answer, Store, Suggestion, Verdict
from earmark.store.classes import name_key

_FIRST_BATCHES = "import_starts"  # in the store's state: the first batch of each import
_CLASSES = "imported_classes"  # and the classes that imports added


class BatchWriter:
    """Saves one import, table by table. Use it inside one transaction."""

    def __init__(self, store: Store, classes: Sequence[str]) -> None:
        self.new_classes: list[str] = []
        self.outdated: list[Path] = []  # tables that have dropped a label since they were last imported
        self._store, self._started = store, False
        self._names = {name_key(name): name for name in classes}
        self._ids = {name_key(name): class_id for class_id, name in store.classes.all()}
        self._suggested = {_key(each) for each in store.answers.suggestions()}
        batches = {batch.id: batch for batch in store.answers.batches() if not batch.undone}
        self._digests = {batch.source: batch.digest for batch in batches.values()}
        self._log = AnswerLog(store)  # its own, as the transaction may be rolled back
        self._said_before: dict[Path, dict[Stretch, dict[int, Verdict]]] = defaultdict(
            lambda: defaultdict(dict)
        )
        for statement in self._log.read().statements:
            if (answer := statement.answer).batch_id in batches:
                self._said_before[batches[answer.batch_id].source][statement.stretch].update(answer.verdicts)

    def save(self, source: Path, said: Statements, guesses: list[Suggestion]) -> tuple[int, int]:
        """Give the numbers of new answers and suggestions."""
        digest = hashlib.sha256(repr((list(said.items()), guesses)).encode()).hexdigest()
        if self._digests.get(source) == digest:  # even if its classes have been renamed since
            return 0, 0
        self._add_classes(said)
        answers = self._new_answers(source, said)
        suggestions = {key: each for each in guesses if (key := _key(each)) not in self._suggested}
        if answers or suggestions:
            batch_id = self._store.answers.add_batch(source, digest)
            self._store.answers.add_many(each._replace(batch_id=batch_id) for each in answers)
            self._store.answers.add_suggestions(
                each._replace(batch_id=batch_id) for each in suggestions.values()
            )
            self._suggested.update(suggestions)
            if not self._started:
                self._started = True
                self._remember(_FIRST_BATCHES, [batch_id])
        return len(answers), len(suggestions)

    def _add_classes(self, said: Statements) -> None:
        if keys := {key for verdicts in said.values() for key in verdicts if key not in self._ids}:
            names = {key: name for key, name in self._names.items() if key in keys}
            ids = self._store.classes.add(list(names.values()))
            self._ids.update(zip(names, ids, strict=True))
            self.new_classes += names.values()
            self._remember(_CLASSES, ids)

    def _new_answers(self, source: Path, said: Statements) -> list[Answer]:
        """Leave out what is in force, and what this table has said before and a person has overruled."""
        account = self._log.read()
        reason = f"imported from {source.name.encode(errors='replace').decode()}"
        answers, before = [], self._said_before[source]
        dropped = {
            (stretch, at) for stretch in before for at in before[stretch] if before[stretch][at] == "yes"
        }
        for (stretch, person), by_key in said.items():
            verdicts = {self._ids[key]: verdict for key, verdict in by_key.items()}
            dropped.difference_update((stretch, at) for at in verdicts)
            in_force = account.recording(stretch.recording_id).by_stretch.get(stretch, {})
            held = in_force.items(), before.get(stretch, {}).items()
            if new := dict(pair for pair in verdicts.items() if not any(pair in each for each in held)):
                answers.append(Answer(*stretch, new, person, "import", reason))
        self.outdated += [source] if dropped else []
        return answers

    def _remember(self, name: str, ids: list[int]) -> None:
        self._store.state.set(name, self._store.state.get(name, []) + ids)


def undo_batches(store: Store, paths: Set[Path]) -> list[Path]:
    """Withdraw the tables at or below `paths`, or else the latest import, with classes only they used."""
    with store.transaction():
        batches = [batch for batch in store.answers.batches() if not batch.undone]
        if paths:
            batches = [each for each in batches if not paths.isdisjoint((each.source, *each.source.parents))]
        elif batches:
            first = max(start for start in store.state.get(_FIRST_BATCHES) if start <= batches[-1].id)
            batches = [batch for batch in batches if batch.id >= first]
        for batch in batches:
            store.answers.undo_batch(batch.id)
        if batches:
            account = AnswerLog(store).read()
            unused = set(store.state.get(_CLASSES, [])) - {class_id for class_id, _ in account.counts}
            store.classes.set([name for class_id, name in account.classes if class_id not in unused])
    return list(dict.fromkeys(batch.source for batch in batches))


def _key(suggestion: Suggestion) -> tuple[object, ...]:
    return (*suggestion[:3], name_key(suggestion.label))
