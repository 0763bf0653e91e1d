"""Imports in the store: a batch for each table, so that a label stands while any table that gave it does."""

import hashlib
import struct
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cache, lru_cache
from pathlib import Path

from earmark.project.answers.counts import count_answers
from earmark.project.tables.statements import KeyedVerdicts, TableAnswer
from earmark.store import Answer, Batch, Store, Suggestion, Verdict
from earmark.store.classes import name_key

_FIRST_BATCHES = "import_starts"  # in the store's state: the first batch of each import
_CLASSES = "imported_classes"  # and the classes that imports added
_STRETCH = struct.Struct("<qdd")


class BatchWriter:
    """Saves one import, table by table. Use it inside one transaction."""

    def __init__(self, store: Store, classes: Sequence[str]) -> None:
        self.new_classes: list[str] = []
        self.outdated: list[Path] = []  # tables that have dropped a label since they were last imported
        self._store, self._started = store, False
        self._names = {name_key(name): name for name in classes}
        self._ids = {name_key(name): class_id for class_id, name in store.classes.all()}
        self._by_id = cache(self._with_ids)
        self._earlier: dict[Path, list[Batch]] = defaultdict(list)
        for batch in store.answers.batches():
            if not batch.undone:
                self._earlier[batch.source].append(batch)

    def save(self, source: Path, said: list[TableAnswer], guesses: list[Suggestion]) -> tuple[int, int]:
        """Save what this table has not said before. Give the numbers of new answers and suggestions."""
        digest, earlier = _digest(said, guesses), self._earlier[source]
        if earlier and earlier[-1].digest == digest:  # even if its classes have been renamed since
            return 0, 0
        self._add_classes(said)
        if earlier:
            said = list(self._new_answers(source, said))
        log = self._store.answers
        suggested = {_key(each) for batch in earlier for each in log.suggestions(batch.id)}
        suggestions = {key: each for each in guesses if (key := _key(each)) not in suggested}
        if said or suggestions:
            batch_id = log.add_batch(source, digest)
            log.add_many(self._as_stored(said, source, batch_id))
            log.add_suggestions(Suggestion(*each[:5], batch_id) for each in suggestions.values())
            if not self._started:
                self._started = True
                self._remember(_FIRST_BATCHES, [batch_id])
        return len(said), len(suggestions)

    def _add_classes(self, said: list[TableAnswer]) -> None:
        keys = {key for verdicts in {each.verdicts for each in said} for key, _ in verdicts}
        if new_keys := keys - self._ids.keys():
            names = {key: name for key, name in self._names.items() if key in new_keys}
            ids = self._store.classes.add(list(names.values()))
            self._ids.update(zip(names, ids, strict=True))
            self.new_classes += names.values()
            self._remember(_CLASSES, ids)

    def _new_answers(self, source: Path, said: list[TableAnswer]) -> Iterator[TableAnswer]:
        """Leave out what an earlier version of the table said, which a person may have overruled since."""
        before: dict[tuple[object, ...], dict[int, Verdict]] = defaultdict(dict)
        for batch in self._earlier[source]:
            for answer in self._store.answers.of_batch(batch.id):
                before[answer[:3], answer.person, answer.low_hz, answer.high_hz].update(answer.verdicts)
        dropped = {(mark[0], at) for mark, held in before.items() for at in held if held[at] == "yes"}
        for each in said:
            held = before.get((each.stretch, each.person, each.low_hz, each.high_hz), {})
            dropped.difference_update((each.stretch, at) for at in self._by_id(each.verdicts))
            if new := tuple(pair for pair in each.verdicts if held.get(self._ids[pair[0]]) != pair[1]):
                yield each._replace(verdicts=new)
        if dropped:
            self.outdated.append(source)

    def _as_stored(self, said: list[TableAnswer], source: Path, batch_id: int) -> Iterator[Answer]:
        reason = f"imported from {source.name.encode(errors='replace').decode()}"
        for stretch, person, verdicts, low_hz, high_hz in said:
            yield Answer(
                *stretch, self._by_id(verdicts), person, "import", reason, None, batch_id, low_hz, high_hz
            )

    def _with_ids(self, verdicts: KeyedVerdicts) -> Mapping[int, Verdict]:
        return {self._ids[key]: verdict for key, verdict in verdicts}

    def _remember(self, name: str, ids: list[int]) -> None:
        self._store.state.set(name, self._store.state.get(name, []) + ids)


def undo_batches(store: Store, paths: Set[Path]) -> list[Path]:
    """Withdraw the tables at or below `paths`, or else the latest import, with classes only they used."""
    with store.transaction():
        batches = [batch for batch in store.answers.batches() if not batch.undone]
        if paths:
            is_below = cache(lambda folder: not paths.isdisjoint((folder, *folder.parents)))
            batches = [each for each in batches if each.source in paths or is_below(each.source.parent)]
        elif batches:
            first = max(start for start in store.state.get(_FIRST_BATCHES) if start <= batches[-1].id)
            batches = [batch for batch in batches if batch.id >= first]
        if batches:
            store.answers.undo_batches(batch.id for batch in batches)
            unused = set(store.state.get(_CLASSES, [])) - {class_id for class_id, _ in count_answers(store)}
            store.classes.set([name for class_id, name in store.classes.all() if class_id not in unused])
    return list(dict.fromkeys(batch.source for batch in batches))


def _digest(said: list[TableAnswer], guesses: list[Suggestion]) -> str:
    digest = hashlib.sha256()
    spelled = lru_cache(lambda *details: ascii(details).encode())
    for answer in said:
        digest.update(_STRETCH.pack(*answer.stretch) + spelled(*answer[1:]))
    for guess in guesses:
        digest.update(_STRETCH.pack(*guess[:3]) + spelled(guess.label))
    return digest.hexdigest()


def _key(suggestion: Suggestion) -> tuple[object, ...]:
    return (*suggestion[:3], name_key(suggestion.label))
