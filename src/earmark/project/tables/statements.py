"""What placed rows say about stretches of time, class by class."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from earmark.formats import Event
from earmark.project.core.clip import Stretch
from earmark.project.core.pool import Seconds, StoredPool
from earmark.project.core.workspace import Workspace
from earmark.project.tables.placing import Placed, Placement
from earmark.store import Recording, Verdict
from earmark.store.classes import name_key

IMPORTER = "import"  # the person, where a table names none
_SLACK_S = 1e-6

Band = tuple[float | None, float | None]  # the lowest and highest frequency, where they were marked
KeyedVerdicts = tuple[tuple[str, Verdict], ...]  # by `name_key`, since the classes may not exist yet

_NO_BAND: Band = (None, None)


class TableAnswer(NamedTuple):
    """What one person says of one stretch in one table."""

    stretch: Stretch
    person: str
    verdicts: KeyedVerdicts
    low_hz: float | None = None
    high_hz: float | None = None


def table_answers(
    workspace: Workspace, placement: Placement, classes: Sequence[str], *, complete: bool
) -> list[list[TableAnswer]]:
    """Each table's answers, the same in any order of its rows.

    "None of these" is a no for each of `classes`. With `complete`, so is the unmarked time of each recording
    that a table names, unless a row may have been lost there.
    """
    keys = tuple(sorted(map(name_key, classes)))
    answers: list[list[TableAnswer]] = [[] for _ in placement.tables]
    doubtful, pool = _by_recording(placement.doubtful), workspace.pool
    for recording_id, rows in sorted(_by_recording(placement.rows).items()):
        recording = placement.recordings[recording_id]
        stated = sorted((row for row in rows if not row.event.is_guess), key=attrgetter("table", "stretch"))
        if complete and stated and recording_id not in placement.flawed:
            answers[stated[0].table] += _unmarked(pool, recording, [*rows, *doubtful[recording_id]], keys)
        for (table, stretch), alike in groupby(stated, attrgetter("table", "stretch")):
            answers[table] += _answers([row.event for row in alike], stretch, recording, keys)
    return answers


def _by_recording(rows: Iterable[Placed]) -> dict[int, list[Placed]]:
    found = defaultdict(list)
    for row in rows:
        found[row.stretch.recording_id].append(row)
    return found


def _answers(
    events: list[Event], stretch: Stretch, recording: Recording, keys: tuple[str, ...]
) -> list[TableAnswer]:
    """The rows about one stretch, as an answer for each person and band. A contradiction is unsure."""
    if len(events) == 1 and not (events[0].label and (events[0].absent or events[0].unsure)):
        event = events[0]
        verdicts = _verdicts(event.label, event.absent, event.unsure, keys if event.none_of_them else ())
        band = _band(event, recording) if event.label else _NO_BAND
        return [TableAnswer(stretch, event.person or IMPORTER, verdicts, *band)] if verdicts else []

    said: dict[tuple[str, str], Verdict] = {}
    bands: dict[tuple[str, str], set[Band]] = defaultdict(set)
    for event in events:
        person = event.person or IMPORTER
        for key, verdict in _verdicts(event.label, event.absent, event.unsure, keys * event.none_of_them):
            said[person, key] = verdict if said.get((person, key), verdict) == verdict else "unsure"
            if verdict == "yes":
                bands[person, key].add(_band(event, recording))
    grouped: dict[tuple[str, Band], list[tuple[str, Verdict]]] = defaultdict(list)
    for (person, key), verdict in sorted(said.items()):
        for band in sorted(bands[person, key], key=repr) if verdict == "yes" else [_NO_BAND]:
            grouped[person, band].append((key, verdict))
    return [TableAnswer(stretch, person, tuple(pairs), *band) for (person, band), pairs in grouped.items()]


@lru_cache(maxsize=4096)
def _verdicts(
    label: str | None, absent: tuple[str, ...], unsure: tuple[str, ...], none_of: tuple[str, ...]
) -> KeyedVerdicts:
    said: dict[str, Verdict] = dict.fromkeys((*none_of, *map(name_key, absent)), "no")
    said |= dict.fromkeys(map(name_key, unsure), "unsure")
    if label:
        said[name_key(label)] = "unsure" if name_key(label) in said else "yes"
    return tuple(sorted(said.items()))


def _band(event: Event, recording: Recording) -> Band:
    """Raven gives a selection that has no band the whole spectrum."""
    is_whole_spectrum = event.low_hz == 0 and (event.high_hz or 0) >= recording.rate_hz / 2 > 0
    return _NO_BAND if is_whole_spectrum else (event.low_hz, event.high_hz)


def _unmarked(
    pool: StoredPool, recording: Recording, rows: list[Placed], keys: tuple[str, ...]
) -> list[TableAnswer]:
    """A no for each class wherever no row marks it. A sound with no name may be of any class."""
    marked: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for event, stretch, _ in rows:
        is_unnamed = event.start_s is not None and not event.labels and not event.none_of_them
        for label in keys if is_unnamed else filter(None, (event.label, *event.unsure)):
            marked[name_key(label)].append(stretch[1:])
    windows = _windows(pool, recording)
    whole = Stretch.of(recording.id, 0, recording.duration_s)
    absent: dict[Stretch, list[tuple[str, Verdict]]] = defaultdict(list)
    for key in keys:
        for stretch in _gaps(whole, marked[key], *windows) if key in marked else [whole]:
            absent[stretch].append((key, "no"))
    return [TableAnswer(stretch, IMPORTER, tuple(verdicts)) for stretch, verdicts in absent.items()]


def _gaps(
    whole: Stretch, marked: list[tuple[float, float]], starts: Seconds, ends: Seconds
) -> Iterator[Stretch]:
    """The time between marks, less any window that a mark reaches into."""
    marks = np.array([*sorted(marked), (whole.end_s, whole.end_s)])
    free_from_s = np.maximum.accumulate(np.append(0.0, marks[:-1, 1]))
    firsts = starts.searchsorted(free_from_s - _SLACK_S)
    lasts = ends.searchsorted(marks[:, 0] + _SLACK_S) - 1
    for first, last in zip(firsts[firsts <= lasts], lasts[firsts <= lasts], strict=True):
        yield Stretch.of(whole.recording_id, starts[first], ends[last])


def _windows(pool: StoredPool, recording: Recording) -> tuple[Seconds, Seconds]:
    if rows := pool.rows_of(recording.id):
        places = pool.places(np.arange(rows.start, rows.stop))
        return places.start_s, np.maximum.accumulate(places.end_s)
    windowing = pool.settings.windowing
    return windowing.bounds(np.arange(windowing.count(recording.duration_s)), recording.duration_s)
