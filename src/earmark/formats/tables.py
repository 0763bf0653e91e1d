"""The one table of readers, and reading through it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from earmark.files import StrPath
from earmark.formats import audacity, folders, headed, headerless, json_tables, praat, sonic_visualiser
from earmark.formats.event import Event, NotATable, Problem, Table
from earmark.formats.labels import with_doubt
from earmark.formats.options import TableOptions, column_options
from earmark.formats.sidecar import audio_name
from earmark.formats.source import Source
from earmark.formats.text import quoted

# Tried in this order, so the more particular come first. Each gives None for a source in another format.
READERS: dict[str, Callable[[Source], Table | None]] = {
    "folders": folders.read,
    "json": json_tables.read,
    "praat": praat.read,
    "sonic-visualiser": sonic_visualiser.read,
    "headed": headed.read,
    "headerless": headerless.read,
    "audacity": audacity.read,
}

# What BirdNET, an AudioMoth and Earmark leave beside their results.
_NOT_LABELS = re.compile(r".*[_-]params\.csv|config\.txt|.*\.effort\.csv|.*\.list\.txt", re.IGNORECASE)
_DEFAULTS = TableOptions()


def read_table(path: StrPath, options: TableOptions = _DEFAULTS) -> Table:
    """Read a table in any known format. Rows that are wrong are listed in its `problems`.

    Raises `TableRefused` if the table can be read in two ways that give different answers.
    """
    return _read(Source(Path(path), options))


def read_tables(paths: Iterable[StrPath], options: TableOptions = _DEFAULTS) -> list[Table]:
    """Read tables, folders of tables, and folders of recordings named for their classes."""
    tables = []
    for path in dict.fromkeys(map(Path, paths)):
        tables += _read_folder(path, options) if path.is_dir() else [read_table(path, options)]
    return tables


def _read_folder(folder: Path, options: TableOptions) -> list[Table]:
    found, others, refusals = [], [], []
    has_audio = False
    for file in folders.files_below(folder):
        if file.suffix.lower() not in folders.TABLE_SUFFIXES:
            has_audio = True
        elif not _NOT_LABELS.fullmatch(file.name):
            try:
                found.append(_read(Source(file, options, found_in_folder=True)))
            except NotATable as refusal:
                refusals += [refusal] if refusal.choices else []
                others.append(Table(file, problems=[Problem(file, "", refusal.reason, audio_name(file))]))
    if all(table.path.stat().st_size == 0 for table in found):  # an empty file alone proves nothing
        if refusals and not has_audio:
            raise refusals[0]
        found = [read_table(folder, options)]
    return found + others


def _read(source: Source) -> Table:
    for name, read in READERS.items():
        if table := read(source):
            table.format = table.format or name
            table.encoding = None if name == "folders" else source.encoding
            if not table.is_own:
                table.events = [with_doubt(event, source.options) for event in table.events]
            if source.options.treat_as:
                table.events = [_treated(event, source.options.treat_as) for event in table.events]
            return table
    raise _unrecognised(source)


def _treated(event: Event, treat_as: str) -> Event:
    if treat_as == "suggestions":
        return replace(event, confirmed=False, absent=(), unsure=(), none_of_them=False)
    is_unidentified = not event.label and event.start_s is not None
    return replace(event, confirmed=True) if event.is_guess and not is_unidentified else event


def _unrecognised(source: Source) -> NotATable:
    if source.data.startswith(b"\xd0\xcf\x11\xe0"):
        cause = "it is an old or password-protected Excel file. Save it as .xlsx or CSV, with no password."
    elif not source.data.strip():
        cause = "it is empty."
    elif not source.is_workbook and (not source.text or "\0" in source.text[:1000]):
        cause = "it is not a table. Give a CSV, Excel, Raven, Audacity, Praat or Label Studio file."
    elif source.found_in_folder:
        cause = "it is not a table of labels."
    else:
        lines = [cells for grid in source.grids for _, cells, _ in grid.head[:10] if any(cells)]
        header = [cell.strip() for cell in max(lines, key=len, default=[]) if cell.strip()]
        cause = (
            f"no column has a usual name for a file or a label. It has {', '.join(map(quoted, header[:30]))}."
        )
        choice = column_options([("file", "NAME"), ("label", "NAME")])
        return NotATable(source.path, cause, [choice])
    return NotATable(source.path, cause)
