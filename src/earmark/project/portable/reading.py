"""Read back what `predict` wrote, for a report."""

import math
from dataclasses import replace
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.files import StrPath
from earmark.formats import read_table
from earmark.learning.events import MEASURED, Records, in_order, new_events
from earmark.project.portable.journal import Journal
from earmark.project.portable.outputs import growing_output
from earmark.project.portable.predictions import Predictions


def read_predictions(table: StrPath) -> Predictions:
    """A table from `predict`, with every recording that was searched. Edits to its rows are followed."""
    table = Path(table)
    journal = Journal(table)
    if not table.exists():
        raise EarmarkError(f"There is no table at {table}. Give the one that `earmark predict` wrote.")
    if not journal.path.is_file():
        raise EarmarkError(
            f"{journal.path.name} is not beside {table}, so the hours that were searched are unknown. "
            "`earmark predict` writes the two together: keep them in one folder, and rename both or neither."
        )
    settings = journal.settings()
    found = Predictions.of(settings, journal.entries())
    if not found.recordings:
        raise EarmarkError(f"No recording has been searched for {table} yet. Run `earmark predict --resume`.")
    if not growing_output(table, settings).was_edited():
        return found
    if settings.by == "file":
        note = f"{table} was changed after `predict` wrote it. These results are those from before that."
        return replace(found, notes=[note, *found.notes])
    note = f"{table} was changed after `predict` wrote it. The events are those that it holds now."
    return replace(found, records=_records_in(table, found), notes=[note, *found.notes])


def _records_in(path: Path, found: Predictions) -> Records:
    table = read_table(path)
    if table.problems:
        raise EarmarkError(f"{table.problems[0]} Correct that row, or delete it.")
    recordings = {
        name: at for at, each in enumerate(found.recordings) for name in (each.file, str(each.path))
    }
    labels = {name.casefold(): at for at, name in enumerate(found.labels)}
    events = [event for event in table.events if event.label]
    records = new_events(len(events))
    for record, event in zip(records, events, strict=True):
        recording = recordings.get(event.file, recordings.get(event.path or ""))
        label = labels.get(str(event.label).casefold())
        if recording is None or label is None:
            stranger = (
                f"did not search {event.file}" if recording is None else f"has no class {event.label!r}"
            )
            raise EarmarkError(
                f"{path}, {event.where}: the model {stranger}. Correct that row, or delete it."
            )
        record["recording"], record["label"] = recording, label
        record["start_s"] = event.start_s or 0
        record["end_s"] = event.end_s or found.recordings[recording].duration_s
        record["score"], record["confirmed"] = event.score or 0, bool(event.confirmed)
        for name in MEASURED:
            record[name] = math.nan if getattr(event, name) is None else getattr(event, name)
    return in_order([records])
