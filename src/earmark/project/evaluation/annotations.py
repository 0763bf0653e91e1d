"""What a user's tables say is true of each recording."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from earmark.errors import EarmarkError
from earmark.learning.spans import Spans, spans, subtract, union
from earmark.project.results.marks import as_spans
from earmark.project.tables.placing import Placed, Placement
from earmark.store import Recording
from earmark.store.classes import name_key


class ClassTruth(NamedTuple):
    """One class in one recording."""

    calls: Spans
    unknown: Spans  # the time in which the table does not say where it sounds; in order and apart
    present: bool | None  # in the recording as a whole; None where the table does not say


class Annotations:
    """Tables' rows by recording. In a recording that they name, unmarked time holds nothing.

    A table that says which stretches lack a class, as one of answers does, speaks only for its stretches.
    """

    def __init__(self, placement: Placement, classes: Sequence[str], *, all_recordings: bool) -> None:
        stated = [row for row in placement.rows if not row.event.is_guess]
        self._rows, self._doubtful = _by_recording(stated), _by_recording(placement.doubtful)
        self._keys = [name_key(name) for name in classes]
        self._listed_only = any(row.event.absent and row.event.start_s is not None for row in stated)
        named = placement.recordings if all_recordings else self._rows
        self.recording_ids = named.keys() - placement.flawed
        labels = Counter(row.event.label for row in stated if row.event.label)
        self.other_labels = [name for name in labels if name_key(name) not in self._keys]
        spoken_of = {name_key(name) for row in stated for name in row.event.labels}
        self.columns = [column for column, key in enumerate(self._keys) if key in spoken_of]
        self.timed = any(row.event.label and not _is_whole(row, placement) for row in stated)
        self._whole = {id(row) for row in stated if row.event.start_s is None or not self.timed}

        tables = ", ".join(str(table.path) for table in placement.tables[:3])
        if not stated or not self.recording_ids:
            guesses = "Its rows are a model's guesses. If they are true, add --as answers."
            cause = placement.problems[0] if placement.problems else guesses * bool(placement.rows)
            raise EarmarkError(f"{tables} labels none of the recordings. {cause}".strip())
        if not self.columns:
            raise EarmarkError(
                f"{tables} names none of the model's classes ({some_names(classes)}), only "
                f"{some_names(self.other_labels) or 'files'}. "
                "Spell them alike, or give --label or --column label=NAME."
            )

    def of_class(self, recording: Recording, column: int) -> ClassTruth:
        """What is true of the class at this position among the model's."""
        key, rows = self._keys[column], self._rows.get(recording.id, [])
        whole = spans(0, 0, recording.duration_s)
        yes = [row for row in rows if row.event.label and name_key(row.event.label) == key]
        calls = _spans([row for row in yes if id(row) not in self._whole])
        unknown = [_spans([row for row in rows if key in map(name_key, row.event.unsure)])]
        unknown.append(_spans(self._doubtful.get(recording.id, [])))
        if self._listed_only:
            no = [row for row in rows if row.event.none_of_them or key in map(name_key, row.event.absent)]
            unknown.append(subtract(whole, union(_spans([*yes, *no]))))
        if yes and not len(calls):
            unknown.append(whole)
        unsaid = union(np.concatenate(unknown))
        return ClassTruth(calls, unsaid, True if yes else None if len(unsaid) else False)

    def labelled(self, recording: Recording) -> list[tuple[Spans, str]]:
        """Each stretch of a recording that has a label, with that label."""
        rows = self._rows.get(recording.id, [])
        distinct = {(row.stretch, name_key(row.event.label)): row for row in rows if row.event.label}
        return [(_spans([row]), str(row.event.label)) for row in distinct.values()]

    def group(self, recording: Recording) -> str | None:
        """The name that the table gives to recordings with one source, if it has such a column."""
        return next((row.event.group for row in self._rows.get(recording.id, []) if row.event.group), None)


def _by_recording(rows: Sequence[Placed]) -> dict[int, list[Placed]]:
    found = defaultdict(list)
    for row in rows:
        found[row.stretch.recording_id].append(row)
    return dict(found)


def _spans(rows: Sequence[Placed]) -> Spans:
    return as_spans([row.stretch[1:] for row in rows])


def _is_whole(row: Placed, placement: Placement) -> bool:
    return row.stretch.duration_s > placement.recordings[row.stretch.recording_id].duration_s - 1e-3


def some_names(names: Sequence[str]) -> str:
    """The first few, for a message."""
    return ", ".join(names[:8]) + f", and {len(names) - 8:,} more" * (len(names) > 8)
