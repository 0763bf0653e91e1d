"""Tables' rows, each put on a stretch of one of the project's recordings, or refused with a reason."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from earmark.errors import EarmarkError
from earmark.formats import Event, Known, Matcher, Name, Problem, Table
from earmark.formats.event import RowError
from earmark.formats.text import quoted
from earmark.project.core.clip import Stretch
from earmark.project.core.workspace import Workspace
from earmark.store import Recording
from earmark.store.classes import MAX_CLASSES, MAX_NAME_LENGTH, name_key

POINT_S = 0.001  # the length that a label of one moment is given


class Placed(NamedTuple):
    event: Event
    stretch: Stretch
    table: int  # its table's position


class Placement(NamedTuple):
    rows: list[Placed]
    problems: list[Problem]
    recordings: dict[int, Recording]  # by id
    flawed: set[int]  # recordings that lost a row, so that their unmarked time is not known to be empty


def place(workspace: Workspace, tables: Sequence[Table]) -> Placement:
    known = [each for each in workspace.store.recordings.all(None) if each.standing != "replaced"]
    placement = Placement([], [], {each.id: each for each in known}, set())
    names = [[Name.of(table, event) for event in table.events] for table in tables]
    lost = [Name.of(table, Event(each.file)) for table in tables for each in table.problems if each.file]
    matches = _match(workspace, known, chain(*names, lost))
    for position, table in enumerate(tables):
        lost += names[position][:1] if table.named_for_audio and table.problems else []
        placement.problems.extend(table.problems)
        for event, name in zip(table.events, names[position], strict=True):
            match = matches[name]
            try:
                if isinstance(match, str):
                    raise RowError(match)
                placement.rows.append(Placed(event, _stretch(event, known[match]), position))
            except RowError as error:
                placement.problems.append(Problem(table.path, event.where, str(error), event.file))
                lost.append(name)
    placement.flawed.update(known[match].id for name in lost if isinstance(match := matches[name], int))
    return placement


def _match(workspace: Workspace, known: list[Recording], names: Iterable[Name]) -> dict[Name, int | str]:
    """A row for a file that indexing skipped is told why it was skipped."""
    matches = Matcher([Known(each.file, str(each.path), each.site) for each in known]).match(names)
    skipped = workspace.store.recordings.skipped()
    unmatched = [name for name, match in matches.items() if isinstance(match, str)]
    for name, at in Matcher([Known(each.file, str(each.path)) for each in skipped]).match(unmatched).items():
        if isinstance(at, int):
            matches[name] = f"{skipped[at].file} was not indexed: {skipped[at].reason}."
    return matches


def class_names(rows: Iterable[Placed]) -> list[str]:
    """The classes that rows speak of, each as it is first spelled."""
    names: dict[str, str] = {}
    for label in dict.fromkeys(label for row in rows for label in row.event.labels):
        names.setdefault(name_key(label), label)
    if len(names) > MAX_CLASSES:
        raise EarmarkError(
            f"The rows hold {len(names):,} labels, and a project has at most {MAX_CLASSES:,} classes. "
            "If the classes are in another column, name it with --label-column."
        )
    return list(names.values())


def _stretch(event: Event, recording: Recording) -> Stretch:
    for label in event.labels:
        if len(label) > MAX_NAME_LENGTH:
            raise RowError(f"the label {quoted(label[:40])}... is over {MAX_NAME_LENGTH} characters long.")
    length_s = recording.duration_s
    if event.start_s is None or event.end_s is None:
        return Stretch.of(recording.id, 0, length_s)
    if not event.labels:
        raise RowError("it has times but no label. To give all such rows one, use --label.")
    if event.start_s > length_s or event.end_s > event.start_s == length_s:
        raise RowError(f"it starts at {event.start_s:g} s, but {recording.file} lasts {length_s:g} s.")
    start_s = max(0, min(event.start_s, length_s - POINT_S))
    return Stretch.of(recording.id, start_s, min(max(event.end_s, start_s + POINT_S), length_s))
