"""Which of a person's answers give a call's own edges, and which only say that a stretch holds calls."""

import math
from typing import Literal

import numpy as np

from earmark.learning.edges.corrections import Corrections
from earmark.learning.events import events_at, new_events
from earmark.learning.spans import Spans, spans
from earmark.project.answers.account import RecordingAccount
from earmark.project.answers.rule import Interval, SettledAnswer
from earmark.project.core.pool import StoredPool
from earmark.project.model.snapshot import Snapshot
from earmark.project.results.recording_events import ScoredWindows

TIMELINE_REASON = "marked on the timeline"

_SAME_TIME_S = 1e-3


def kind_of(yes: SettledAnswer, pool: StoredPool) -> Literal["mark", "window", "verified"]:
    """What a yes about a part of a recording says of the edges."""
    answers = [each.answer for each in yes.statements]
    if any(each.high_hz is not None or each.reason == TIMELINE_REASON for each in answers):
        return "mark"
    stretch, first = yes.stretch, answers[0]
    if first.purpose == "verify":
        return "verified"
    if first.purpose != "import" and first.reason:  # Earmark chose the clip
        return "window"
    _, starts_s, ends_s = pool.overlapping(stretch)
    same_length = np.abs(ends_s - starts_s - stretch.duration_s) < _SAME_TIME_S
    same_start = np.abs(starts_s - stretch.start_s) < _SAME_TIME_S
    return "window" if (same_length & (same_start | (first.purpose != "import"))).any() else "mark"


def corrections_of(account: RecordingAccount, class_id: int, label: int, pool: StoredPool) -> Corrections:
    """What one recording's answers say of a class, whose position among the classes is `label`."""
    time = account.of_class(class_id)
    parts: dict[str, list[Interval]] = {"window": [], "verified": []}
    bands: dict[Interval, set[Interval]] = {}
    for yes in [*time.yes, *(each for each in time.somewhere if _band(each))]:
        kind = kind_of(yes, pool)
        if kind != "mark":
            parts[kind] += yes.parts
            continue
        for part in yes.parts:
            bands.setdefault(part, set()).update(filter(None, [_band(yes)]))
    no_band = [(math.nan, math.nan)]
    boxes = np.reshape([(*part, *band) for part in bands for band in sorted(bands[part]) or no_band], (-1, 4))
    marks = events_at(spans(0, boxes[:, 0], boxes[:, 1]), label)
    marks["low_hz"], marks["high_hz"], marks["confirmed"], marks["score"] = boxes[:, 2], boxes[:, 3], True, 1
    somewhere = [part for each in time.somewhere for part in each.parts]
    return Corrections(marks, *map(as_spans, (parts["window"], parts["verified"], time.no, somewhere)))


def corrections_by_label(
    snapshot: Snapshot, recording_id: int, windows: ScoredWindows
) -> dict[int, Corrections]:
    """The same for each label that these windows or a person found in a recording with answers."""
    account, found = snapshot.answers.recording(recording_id), {}
    if not account.settled:
        return {}
    flagged = np.count_nonzero(windows.present, axis=0)
    for label, (class_id, _) in enumerate(snapshot.classes):
        if flagged[label] or class_id in account.present:
            found[label] = corrections_of(account, class_id, label, snapshot.pool)
    if windows.unknown is not None and windows.unknown.any():  # what a person has named is not unknown
        named = as_spans(
            [part for each in account.settled if "yes" in each.verdicts.values() for part in each.parts]
        )
        found[len(snapshot.classes)] = Corrections(new_events(0), named[:0], named[:0], named, named[:0])
    return found


def as_spans(intervals: list[Interval]) -> Spans:
    """Starts and ends in one recording, on the axis."""
    return spans(0, *np.reshape(intervals, (-1, 2)).T)


def _band(yes: SettledAnswer) -> Interval | None:
    answer = yes.answer
    return None if answer.high_hz is None else (answer.low_hz or 0.0, answer.high_hz)
