"""A table with a row for each of the user's own vectors: `file`, and `start` and `end` unless it is whole."""

from pathlib import Path

from earmark.files import StrPath
from earmark.formats import plain
from earmark.formats.event import Event
from earmark.formats.sheet import FILE_COLUMNS, find_sheets
from earmark.formats.source import Source


def read_windows(path: StrPath) -> list[Event]:
    """Rows are paired with vectors by their order, so one that is wrong refuses the table."""
    source = Source(Path(path))
    table = plain.read_sheets(
        source, find_sheets(source, lambda keys: any(map(keys.__contains__, FILE_COLUMNS)))
    )
    if table is None:
        raise source.refusal("no header names a file column. Name the columns file, start and end.")
    for problem in table.problems:
        raise source.refusal(f"on {problem.where}, {problem.reason}")
    for event in table.events:
        if event.start_s is not None and event.start_s == event.end_s:
            raise source.refusal(f"the window on {event.where} has no length. Give its start and its end.")
    return table.events
