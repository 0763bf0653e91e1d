"""Events and answers as the rows of Earmark's own tables, Raven's and DCASE's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from pathlib import Path, PureWindowsPath
from typing import TextIO

from earmark.errors import UsageError
from earmark.files import StrPath
from earmark.formats.audacity import write_tracks
from earmark.formats.event import Event
from earmark.formats.rows import RowWriter, check_table_name, is_workbook, write_rows
from earmark.formats.text import join_labels

WRITTEN = ("audacity", "csv", "dcase", "raven")
MEASUREMENTS = ("low_hz", "high_hz", "peak_hz", "level_db", "snr_db")

_FIELD_OF_COLUMN = {"start": "start_s", "end": "end_s", "time": "clock"}
_USUAL_RATE_HZ = 48_000  # a Raven selection needs a band, even where nothing is known of its recording


class _PlainRows:
    """Earmark's own table of events."""

    separator: str | None = None  # the file's name decides

    def __init__(self, extra: Sequence[str]) -> None:
        self.header = ["file", "start", "end", "label", "score", "confirmed", "site", "time", "path"]
        self.header += [*MEASUREMENTS, *extra]

    def rows(self, events: Iterable[Event], durations: Mapping[str, float]) -> Iterator[Sequence[object]]:
        return map(attrgetter(*(_FIELD_OF_COLUMN.get(name, name) for name in self.header)), events)


class _DcaseRows:
    """DCASE's four columns. Its scoring tools take no others."""

    separator = "\t"

    def __init__(self, extra: Sequence[str]) -> None:
        self.header = ["filename", "onset", "offset", "event_label"]

    def rows(self, events: Iterable[Event], durations: Mapping[str, float]) -> Iterator[Sequence[object]]:
        for event in events:
            yield (
                (event.file, event.start_s, event.end_s, event.label)
                if event.label
                else (event.file, *[""] * 3)
            )


class _RavenRows:
    """One selection table for all recordings, which Raven lays end to end in the order that it meets them."""

    separator = "\t"

    def __init__(self, extra: Sequence[str]) -> None:
        self._more = ["peak_hz", "level_db", "snr_db", *extra]
        self.header = ["Selection", "View", "Channel", "Begin Time (s)", "End Time (s)"]
        self.header += ["Low Freq (Hz)", "High Freq (Hz)", "Begin File", "Begin Path", "File Offset (s)"]
        self.header += ["Annotation", "Score", "Confirmed", *self._more]
        self._selections = 0
        self._elapsed_s = 0.0

    def rows(self, events: Iterable[Event], durations: Mapping[str, float]) -> Iterator[Sequence[object]]:
        file_begins: dict[str, float] = {}
        for event in events:
            if not event.label:
                continue
            if event.file not in file_begins:
                file_begins[event.file] = round(self._elapsed_s, 6)
                self._elapsed_s += durations[event.file]
            self._selections += 1
            yield self._row(event, file_begins[event.file])

    def _row(self, event: Event, file_begins_s: float) -> Sequence[object]:
        start_s = round(event.start_s or 0.0, 6)
        end_s = round(event.end_s or 0.0, 6)
        top_hz = event.rate_hz / 2 if event.rate_hz else event.high_hz or _USUAL_RATE_HZ / 2
        high_hz = min(event.high_hz or top_hz, top_hz)
        low_hz = min(event.low_hz or 0.0, high_hz)
        return (
            *(self._selections, "Spectrogram 1", event.channel or 1),
            *(file_begins_s + start_s, file_begins_s + end_s, low_hz, high_hz),
            *(PureWindowsPath(event.file).name, event.path or event.file, start_s),
            *(event.label, event.score, event.confirmed),
            *(getattr(event, name) for name in self._more),
        )


_ROWS: dict[str, type[_PlainRows | _DcaseRows | _RavenRows]] = {
    "csv": _PlainRows,
    "dcase": _DcaseRows,
    "raven": _RavenRows,
}


def write_events(
    events: Iterable[Event],
    path: StrPath,
    format: str = "csv",
    *,
    durations: Mapping[str, float] | None = None,
    extra: Sequence[str] = (),
) -> int:
    """Write events, whole or not at all, and give the number of rows. A name in .xlsx gives a workbook.

    Raven lays recordings end to end by `durations`, in seconds by `Event.file`; with none, each is taken
    to end with its last event. `extra` names further fields of `Event` to write, such as "nearest".
    """
    format = check_format(format, path)
    if format == "audacity":
        return write_tracks(events, Path(path))
    if format == "raven" and durations is None:
        events = list(events)
        durations = {e.file: e.end_s or 0.0 for e in sorted(events, key=lambda e: e.end_s or 0.0)}
    table = _ROWS[format](extra)
    return write_rows(path, table.header, table.rows(events, durations or {}), separator=table.separator)


class EventWriter:
    """Writes events to a text stream as they come, as csv, raven or dcase. `extra` is as for `write_events`.

    >>> import io
    >>> text = io.StringIO()
    >>> writer = EventWriter(text, "dcase")
    >>> writer.write_header()
    >>> writer.write([Event("a.wav", 1.0, 2.5, "owl")]), text.getvalue().split()[4:]
    (1, ['a.wav', '1.0', '2.5', 'owl'])
    """

    def __init__(
        self, stream: TextIO, format: str = "csv", *, extra: Sequence[str] = (), separator: str = ","
    ) -> None:
        self._table = _ROWS[format](extra)
        self._writer = RowWriter(stream, self._table.separator or separator)

    def write_header(self) -> None:
        """Write the names of the columns. Leave this out when adding to a table."""
        self._writer.write([self._table.header])

    def write(self, events: Iterable[Event], durations: Mapping[str, float] | None = None) -> int:
        """Write events and give the number of rows.

        For Raven, give a recording's events in one call, with its duration. A stream that has no duration
        yet gives 0, and its events may then come in any number of calls.
        """
        return self._writer.write(self._table.rows(events, durations or {}))


def write_answers(events: Iterable[Event], path: StrPath) -> int:
    """Write answers as `write_events` writes events, with the classes that are absent or unsure.

    Only a yes goes under `label`, so a tool that ignores the other columns is not misled.
    """
    header = ["file", "start", "end", "label", "absent", "unsure", "person", "site", "time", "path"]
    rows = (
        (
            *(e.file, e.start_s, e.end_s, e.label, join_labels(e.absent), join_labels(e.unsure)),
            *(e.person, e.site, e.clock, e.path, e.low_hz, e.high_hz),
        )
        for e in events
    )
    return write_rows(path, [*header, "low_hz", "high_hz"], rows)


def check_format(format: str, path: StrPath) -> str:
    """The name, in lower case, of a format that can be written to `path`."""
    if format.lower() not in WRITTEN:
        raise UsageError(f"Tables cannot be written as {format!r}. Choose from {', '.join(WRITTEN)}.")
    check_table_name(path)
    if format.lower() == "audacity" and is_workbook(path):
        raise UsageError(f"Audacity cannot read a workbook. Give a folder or a .txt file, not {path}.")
    return format.lower()
