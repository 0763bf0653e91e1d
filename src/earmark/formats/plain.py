"""Plain tables: `file` and `label`, with `start` and `end` unless a label is for the whole file."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime

from earmark.formats.event import Event, RowError, Table
from earmark.formats.numbers import Numbers
from earmark.formats.sheet import FILE_COLUMNS, Row, Sheet, find_sheets
from earmark.formats.sidecar import audio_name
from earmark.formats.source import Source
from earmark.formats.text import column_key, quoted, split_labels

LABEL_COLUMNS = (
    *("label", "labels", "event label", "class", "class name", "classname", "annotation", "species"),
    *(
        "common name",
        "species code",
        "scientific name",
        "species name",
        "category",
        "tag",
        "tags",
        "sound",
        "event",
    ),
)
_STARTS = ("start", "start time", "starttime", "begin", "begin time", "onset", "t start", "tmin", "from")
_ENDS = ("end", "end time", "endtime", "stop", "stop time", "offset", "t end", "tmax", "to")
_TIME_WORDS = {"start", "begin", "onset", "end", "stop", "offset"}
_MOMENTS, _SECONDS = ("time", "timestamp", "seconds", "position", "t"), re.compile(r"\d{1,5}([.,]\d+)?")
_YES, _NO = {"yes", "y", "true", "1", "present"}, {"no", "n", "false", "0", "absent"}


def read(source: Source) -> Table | None:
    labels = {column_key(source.label_column)} if source.label_column else set(LABEL_COLUMNS)

    def is_header(keys: Collection[str]) -> bool:
        return any(key in keys for key in FILE_COLUMNS + _STARTS) and not labels.isdisjoint(keys)

    return read_sheets(source, find_sheets(source, is_header))


def read_sheets(source: Source, sheets: list[Sheet]) -> Table | None:
    table = Table(source.path)
    for sheet in sheets:
        columns = Columns(sheet)
        sheet.read(table, columns.file, columns.events)
        table.named_for_audio = columns.file is None
    return table if sheets else None


class Columns:
    """Where a sheet keeps each part of an event."""

    def __init__(self, sheet: Sheet) -> None:
        self.file = sheet.column(*FILE_COLUMNS)
        self.own_name = audio_name(sheet.source.path)
        self.label = sheet.label_column(*LABEL_COLUMNS)
        self.start, self.end = sheet.column(*_STARTS), sheet.column(*_ENDS)
        self.duration = None
        if self.start is None and self.end is not None and sheet.keys[self.end] == "offset":
            self.start, self.end = self.end, None  # an offset with no onset is where the sound starts
        if self.start is not None and self.end is None:
            self.duration = sheet.column("duration", "length")
        self._refuse_other_times(sheet)
        self.numbers = sheet.numbers(self.start, self.end, self.duration)
        self.score = sheet.column("score", "confidence")
        self.answer = sheet.column("answer", "present")
        names = ("confirmed", "site", "time", "path", "absent", "unsure", "person", "fold", "group")
        self.named = {name: sheet.column(name) for name in names}
        if self.named["absent"] is None:  # on its own, a column named unsure holds ticks, not classes
            self.named["unsure"] = None

    def events(self, row: Row) -> Iterator[Event]:
        cells = {name: row[column] for name, column in self.named.items()}
        label = row.label(self.label)
        absent, unsure = split_labels(cells["absent"]), split_labels(cells["unsure"])
        answer = row[self.answer].lower()
        if label and answer in _NO:
            absent, label = (label, *absent), None
        elif label and answer and answer not in _YES:
            unsure, label = (label, *unsure), None
        yield Event(
            row[self.file] or self.own_name,
            *self._span(row),
            label,
            score=score(self.numbers, row[self.score]),
            confirmed=confirmed(cells["confirmed"]),
            site=cells["site"] or None,
            clock=_clock(cells["time"]),
            path=cells["path"] or None,
            absent=absent,
            unsure=unsure,
            person=cells["person"] or None,
            fold=cells["fold"].removesuffix(".0") or None,
            group=cells["group"] or None,
            where=row.where,
        )

    def _refuse_other_times(self, sheet: Sheet) -> None:
        """Passing over such a column would turn events into whole files, or into moments."""
        if self.start is not None and (self.end, self.duration) != (None, None):
            return
        first = next(sheet.rows(), Row([], ""))
        for column, key in enumerate(sheet.keys):
            words = set(key.split())
            is_edge = bool(words & _TIME_WORDS) and not words & {"date", "utc"}
            is_moment = self.start is None and key in _MOMENTS and _SECONDS.fullmatch(first[column])
            if column != self.start and (is_edge or is_moment):
                raise sheet.source.refusal(
                    f"its column {quoted(sheet.header[column])} looks like a time. "
                    "Name the times start and end, and give seconds from the start of the file."
                )

    def _span(self, row: Row) -> tuple[float | None, float | None]:
        start, end = row[self.start], row[self.end]
        if not start and not end:
            return None, None
        if self.duration is not None:
            start_s = self.numbers.seconds(start)
            return start_s, start_s + self.numbers.seconds(row[self.duration])
        if self.end is None:
            return self.numbers.span(start, start)
        if not start or not end:
            raise RowError("it has only one of start and end. Give both, or neither for the whole file.")
        return self.numbers.span(start, end)


def score(numbers: Numbers, cell: str) -> float | None:
    """A score is optional, and a word such as "high" is none."""
    with suppress(RowError):
        return numbers.number(cell) if cell else None
    return None


def confirmed(cell: str) -> bool | None:
    return cell.lower() in _YES if cell else None


def _clock(cell: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(cell) if cell else None
    return None
