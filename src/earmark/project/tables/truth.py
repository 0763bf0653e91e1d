"""Each window's true classes, from a table of whole-file labels or of timed events."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earmark.errors import EarmarkError
from earmark.files import StrPath
from earmark.formats import Problem, TableKeywords
from earmark.learning.pool import Rows
from earmark.project.core.workspace import Workspace
from earmark.project.tables.placing import Placed, class_names, place_tables
from earmark.store.classes import name_key

Flags = NDArray[np.bool_]

ENOUGH_S = 0.5
_SLACK_S = 1e-6


@dataclass(frozen=True)
class Truth:
    """What a table says of each window that it covers."""

    classes: list[str]  # in alphabetical order
    rows: Rows  # of the pool, ascending; the arrays below have an entry for each
    labels: Flags  # rows by classes
    ambiguous: Flags  # rows by classes: touched by an event, but too little to hold it; leave out of scores
    folds: NDArray[np.str_] | None  # None where the table has no such column
    groups: NDArray[np.str_] | None
    problems: list[Problem]  # the rows that could not be used


def overlap_labels(start_s: ArrayLike, end_s: ArrayLike, events: ArrayLike) -> tuple[Flags, Flags]:
    """Which windows hold one of these (start, end) events, and which only touch one.

    A window holds an event that it overlaps by half a second, or by half of either. Windows are one
    recording's, in time order.

    >>> holds, touches = overlap_labels([0, 2, 4], [2, 4, 6], [(1.0, 2.25)])
    >>> holds.tolist(), touches.tolist()
    ([True, False, False], [False, True, False])
    """
    starts, ends = np.asarray(start_s, float), np.asarray(end_s, float)
    latest_ends = np.maximum.accumulate(ends)
    holds, touches = np.zeros((2, len(starts)), bool)
    for first_s, last_s in np.asarray(events, float).reshape(-1, 2).tolist():
        near = slice(latest_ends.searchsorted(first_s, "right"), starts.searchsorted(last_s))
        shared_s = np.minimum(ends[near], last_s) - np.maximum(starts[near], first_s)
        needed_s = np.minimum(min(ENOUGH_S, (last_s - first_s) / 2), (ends[near] - starts[near]) / 2)
        holds[near] |= shared_s >= needed_s - _SLACK_S
        touches[near] |= shared_s > _SLACK_S
    return holds, touches & ~holds


def read_truth(
    workspace: Workspace, table: StrPath, *, every_recording: bool = False, **keywords: Unpack[TableKeywords]
) -> Truth:
    """The truth for the recordings that a table names, or for `every_recording`. Unmarked time holds nothing.

    A table of answers, which says what is absent, speaks only for the stretches that it lists.
    """
    placement, pool = place_tables(workspace, table, **keywords), workspace.pool
    stated = [row for row in placement.rows if not row.event.is_guess]
    classes = sorted(class_names(stated))
    by_recording: dict[int, list[Placed]] = defaultdict(list)
    for row in stated:
        by_recording[row.stretch.recording_id].append(row)
    covered = (placement.recordings if every_recording else by_recording).keys() - placement.flawed
    spans = sorted(((pool.rows_of(each), each) for each in covered), key=lambda pair: pair[0].start)
    rows = np.concatenate([np.arange(0), *(np.arange(span.start, span.stop) for span, _ in spans)])
    if not classes or not len(rows):
        guesses = "Its rows are a model's guesses." if placement.rows and not stated else ""
        cause = placement.problems[0] if placement.problems else guesses
        raise EarmarkError(
            f"{table} labels none of the recordings indexed in {workspace.folder}. {cause}".strip()
        )

    places, columns = pool.places(rows), {name_key(name): at for at, name in enumerate(classes)}
    labels, ambiguous = np.zeros((2, len(rows), len(classes)), bool)
    folds, groups = np.full((2, len(rows)), "", object)
    answers_only = any(row.event.absent for row in stated)
    known = np.full(len(rows), not answers_only)
    for span, recording_id in spans:
        first = int(rows.searchsorted(span.start))
        own = slice(first, first + len(span))
        windows = places.start_s[own], places.end_s[own]
        heard, doubted = defaultdict(list), defaultdict(list)
        for event, stretch, _ in by_recording[recording_id]:
            if event.label:
                heard[columns[name_key(event.label)]].append(stretch[1:])
            for label in event.unsure:
                doubted[columns[name_key(label)]].append(stretch[1:])
        for column in heard.keys() | doubted.keys():
            labels[own, column], touched = overlap_labels(*windows, heard[column])
            ambiguous[own, column] = touched | np.any(overlap_labels(*windows, doubted[column]), axis=0)
        known[own] |= overlap_labels(*windows, [row.stretch[1:] for row in by_recording[recording_id]])[0]
        folds[own] = next((row.event.fold for row in by_recording[recording_id] if row.event.fold), "")
        groups[own] = next((row.event.group for row in by_recording[recording_id] if row.event.group), "")
    return Truth(
        classes,
        rows[known],
        labels[known],
        (ambiguous & ~labels)[known],
        folds[known].astype(str) if any(folds) else None,
        groups[known].astype(str) if any(groups) else None,
        placement.problems,
    )
