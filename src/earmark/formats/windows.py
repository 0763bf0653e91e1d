"""A table with a row for each of the user's own vectors: `file`, and `start` and `end` unless it is whole."""

from pathlib import Path

from earmark.files import StrPath
from earmark.formats import headed
from earmark.formats.event import Event, TableRefused
from earmark.formats.layouts import TableLayout
from earmark.formats.options import TableOptions
from earmark.formats.source import Source
from earmark.formats.vocabulary import role_by_name

_PLACES = ("file", "folder", "site", "start", "end", "duration")


def read_windows(path: StrPath) -> list[Event]:
    """An event for each row. Rows are paired with vectors by their order, so a wrong one refuses all."""
    source = Source(Path(path))
    sheets = headed.find_headed_sheets(source)
    keys = {key for sheet in sheets for key in sheet.keys}
    others = [key for key in keys if (role := role_by_name(key)) and role[0] not in _PLACES]
    source.options = TableOptions(columns={"ignore": others})
    try:
        table = headed.read_sheets(source, sheets, TableLayout("csv", ""), needs_labels=False)
    except TableRefused as refusal:
        advice = " Keep only the columns file, start, end and site." if refusal.choices else ""
        raise source.refusal(refusal.reason + advice) from None
    if table is None or table.named_for_audio:
        raise source.refusal("no header names a file column. Name the columns file, start and end.")
    for problem in table.problems:
        raise source.refusal(f"on {problem.where}, {problem.reason}")
    rows = list({event.where: event for event in table.events}.values())
    for event in rows:
        if event.start_s is not None and event.start_s == event.end_s:
            raise source.refusal(f"the window on {event.where} has no length. Give its start and its end.")
    return rows
