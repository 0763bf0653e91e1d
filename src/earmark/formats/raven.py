"""Raven selection tables, for one recording or for a sequence of them."""

from collections.abc import Iterator

from earmark.formats import plain
from earmark.formats.event import Event, Table
from earmark.formats.sheet import FILE_COLUMNS, Row, Sheet, find_sheets
from earmark.formats.sidecar import audio_name
from earmark.formats.source import Source
from earmark.formats.text import quoted

TIMES = {"begin time", "end time"}
_NOT_LABELS = {
    *("", "selection", "view", "channel", "begin file", "end file", "begin path", "end path", "score"),
    *("begin date", "end date", "begin clock time", "end clock time", "begin date time", "begin hour"),
    *("confirmed", "confidence", "notes", "note", "comments", "comment", "site", *TIMES, *FILE_COLUMNS),
}


def read(source: Source) -> Table | None:
    return read_sheets(source, find_sheets(source, TIMES.issubset))


def read_sheets(source: Source, sheets: list[Sheet], *labels: str) -> Table | None:
    table = Table(source.path)
    for sheet in sheets:
        selections = _Selections(sheet, labels)
        sheet.read(table, selections.file, selections.events)
        table.named_for_audio = selections.file is None
    if table.named_for_audio and not table.events:
        table.events.append(Event(audio_name(source.path)))
    return table if sheets else None


class _Selections:
    def __init__(self, sheet: Sheet, labels: tuple[str, ...]) -> None:
        self.file = sheet.column("begin path", "begin file", *FILE_COLUMNS)
        self.begin, self.end = sheet.column("begin time"), sheet.column("end time")
        self.offset = sheet.column("file offset")
        self.low, self.high = sheet.column("low freq hz"), sheet.column("high freq hz")
        self.selection, self.confirmed = sheet.column("selection"), sheet.column("confirmed")
        self.score = sheet.column("score", "confidence")
        self.label = _label_column(sheet, labels)
        self.numbers = sheet.numbers(self.begin, self.end, self.offset, self.low, self.high)
        self.own_name = audio_name(sheet.source.path)
        self.seen: set[tuple[object, ...]] = set()
        in_sequence = sheet.column("begin path", "begin file") is not None
        if in_sequence and self.offset is None and len({row[self.file] for row in sheet.rows()} - {""}) > 1:
            raise sheet.source.refusal(
                "its selections are in several files, and Begin Time may run on from one to the next. "
                "Add the measurement File Offset (s) in Raven, and save the table again."
            )

    def events(self, row: Row) -> Iterator[Event]:
        file, label = row[self.file] or self.own_name, row.label(self.label)
        start_s, end_s = self.numbers.span(row[self.begin], row[self.end])
        if self.offset is not None:
            offset_s = self.numbers.seconds(row[self.offset])
            start_s, end_s = offset_s, round(offset_s + end_s - start_s, 6)
        selection = (row[self.selection] or row.where, file, start_s, end_s, label)
        if selection in self.seen:  # the same selection in another view
            return
        self.seen.add(selection)
        score, low_hz, high_hz = (
            plain.score(self.numbers, row[c]) for c in (self.score, self.low, self.high)
        )
        confirmed = plain.confirmed(row[self.confirmed])
        yield Event(
            file, start_s, end_s, label, score, confirmed, low_hz=low_hz, high_hz=high_hz, where=row.where
        )


def _label_column(sheet: Sheet, preferred: tuple[str, ...]) -> int | None:
    """A column with a usual name, or else the only one that is not among Raven's own measurements."""
    usual = sheet.label_column(*preferred, *plain.LABEL_COLUMNS)
    if sheet.source.label_column or any(row[usual] for row in sheet.rows()):
        return usual
    others = {c for c, key in enumerate(sheet.keys) if key not in _NOT_LABELS and "(" not in sheet.header[c]}
    filled = {c for row in sheet.rows() for c, cell in enumerate(row.cells) if c in others and cell.strip()}
    if len(filled) > 1:
        names = " or ".join(quoted(sheet.header[column]) for column in sorted(filled)[:10])
        raise sheet.source.refusal(f"its labels may be in {names}. Choose one with --label-column.")
    return filled.pop() if filled else None
