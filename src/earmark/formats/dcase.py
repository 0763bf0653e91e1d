"""DCASE tables: `filename, onset, offset, event_label`, or `filename, event_labels` for whole files."""

from collections.abc import Iterator
from functools import partial

from earmark.formats import plain
from earmark.formats.event import Event, Table
from earmark.formats.sheet import Row, find_sheets
from earmark.formats.source import Source
from earmark.formats.text import split_labels

_TIMED, _WEAK = {"filename", "onset", "offset", "event label"}, {"filename", "event labels"}


def read(source: Source) -> Table | None:
    table = plain.read_sheets(source, find_sheets(source, _TIMED.issubset))
    for sheet in find_sheets(source, _WEAK.issubset):
        table = table or Table(source.path)
        file = sheet.column("filename")
        sheet.read(table, file, partial(_weak_events, file, sheet.column("event labels")))
    if table:
        table.silent_files = True
    return table


def _weak_events(file: int | None, labels: int | None, row: Row) -> Iterator[Event]:
    for label in split_labels(row[labels], ",") or [None]:
        yield Event(row[file], label=label, where=row.where)
