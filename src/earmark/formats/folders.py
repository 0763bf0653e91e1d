"""A folder of folders, each named for the class of the recordings in it."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.files import StrPath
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


@contextmanager
def whole_folder(path: StrPath) -> Iterator[Path]:
    """Give a temporary folder that becomes `path` if the block succeeds. Nothing is ever replaced."""
    target = Path(path).resolve()
    if target.exists() and (target.is_file() or any(target.iterdir())):
        raise EarmarkError(f"{path} is not an empty folder, so nothing was written. Choose a new name.")
    draft = target.with_name(f".{secrets.token_hex(4)}.part")
    try:
        draft.mkdir(parents=True)
        yield draft
        if target.exists():  # it may be where the user's shell stands, so it stays
            for entry in list(draft.iterdir()):
                shutil.move(entry, target)
        else:
            draft.rename(target)
    except OSError as error:
        raise EarmarkError(
            f"Cannot write {path}: {error.strerror}. Check that the disk has room and the folder is writable."
        ) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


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
