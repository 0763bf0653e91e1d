"""Other tools' labels become answers, and other models' detections suggestions: all at once or not at all."""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.files import StrPath
from earmark.formats import Problem, Table, read_tables
from earmark.formats.text import tidy_label
from earmark.project.core.workspace import Workspace
from earmark.project.tables.import_batches import BatchWriter, undo_batches
from earmark.project.tables.placing import Placed, Placement, class_names, place
from earmark.project.tables.statements import statements
from earmark.store import Suggestion
from earmark.store.classes import name_key


@dataclass
class Taken:
    """What one table gave."""

    table: Path
    format: str
    rows: int  # that found their place
    answers: int  # new to the project, as are the suggestions
    suggestions: int


@dataclass
class ImportSummary:
    tables: list[Taken]
    problems: list[Problem]
    labels: dict[str, int]  # how many rows hold each class
    new_classes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def import_tables(
    workspace: Workspace,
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
    placement = place(workspace, tables)
    if workspace.exclusive:
        _keep_one_class(placement, tables)
    stated = [row for row in placement.rows if row.event.confirmed is not False]
    names, rows = class_names(stated), [list[Placed]() for _ in tables]
    for row in placement.rows:
        rows[row.table].append(row)
    said = statements(workspace, tables, placement, names or workspace.class_names, complete)
    counts = Counter(name_key(row.event.label) for row in stated if row.event.label)
    summary = ImportSummary([], placement.problems, {name: counts[name_key(name)] for name in names})
    with workspace.store.transaction():
        writer = BatchWriter(workspace.store, names or workspace.class_names)
        for table, its_rows, its_statements in zip(tables, rows, said, strict=True):
            if table.format:
                placed = sum(1 for row in its_rows if row.event.where)  # an empty table only names its file
                new = writer.save(table.path.resolve(), its_statements, _guesses(its_rows))
                summary.tables.append(Taken(table.path, table.format, placed, *new))
    summary.new_classes = writer.new_classes
    summary.notes += [
        f"Labels from an earlier version of {source} still stand. To replace them, undo its import and "
        "import it again."
        for source in writer.outdated
    ]
    summary.notes += _notes(workspace, placement, stated, complete)
    return summary


def undo_import(workspace: Workspace, paths: Sequence[StrPath] = ()) -> list[Path]:
    """Withdraw what these tables or folders gave, or else the latest import. Give the tables."""
    undone = undo_batches(workspace.store, {Path(path).resolve() for path in paths})
    if not undone:
        which = f" of {', '.join(map(str, paths))}" if paths else ""
        raise EarmarkError(f"{workspace.folder} has no import{which} to undo.")
    return undone


def _guesses(rows: list[Placed]) -> list[Suggestion]:
    return [
        Suggestion(*stretch, event.label, event.score, batch_id=0)
        for event, stretch, _ in rows
        if event.label and event.confirmed is False
    ]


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


def _notes(workspace: Workspace, placement: Placement, stated: list[Placed], complete: bool) -> Iterable[str]:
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
    if stated and not complete and not workspace.exclusive and not any(row.event.absent for row in stated):
        yield "Unmarked time stays unknown. If every occurrence is marked, import again with --complete."
    if placement.problems and workspace.partial:
        yield "The project is only partly indexed. Import again when `earmark index` has finished."
