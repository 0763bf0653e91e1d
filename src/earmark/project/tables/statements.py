"""What placed rows say about stretches of time, class by class."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from earmark.formats import Table
from earmark.project.core.clip import Stretch
from earmark.project.core.pool import Seconds, StoredPool
from earmark.project.core.workspace import Workspace
from earmark.project.tables.placing import Placed, Placement
from earmark.store import Recording, Verdict
from earmark.store.classes import name_key

IMPORTER = "import"  # the person, where a table names none
_SLACK_S = 1e-6

Statements = dict[tuple[Stretch, str], dict[str, Verdict]]  # by stretch and person, then by class key


def statements(
    workspace: Workspace,
    tables: Sequence[Table],
    placement: Placement,
    classes: Sequence[str],
    complete: bool,
) -> list[Statements]:
    """Each table's statements. With `complete`, the recordings that it names hold `classes` nowhere else."""
    said: list[Statements] = [defaultdict(dict) for _ in tables]
    by_recording: dict[int, list[Placed]] = defaultdict(list)
    for row in placement.rows:
        by_recording[row.stretch.recording_id].append(row)
    pool, keys = workspace.pool, [name_key(name) for name in classes]
    for recording_id, rows in by_recording.items():
        speaking = (
            table
            for event, _, table in rows
            if event.confirmed is not False
            and (complete or (tables[table].silent_files and not event.labels))
        )
        if (table := next(speaking, None)) is not None and recording_id not in placement.flawed:
            for stretch, key in _unmarked(pool, placement.recordings[recording_id], rows, keys):
                said[table][stretch, IMPORTER][key] = "no"
    for event, stretch, table in placement.rows:
        if event.labels and event.confirmed is not False:
            verdicts = said[table][stretch, event.person or IMPORTER]
            stated: list[tuple[Verdict, Sequence[str]]] = [
                ("no", event.absent),
                ("unsure", event.unsure),
                ("yes", [event.label] if event.label else []),
            ]
            for verdict, labels in stated:
                for key in map(name_key, labels):
                    verdicts[key] = verdict if verdicts.get(key, verdict) == verdict else "unsure"
    return said


def _unmarked(
    pool: StoredPool, recording: Recording, rows: list[Placed], keys: list[str]
) -> Iterator[tuple[Stretch, str]]:
    """For each class, the gaps between its events, less any window that an event reaches into."""
    marked = defaultdict(list)
    for event, stretch, _ in rows:
        for label in filter(None, (event.label, *event.unsure)):
            marked[name_key(label)].append(stretch[1:])
    starts, ends = _windows(pool, recording)
    whole = Stretch.of(recording.id, 0, recording.duration_s)
    for key in keys:
        if key not in marked:
            yield whole, key
            continue
        free_from_s = 0.0
        for start_s, end_s in [*sorted(marked[key]), (whole.end_s, whole.end_s)]:
            first = starts.searchsorted(free_from_s - _SLACK_S)
            last = ends.searchsorted(start_s + _SLACK_S) - 1
            if first <= last:
                yield Stretch.of(recording.id, starts[first], ends[last]), key
            free_from_s = max(free_from_s, end_s)


def _windows(pool: StoredPool, recording: Recording) -> tuple[Seconds, Seconds]:
    if rows := pool.rows_of(recording.id):
        places = pool.places(np.arange(rows.start, rows.stop))
        return places.start_s, np.maximum.accumulate(places.end_s)
    windowing = pool.settings.windowing
    return windowing.bounds(np.arange(windowing.count(recording.duration_s)), recording.duration_s)
