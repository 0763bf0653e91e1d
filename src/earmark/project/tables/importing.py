"""Other tools' labels become answers, and other models' detections suggestions: all at once or not at all."""

import gc
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Unpack

from earmark.errors import EarmarkError
from earmark.files import StrPath
from earmark.formats import Problem, Table, TableKeywords
from earmark.learning.method import Task
from earmark.learning.methods import make_method
from earmark.project.answers.counts import count_answers
from earmark.project.core.workspace import Workspace
from earmark.project.tables.import_batches import BatchWriter, undo_batches
from earmark.project.tables.placing import Placed, Placement, class_names, place_tables
from earmark.project.tables.statements import table_answers
from earmark.store import Suggestion
from earmark.store.classes import name_key


@dataclass
class ImportedTable:
    """What one table gave, and how it was read."""

    table: Path
    format: str
    rows: int  # that found their place
    answers: int  # that it had not given before, as are the suggestions
    suggestions: int
    encoding: str | None  # None for a workbook or a folder
    columns: dict[str, str]  # the role of each column that was used
    passed_over: list[str]  # every other column


@dataclass
class ImportSummary:
    """What an import took, and each row that it could not use."""

    tables: list[ImportedTable]
    problems: list[Problem]
    labels: dict[str, int]  # how many rows hold each class
    suggested: dict[str, int] = field(default_factory=dict)  # and how many are a guess at each label
    new_classes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def import_tables(
    workspace: Workspace,
    paths: StrPath | Iterable[StrPath],
    *,
    complete: bool = False,
    exclusive: bool = False,
    **keywords: Unpack[TableKeywords],
) -> ImportSummary:
    """Import tables, all or none. `Project.import_tables` describes the options."""
    with _without_garbage_collection():
        placement = place_tables(workspace, paths, exclusive=exclusive, **keywords)
        summary = _save(workspace, placement, complete, exclusive)
        del placement
        count_answers(workspace.store)  # now, so that the next `status` is quick
    return summary


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """A large table is millions of objects with no cycles, which the collector would search in vain."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _save(workspace: Workspace, placement: Placement, complete: bool, exclusive: bool) -> ImportSummary:
    if exclusive or workspace.exclusive:
        _keep_one_class(placement)
    stated = [row for row in placement.rows if not row.event.is_guess]
    names = class_names(stated)
    classes = names or workspace.class_names
    answers = table_answers(workspace, placement, classes, complete=complete)
    rows: list[list[Placed]] = [[] for _ in placement.tables]
    for row in placement.rows:
        rows[row.table].append(row)

    summary = ImportSummary([], placement.problems, _count_labels(stated, names))
    summary.suggested = dict(Counter(e.label for e, _, _ in placement.rows if e.is_guess and e.label))
    with workspace.store.transaction():
        writer = BatchWriter(workspace.store, classes)
        for table, its_rows, its_answers in zip(placement.tables, rows, answers, strict=True):
            if table.format:
                new = writer.save(table.path.resolve(), its_answers, _guesses(its_rows))
                summary.tables.append(_imported(table, its_rows, *new))
        if exclusive and placement.rows:
            _make_exclusive(workspace)
    summary.new_classes = writer.new_classes
    summary.notes += [
        f"Labels from an earlier version of {source} still stand. To replace them, undo its import and "
        "import it again."
        for source in writer.outdated
    ]
    summary.notes += _notes_on_labels(placement, stated)
    summary.notes += _notes_on_unmarked_time(workspace, placement, stated, complete)
    return summary


def undo_import(workspace: Workspace, paths: Sequence[StrPath] = ()) -> list[Path]:
    """Withdraw what these tables or folders gave, or else the latest import. Give the tables."""
    undone = undo_batches(workspace.store, {Path(path).resolve() for path in paths})
    if not undone:
        which = f" of {', '.join(map(str, paths))}" if paths else ""
        raise EarmarkError(f"{workspace.folder} has no import{which} to undo.")
    return undone


def _count_labels(rows: list[Placed], names: list[str]) -> dict[str, int]:
    by_key: Counter[str] = Counter()
    for label, number in Counter(row.event.label for row in rows).items():
        by_key[name_key(label or "")] += number
    return {name: by_key[name_key(name)] for name in names}


def _imported(table: Table, rows: list[Placed], answers: int, suggestions: int) -> ImportedTable:
    placed = len({row.event.where for row in rows} - {""})  # an empty table only names its file
    how = table.encoding, table.columns, table.passed_over
    return ImportedTable(table.path, table.format, placed, answers, suggestions, *how)


def _guesses(rows: list[Placed]) -> list[Suggestion]:
    return [
        Suggestion(*stretch, event.label, event.score, batch_id=0)
        for event, stretch, _ in rows
        if event.label and event.is_guess
    ]


def _make_exclusive(workspace: Workspace) -> None:
    make_method(workspace.method, Task(max(1, len(workspace.class_names)), True))  # it may not suit
    workspace.store.state.set("exclusive", True)


def _keep_one_class(placement: Placement) -> None:
    """Turn rows in which one person gives one stretch several classes into problems."""
    heard = defaultdict(set)
    for event, stretch, _ in placement.rows:
        if event.label and not event.is_guess:
            heard[stretch, event.person].add(name_key(event.label))
    reason = "the classes are exclusive, but this stretch is given more than one."
    kept = []
    for row in placement.rows:
        event = row.event
        if not event.is_guess and len(heard[row.stretch, event.person]) > 1:
            placement.problems.append(
                Problem(placement.tables[row.table].path, event.where, reason, event.file)
            )
            placement.flawed.add(row.stretch.recording_id)
        else:
            kept.append(row)
    placement.rows = kept


def _notes_on_labels(placement: Placement, stated: list[Placed]) -> Iterator[str]:
    spellings = defaultdict(set)
    for label in {label for row in stated for label in row.event.labels}:
        spellings["".join(filter(str.isalnum, unicodedata.normalize("NFKC", label).casefold()))].add(label)
    for labels in sorted(sorted(alike) for letters, alike in spellings.items() if letters and len(alike) > 1):
        if len(set(map(name_key, labels))) == 1:
            yield f"{' and '.join(labels)} differ only in letter case, so they are one class."
        else:
            yield f"{' and '.join(labels)} look alike. If they are one sound, merge them in the page."
    if empty := sum(row.event.none_of_them for row in stated):
        yield f"Rows that mean 'none of these' were taken as a no for each class: {empty:,}."
    if unnamed := sum(row.event.is_guess and not row.event.label for row in placement.doubtful):
        yield f"Rows of sounds that nobody has identified were passed over: {unnamed:,}."


def _notes_on_unmarked_time(
    workspace: Workspace, placement: Placement, stated: list[Placed], complete: bool
) -> Iterator[str]:
    if complete and stated and placement.problems:
        yield "Time that an unused row may be meant for stays unknown."
    has_noes = any(row.event.absent or row.event.none_of_them for row in stated)
    if stated and not (complete or workspace.exclusive or has_noes):
        yield "Unmarked time stays unknown. If every occurrence is marked, import again with --complete."
    if placement.problems and workspace.partial:
        yield "The project is only partly indexed. Import again when `earmark index` has finished."
