"""A folder of folders, each named for the class of the recordings in it."""

import os
from collections.abc import Iterator
from pathlib import Path

from earmark.formats.event import Event, Problem, Table
from earmark.formats.source import Source
from earmark.formats.text import tidy_label

TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".json", ".xlsx", ".xlsm"}
_NOT_AUDIO = TABLE_SUFFIXES | {"", ".md", ".pdf", ".png", ".jpg", ".jpeg", ".db", ".ini", ".xml", ".html"}


def files_below(folder: Path) -> Iterator[Path]:
    """Every file that is not hidden, in order of name."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))


def read(source: Source) -> Table | None:
    if not source.path.is_dir():
        return None
    table = Table(source.path)
    for path in files_below(source.path):
        if path.suffix.lower() in _NOT_AUDIO:
            continue
        below = path.relative_to(source.path)
        file = below.as_posix()
        if len(below.parts) == 1:
            table.problems.append(
                Problem(source.path, file, "it is not in a folder named for a class.", file)
            )
        else:
            table.events.append(Event(file, label=tidy_label(below.parts[0]), where=file))
    if not table.events:
        raise source.refusal("it holds no folders of recordings, each named for a class, and no tables.")
    return table
