"""A folder of folders, each named for the class of the recordings in it, by BirdNET's conventions."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from earmark.formats.event import Event, Problem, Table
from earmark.formats.labels import NOTHING_HEARD, means_none
from earmark.formats.options import TableOptions
from earmark.formats.source import Source
from earmark.formats.text import label_key, tidy_label

TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".json", ".xlsx", ".xlsm", ".textgrid", ".svl", ".log"}
_NOT_AUDIO = TABLE_SUFFIXES | {"", ".md", ".pdf", ".png", ".jpg", ".jpeg", ".db", ".ini", ".xml", ".html"}
_NOT_AUDIO |= {".jsonl", ".onnx", ".npy", ".xls", ".zip", ".parquet"}
_NONE_OF_THESE = NOTHING_HEARD | {"noise", "other", "background", "silence"}
_REVIEWED = ("positive", "negative")  # the folders into which BirdNET's review moves a class's clips
_SEGMENT = re.compile(
    r"([01]\.\d{3})_\d+_(.+)_(\d{1,6}\.\d+)s_(\d{1,6}\.\d+)s\.\w+"
)  # as BirdNET names its clips


def files_below(folder: Path) -> Iterator[Path]:
    """Every file that is not hidden, in order of name."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))


def read(source: Source) -> Table | None:
    """An event for each recording and each class that its folders name."""
    if not source.path.is_dir():
        return None
    sounds = (path for path in files_below(source.path) if path.suffix.lower() not in _NOT_AUDIO)
    files = [path.relative_to(source.path).parts for path in sounds]
    own_class = _own_class(source, {parts[0] for parts in files if len(parts) > 1})
    folders = [(*own_class, *parts[:-1]) for parts in files]
    is_review = any(_reviewed_class(above) is not None for above in folders)
    is_sorted = any(_is_convention(name, source.options) for name in {above[0] for above in folders if above})
    table = Table(source.path)
    for parts, above in zip(files, folders, strict=True):
        file = "/".join(parts)
        if not above:
            table.problems.append(
                Problem(source.path, file, "it is not in a folder named for a class.", file)
            )
            continue
        segment = _SEGMENT.fullmatch(parts[-1])
        if (at := _reviewed_class(above)) is not None:
            label = tidy_label(above[at]) or "?"
            is_right = above[at + 1].lower() == "positive"
            events = [Event(file, label=label if is_right else None, absent=() if is_right else (label,))]
        elif is_review or (segment and not is_sorted):  # a model put it here, and nobody has heard it yet
            score = float(segment[1]) if segment else None
            events = [Event(file, label=tidy_label(above[-1]), score=score, confirmed=False)]
        else:
            events = _events(file, above[0], source.options)
        origin = _origin(segment)
        site = _folder_above_class(source, parts[:-1]) if origin else None
        table.events += [replace(event, where=file, cut_from=origin, site=site) for event in events]
    if not table.events:
        raise source.refusal("it holds no folders of recordings, each named for a class, and no tables.")
    return table


def _origin(segment: re.Match[str] | None) -> tuple[str, float, float] | None:
    if segment is None or float(segment[3]) > float(segment[4]):
        return None
    return segment[2], float(segment[3]), float(segment[4])


def _folder_above_class(source: Source, folders: tuple[str, ...]) -> str:
    """A clip's name gives its recording but no site, which this folder may be named for."""
    names = (*source.path.absolute().parts, *folders)
    depth = 3 if names[-1].lower() in _REVIEWED else 2
    return names[-depth:][0]


def _is_convention(folder: str, options: TableOptions) -> bool:
    """Whether a folder has a name that only a person gives, when sorting clips for training."""
    return folder.startswith("-") or means_none(folder, options, _NONE_OF_THESE)


def _own_class(source: Source, subfolders: set[str]) -> tuple[str, ...]:
    """The class of a folder that is for one class: it holds Positive and Negative, or only recordings."""
    options, keys = source.options, set(map(label_key, subfolders))
    is_reviewed = keys and keys.issubset(_REVIEWED) and keys.isdisjoint(options.class_keys)
    if options.label and (is_reviewed or not keys):
        return (options.label,)
    return (source.path.resolve().name,) if is_reviewed and not options.exclusive else ()


def _reviewed_class(folders: tuple[str, ...]) -> int | None:
    """Which of these folders holds Positive or Negative, if any does."""
    return next((at for at, name in enumerate(folders[1:]) if name.lower() in _REVIEWED), None)


def _events(file: str, folder: str, options: TableOptions) -> list[Event]:
    """A folder "owl,fox" holds both, "-owl" holds no owl, and "noise" holds none of the classes."""
    is_one_class = label_key(folder) in options.class_keys or options.exclusive
    names = [name for part in ([folder] if is_one_class else folder.split(",")) if (name := tidy_label(part))]
    negated = [name for name in names if name.startswith("-") and label_key(name) not in options.class_keys]
    absent = tuple(label for name in negated if (label := tidy_label(name[1:])))
    present = [
        name for name in names if name not in negated and not means_none(name, options, _NONE_OF_THESE)
    ]
    if present:
        return [Event(file, label=label, absent=absent) for label in present]
    return [Event(file, absent=absent, none_of_them=len(negated) < len(names))]
