"""Other tools' labels become answers, and other models' detections suggestions: all at once or not at all."""

import hashlib
import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.errors import EarmarkError
from earmark.files import StrPath
from earmark.formats import Problem, Table, read_tables
from earmark.formats.text import tidy_label
from earmark.project.clip import Stretch
from earmark.project.ledger import Ledger, Verdicts
from earmark.project.placing import Placed, Placement, class_names, place
from earmark.project.statements import Statements, statements
from earmark.store import Answer, Store, Suggestion
from earmark.store.classes import name_key

if TYPE_CHECKING:
    from earmark.project.project import Project


@dataclass
class Taken:
    """What one table gave."""

    table: Path
    format: str
    rows: int = 0  # that found their place
    answers: int = 0  # new to the project, as are the suggestions
    suggestions: int = 0


@dataclass
class ImportSummary:
    tables: list[Taken]
    problems: list[Problem]
    labels: dict[str, int]  # how many rows hold each class
    new_classes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def import_tables(
    project: "Project",
    paths: StrPath | Iterable[StrPath],
    *,
    complete: bool = False,
    label: str | None = None,
    label_column: str | None = None,
) -> ImportSummary:
    """Import tables. `label` is the class of rows that have times but no label."""
    tables = read_tables(
        [paths] if isinstance(paths, str | os.PathLike) else paths, label_column=label_column
    )
    for table in tables if label else ():
        table.events = [
            e if e.labels or e.start_s is None else replace(e, label=tidy_label(label or ""))
            for e in table.events
        ]
    placement = place(project, tables)
    if project.exclusive:
        _keep_one_class(placement, tables)
    stated = [row for row in placement.rows if row.event.confirmed is not False]
    names, rows = class_names(stated), [list[Placed]() for _ in tables]
    for row in placement.rows:
        rows[row.table].append(row)
    said = statements(project, tables, placement, names or project.classes, complete)
    counts = Counter(name_key(row.event.label) for row in stated if row.event.label)
    summary = ImportSummary([], placement.problems, {name: counts[name_key(name)] for name in names})
    with project.store.transaction():
        saver = _Saver(project.store, summary, names or project.classes)
        for table, its_rows, its_statements in zip(tables, rows, said, strict=True):
            saver.save(table, its_rows, its_statements)
    summary.notes += _notes(project, placement, stated, complete)
    return summary


def undo_import(project: "Project", paths: Sequence[StrPath] = ()) -> list[Path]:
    """Withdraw what these tables or folders gave, or else the latest import. Give the tables."""
    store, wanted = project.store, {Path(path).resolve() for path in paths}
    with store.transaction():
        batches = [batch for batch in store.answers.batches() if not batch.undone]
        if wanted:
            batches = [each for each in batches if not wanted.isdisjoint((each.source, *each.source.parents))]
        elif batches:
            first = max(start for start in store.state.get("import_starts") if start <= batches[-1].id)
            batches = [batch for batch in batches if batch.id >= first]
        if not batches:
            which = f" of {', '.join(map(str, paths))}" if paths else ""
            raise EarmarkError(f"{project.folder} has no import{which} to undo.")
        for batch in batches:
            store.answers.undo_batch(batch.id)
        ledger = Ledger(store)
        ledger.catch_up()
        unused = set(store.state.get("imported_classes", [])).difference(*ledger.in_force.values())
        store.classes.set([name for class_id, name in ledger.classes if class_id not in unused])
    return list(dict.fromkeys(batch.source for batch in batches))


class _Saver:
    """Saves, table by table, what the project does not hold already. Use it inside one transaction."""

    def __init__(self, store: Store, summary: ImportSummary, names: Sequence[str]) -> None:
        self._store, self._summary = store, summary
        self._names = {name_key(name): name for name in names}
        self._ids = {name_key(name): class_id for class_id, name in store.classes.all()}
        self._ledger = Ledger(store)
        batches = [batch for batch in store.answers.batches() if not batch.undone]
        self._sources = {batch.id: batch.source for batch in batches}
        self._imported = set(self._sources.values())
        self._digests = {batch.source: batch.digest for batch in batches}
        self._suggested = {(*each[:3], name_key(each.label)) for each in store.answers.suggestions()}
        self._started = False

    def save(self, table: Table, rows: list[Placed], said: Statements) -> None:
        taken, source = Taken(table.path, table.format, len(rows)), table.path.resolve()
        self._summary.tables += [taken] if table.format else []
        guesses = {
            (*stretch, name_key(event.label)): Suggestion(*stretch, event.label, event.score, 0)
            for event, stretch, _ in rows
            if event.label and event.confirmed is False
        }
        digest = hashlib.sha256(repr((list(said.items()), list(guesses))).encode()).hexdigest()
        if self._digests.get(source) == digest:  # even if its classes have been renamed since
            return
        self._add_classes(said)
        self._ledger.catch_up()
        answers = []
        for (stretch, person), verdicts in said.items():
            by_id = {self._ids[key]: verdict for key, verdict in verdicts.items()}
            if new := self._not_yet_said(stretch, by_id, source):
                answers.append(Answer(*stretch, new, person, "import", f"imported from {_shown(source)}"))
        suggestions = [suggestion for key, suggestion in guesses.items() if key not in self._suggested]
        if not answers and not suggestions:
            return
        batch_id = self._store.answers.add_batch(source, digest)
        self._store.answers.add_many(answer._replace(batch_id=batch_id) for answer in answers)
        self._store.answers.add_suggestions(each._replace(batch_id=batch_id) for each in suggestions)
        self._suggested.update(guesses)
        taken.answers, taken.suggestions = len(answers), len(suggestions)
        if not self._started:
            self._started = True
            self._remember("import_starts", [batch_id])
        if source in self._imported:
            self._summary.notes.append(
                f"{table.path} was imported before, and those rows still stand. If this version replaces "
                "them, undo its import and import it again."
            )

    def _add_classes(self, said: Statements) -> None:
        keys = dict.fromkeys(key for verdicts in said.values() for key in verdicts if key not in self._ids)
        if names := [name for key, name in self._names.items() if key in keys] if keys else []:
            ids = self._store.classes.add(names)
            self._ids.update(zip(map(name_key, names), ids, strict=True))
            self._summary.new_classes += names
            self._remember("imported_classes", ids)

    def _not_yet_said(self, stretch: Stretch, verdicts: Verdicts, source: Path) -> Verdicts:
        """Leave out what is in force, and what this table has said before and a person has overruled."""
        in_force, before = self._ledger.in_force.get(stretch, {}), Verdicts()
        for answer in self._ledger.by_stretch.get(stretch, ()):
            if self._sources.get(answer.batch_id or 0) == source:
                before |= answer.verdicts
        return {at: said for at, said in verdicts.items() if said not in (in_force.get(at), before.get(at))}

    def _remember(self, name: str, ids: list[int]) -> None:
        self._store.state.set(name, self._store.state.get(name, []) + ids)


def _shown(source: Path) -> str:
    return source.name.encode(errors="replace").decode()


def _keep_one_class(placement: Placement, tables: Sequence[Table]) -> None:
    """Where classes are exclusive, turn rows that give one stretch several into problems."""
    heard = defaultdict(set)
    for event, stretch, _ in placement.rows:
        if event.label and event.confirmed is not False:
            heard[stretch].add(name_key(event.label))
    reason = "the project's classes are exclusive, but another row gives this stretch another class."
    for event, stretch, table in placement.rows:
        if len(heard[stretch]) > 1:
            placement.problems.append(Problem(tables[table].path, event.where, reason, event.file))
            placement.flawed.add(stretch.recording_id)
    placement.rows[:] = [row for row in placement.rows if len(heard[row.stretch]) <= 1]


def _notes(project: "Project", placement: Placement, stated: list[Placed], complete: bool) -> Iterable[str]:
    spellings = defaultdict(set)
    for label in {label for row in stated for label in row.event.labels}:
        spellings["".join(filter(str.isalnum, unicodedata.normalize("NFKC", label).casefold()))].add(label)
    for labels in (sorted(labels) for letters, labels in spellings.items() if letters and len(labels) > 1):
        if len(set(map(name_key, labels))) == 1:
            yield f"{' and '.join(labels)} differ only in letter case, so they are one class."
        else:
            yield f"{' and '.join(labels)} look alike. If they are one sound, merge them in the page."
    if complete and placement.flawed:
        yield "Where a row of a recording could not be used, that recording's unmarked time stays unknown."
    if stated and not complete and not project.exclusive and not any(row.event.absent for row in stated):
        yield "Unmarked time stays unknown. If every occurrence is marked, import again with --complete."
    if placement.problems and project.partial:
        yield "The project is only partly indexed. Import again when `earmark index` has finished."
