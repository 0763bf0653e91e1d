"""Audacity label tracks: start, end and text with tabs, no header, and a file for each recording."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import dropwhile, islice
from pathlib import Path, PurePosixPath

from earmark.errors import EarmarkError
from earmark.files import whole_file, whole_folder
from earmark.formats.event import Event, Problem, RowError, Table
from earmark.formats.grid import HEADER_WITHIN, Lines
from earmark.formats.numbers import Numbers
from earmark.formats.sheet import Row
from earmark.formats.sidecar import audio_name
from earmark.formats.source import Source
from earmark.formats.text import cell, tidy_label

_NO_FREQUENCY = -1.0  # as Audacity writes an open end of a band
_TIME = re.compile(r"-?[\d.,\uff0e][\d.,\uff0eeE+-]*")


def read(source: Source) -> Table | None:
    table, name = Table(source.path, named_for_audio=True), audio_name(source.path)
    rows = _find_rows(source)
    if rows is None:
        is_empty_track = source.path.suffix.lower() == ".txt" and not source.data.strip()
        return replace(table, events=[Event(name)]) if is_empty_track else None
    numbers = Numbers(lambda: (row[column] for row in rows() for column in (0, 1)))
    above = None
    for row in rows():
        try:
            if row[0] != "\\":
                above = None
                above = _event(name, row, numbers)
                table.events.append(above)
            elif above:
                low_hz, high_hz = (hz if (hz := numbers.number(row[c])) >= 0 else None for c in (1, 2))
                table.events[-1] = replace(above, low_hz=low_hz, high_hz=high_hz)
        except RowError as error:
            table.problems.append(Problem(source.path, row.where, str(error), name))
    return table


def _find_rows(source: Source) -> Callable[[], Iterator[Row]] | None:
    """The rows as Audacity writes them, with no quoting, or else as a spreadsheet has saved them."""

    def as_written() -> Lines:
        return ((number, line.split("\t", 99)) for number, line in enumerate(source.text_lines(), 1))

    for lines in (as_written, *(grid.lines for grid in source.grids[::-1])):
        head = (row for row in _rows(lines, HEADER_WITHIN) if len(row.cells) > 1)
        times = [sum(bool(_TIME.fullmatch(row[column])) for column in (0, 1)) for row in head]
        if 2 in times and times[0]:  # a first row with no time is a header
            return partial(_rows, lines)
    return None


def _rows(lines: Callable[[], Lines], limit: int | None = None) -> Iterator[Row]:
    """Those that are not empty, below any title."""
    filled = (line for line in islice(lines(), limit) if "".join(line[1]).strip(" \t\r\n`"))
    rows = (Row(cells, f"line {number}") for number, cells in filled)
    return dropwhile(lambda row: not row[1] and not row[0][:1].isdigit(), rows)


def _event(name: str, row: Row, numbers: Numbers) -> Event:
    """BirdNET writes tracks too, with its confidence after the label."""
    event = Event(name, *numbers.span(row[0], row[1]), row.label(2), where=row.where)
    if _TIME.fullmatch(row[3]) and 0 <= (score := numbers.number(row[3])) <= 1:
        return replace(event, score=score, confirmed=False)
    return replace(event, label=tidy_label(" ".join(map(row.__getitem__, range(2, len(row.cells))))))


def write_tracks(events: Iterable[Event], path: Path) -> int:
    """Write one recording's labels to a .txt file, or many to a folder laid out like the recordings."""
    tracks: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        tracks[event.file] += [event] if event.label else []
    if path.suffix.lower() != ".txt":
        with whole_folder(path) as folder:
            for file, target in _track_paths(tracks, folder).items():
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(_track(tracks[file]))
    elif len(tracks) > 1:
        raise EarmarkError(
            f"Cannot write {path}: Audacity keeps a file of labels for each recording, and these are in "
            f"{len(tracks):,}. Give a folder, such as {path.with_suffix('')}."
        )
    else:
        with whole_file(path) as draft:
            draft.write_bytes(_track(next(iter(tracks.values()), [])))
    return sum(map(len, tracks.values()))


def _track_paths(files: Iterable[str], folder: Path) -> dict[str, Path]:
    """x.txt for x.wav, or x.wav.txt where x.flac would take the same name."""
    below = {
        file: [p for p in PurePosixPath(file).parts if p.strip("./") and p[-1] != ":"] or ["_"]
        for file in files
    }
    short = {file: folder.joinpath(*parts).with_suffix(".txt") for file, parts in below.items()}
    uses = Counter(str(path).casefold() for path in short.values())
    return {
        file: path if uses[str(path).casefold()] == 1 else path.with_name(below[file][-1] + ".txt")
        for file, path in short.items()
    }


def _track(events: list[Event]) -> bytes:
    return "".join(map(_lines, events)).encode()


def _lines(event: Event) -> str:
    label = f"{event.start_s or 0:.6f}\t{event.end_s or 0:.6f}\t{cell(tidy_label(event.label or ''))}\n"
    if event.low_hz is None and event.high_hz is None:
        return label
    low_hz, high_hz = (_NO_FREQUENCY if hz is None else hz for hz in (event.low_hz, event.high_hz))
    return f"{label}\\\t{low_hz:.6f}\t{high_hz:.6f}\n"
