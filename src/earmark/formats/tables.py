"""The one table of formats, and reading through it."""

from collections.abc import Callable, Iterable
from pathlib import Path

from earmark.files import StrPath
from earmark.formats import audacity, birdnet, dcase, folders, label_studio, plain, raven
from earmark.formats.event import NotATable, Problem, Table
from earmark.formats.source import Source
from earmark.formats.text import quoted

# Tried in this order, so the more particular come first. Each gives None for a source in another format.
FORMATS: dict[str, Callable[[Source], Table | None]] = {
    "folders": folders.read,
    "label-studio": label_studio.read,
    "birdnet": birdnet.read,
    "raven": raven.read,
    "dcase": dcase.read,
    "csv": plain.read,
    "audacity": audacity.read,
}


def read_table(path: StrPath, *, label_column: str | None = None) -> Table:
    """Read a table in any known format. Rows that are wrong are listed in its `problems`."""
    source = Source(Path(path), label_column)
    for name, read in FORMATS.items():
        if table := read(source):
            table.format = name
            return table
    raise _unrecognised(source)


def read_tables(paths: Iterable[StrPath], *, label_column: str | None = None) -> list[Table]:
    """Read tables, folders of tables, and folders of recordings named for their classes."""
    tables = []
    for path in dict.fromkeys(map(Path, paths)):
        found, others = [], []
        for file in folders.files_below(path) if path.is_dir() else ():
            if file.suffix.lower() in folders.TABLE_SUFFIXES:
                try:
                    found.append(read_table(file, label_column=label_column))
                except NotATable:
                    others.append(Table(file, problems=[Problem(file, "", "it is not a table of labels.")]))
        if all(table.path.stat().st_size == 0 for table in found):  # an empty file alone proves nothing
            found = [read_table(path, label_column=label_column)]
        tables += found + others
    return tables


def _unrecognised(source: Source) -> NotATable:
    if source.data.startswith(b"\xd0\xcf\x11\xe0"):
        cause = "it is an old or password-protected Excel file. Save it as .xlsx or CSV, with no password."
    elif not source.data.strip():
        cause = "it is empty."
    elif "\0" in source.text[:1000]:
        cause = "it is not a table. Give a CSV, Excel, Raven, Audacity or Label Studio file."
    else:
        lines = (cells for grid in source.grids[:1] for _, cells, _ in grid.head if any(cells))
        cause = (
            f"no header names a file column and a {source.label_column or 'label'} column. "
            f"It begins {quoted(','.join(next(lines, [])))}. Name the columns file, label and, for events, "
            "start and end; or give --label-column."
        )
    return NotATable(str(source.refusal(cause)))
