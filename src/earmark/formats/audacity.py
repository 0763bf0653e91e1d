"""Audacity label tracks: start, end and text with tabs, no header, and a file for each recording."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import dropwhile, islice
from pathlib import Path, PurePosixPath

from earmark.errors import EarmarkError
from earmark.files import output_file, whole_folder
from earmark.formats.event import Event, Problem, RowError, Table
from earmark.formats.grid import HEADER_WITHIN, Lines
from earmark.formats.labels import LabelSplitter, means_none
from earmark.formats.numbers import POINT_DECIMALS, Numbers
from earmark.formats.options import TableOptions, column_options
from earmark.formats.sheet import Row
from earmark.formats.sidecar import audio_name
from earmark.formats.source import Source
from earmark.formats.text import cell, label_key, tidy_label

_NO_FREQUENCY = -1.0  # as Audacity writes an open end of a band
_SCIENTIFIC_NAME = re.compile(r"^[A-Z][a-z]+ [a-z]+(_|, )(?=.)")  # which BirdNET puts before the common one
_ENDS_IN_SCORE = re.compile(r"(.*[^ ;:,(])[ ;:,(]+(0\.\d+|1\.0+|\d{1,3}(?:\.\d+)?%)\)?")
_TIME = re.compile(r"-?[\d.,\uff0e][\d.,:\uff0eeE+-]*")

RowSource = Callable[[], Iterator[Row]]  # gives the rows again at each call


def read(source: Source) -> Table | None:
    """The labels of a track, each with the band on the line below it, if there is one."""
    table, name = Table(source.path, named_for_audio=True), audio_name(source.path)
    rows = _find_rows(source)
    if rows is None:
        may_be_track = re.search(r"(?<!\.selections)\.txt$", source.path.name.lower())  # Raven's has a header
        is_empty_track = may_be_track and not source.data.strip()
        return replace(table, events=[Event(name)]) if is_empty_track else None
    rows = _with_scores_apart(rows, source.options)
    numbers = Numbers(lambda: (row[column] for row in rows() for column in (0, 1)))
    has_durations = _has_durations(source, rows(), numbers)
    splitter = LabelSplitter({_text(row) for row in rows() if row[0] != "\\"}, source.options, sure=False)
    table.columns = {"1": "start", "2": "duration" if has_durations else "end", "3": "label"}
    above = 0  # how many events the label above gave
    for row in rows():
        try:
            if row[0] != "\\":
                above = 0
                events = _events(_mark(name, row, numbers, has_durations), row, splitter, source.options)
                table.events += events
                above = len(events)
            elif above:
                low_hz, high_hz = (hz if (hz := numbers.number(row[c])) >= 0 else None for c in (1, 2))
                table.events[-above:] = [
                    replace(e, low_hz=low_hz, high_hz=high_hz) for e in table.events[-above:]
                ]
        except RowError as error:
            table.problems.append(Problem(source.path, row.where, str(error), name))
    if any(event.is_guess for event in table.events):
        table.columns["4"] = "score"
    return table


def _has_durations(source: Source, rows: Iterable[Row], numbers: Numbers) -> bool:
    """Audacity never writes an end before its start, but a table of starts and durations looks alike."""
    for role in ("duration", "end"):
        if (role, "2") in source.options.chosen:
            return role == "duration"
    backwards = []
    for row in rows:
        with suppress(RowError):
            backwards.append(numbers.seconds(row[1]) < numbers.seconds(row[0]))
    if sum(backwards) > len(backwards) / 10:
        raise source.refusal(
            f"it has no header, and {sum(backwards):,} of {len(backwards):,} rows end before they start, "
            "so its second column may hold durations.",
            *(column_options([(role, "2")]) for role in ("duration", "end")),
        )
    return False


def _find_rows(source: Source) -> RowSource | None:
    """The rows as Audacity writes them, with no quoting, or else as a spreadsheet has saved them."""

    def as_written() -> Lines:
        return ((number, line.split("\t", 99)) for number, line in enumerate(source.text_lines(), 1))

    for lines in (as_written, *(grid.lines for grid in source.grids[::-1])):
        head = (row for row in _rows(lines, HEADER_WITHIN) if len(row.cells) > 1)
        times = [sum(bool(_TIME.fullmatch(row[column])) for column in (0, 1)) for row in head]
        if 2 in times and times[0]:  # a first row with no time is a header
            return partial(_rows, lines)
    return None


def _with_scores_apart(rows: RowSource, options: TableOptions) -> RowSource:
    """Where every label ends in a score, as in "owl;0.88" or "owl 88%", move that to a cell of its own."""

    def apart(row: Row) -> Row | None:
        if row[0] == "\\":
            return row
        found = _ENDS_IN_SCORE.fullmatch(row[2][:300])
        if not found or row[3] or label_key(row[2]) in options.class_keys:
            return None
        score = POINT_DECIMALS.optional(found[2])
        return Row([row[0], row[1], found[1], f"{score:.6f}"], row.where)

    return (lambda: filter(None, map(apart, rows()))) if all(map(apart, rows())) else rows


def _rows(lines: Callable[[], Lines], limit: int | None = None) -> Iterator[Row]:
    """Those that are not empty, below any title."""
    filled = (line for line in islice(lines(), limit) if "".join(line[1]).strip(" \t\r\n`"))
    rows = (Row(cells, f"line {number}") for number, cells in filled)
    return dropwhile(lambda row: not row[1] and not row[0][:1].isdigit(), rows)


def _mark(name: str, row: Row, numbers: Numbers, has_durations: bool) -> Event:
    """BirdNET writes tracks too, with its confidence after the label."""
    if has_durations:
        start_s = numbers.seconds(row[0])
        mark = Event(name, start_s, start_s + numbers.seconds(row[1]), where=row.where)
    else:
        mark = Event(name, *numbers.span(row[0], row[1]), where=row.where)
    return replace(mark, score=numbers.optional(row[3]), confirmed=False) if _is_scored(row) else mark


def _is_scored(row: Row) -> bool:
    return bool(_TIME.fullmatch(row[3])) and any(map(str.isdecimal, row[3]))


def _text(row: Row) -> str:
    if _is_scored(row):
        return _SCIENTIFIC_NAME.sub("", row[2])
    return " ".join(map(row.__getitem__, range(2, len(row.cells))))


def _events(mark: Event, row: Row, splitter: LabelSplitter, options: TableOptions) -> list[Event]:
    labels = splitter.split(_text(row))
    if len(labels) == 1 and means_none(labels[0], options):
        return [Event(mark.file, confirmed=False) if mark.is_guess else replace(mark, none_of_them=True)]
    return [replace(mark, label=label) for label in labels or [tidy_label(options.label or "")]]


def write_tracks(events: Iterable[Event], path: Path) -> int:
    """Write one recording's labels to a .txt file, or many to a folder laid out like the recordings."""
    tracks: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        tracks[event.file] += [event] if event.label else []
    if path.suffix.lower() != ".txt":
        with whole_folder(path) as folder:
            for file, target in track_paths(tracks, folder).items():
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(_track(tracks[file]))
    elif len(tracks) > 1:
        raise EarmarkError(
            f"Cannot write {path}: Audacity keeps a file of labels for each recording, and these are in "
            f"{len(tracks):,}. Give a folder, such as {path.with_suffix('')}."
        )
    else:
        with output_file(path) as draft:
            draft.write_bytes(_track(next(iter(tracks.values()), [])))
    return sum(map(len, tracks.values()))


def track_paths(files: Iterable[str], folder: Path) -> dict[str, Path]:
    """Each recording's track: x.txt for x.wav, or x.wav.txt where x.flac would take the same name."""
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
