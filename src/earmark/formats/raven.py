"""What Raven's selection tables need beyond their columns' roles: views, and sequences of files."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from earmark.formats.event import Event, RowError
from earmark.formats.options import column_options
from earmark.formats.roles import ColumnRoles
from earmark.formats.row_events import RowReader
from earmark.formats.sheet import Row


class SelectionReader:
    """Gives each selection once, at its time in its own file. Begin Time runs on through a sequence."""

    def __init__(self, roles: ColumnRoles, reader: RowReader) -> None:
        sheet = roles.sheet
        self._reader = reader
        self._file = roles.index("file")
        self._offset = None if "start" in roles.chosen else sheet.column("file offset")
        self._selection = sheet.column("selection")
        self._last_file = sheet.column("end path", "end file")
        self._seen: set[tuple[object, ...]] = set()
        self._has_views = any(column.key == "view" and len(column.values) > 1 for column in roles.passed_over)
        file = roles.by_role.get("file")
        in_sequence = file is not None and file.key in ("begin path", "begin file") and len(file.values) > 1
        if in_sequence and self._offset is None and "start" not in roles.chosen:
            raise sheet.source.refusal(
                "its selections are in several files, and Begin Time may run on from one to the next. "
                "Add the measurement File Offset (s) in Raven, and save the table again, unless its times "
                "count from the start of each file.",
                column_options([("start", roles.by_role["start"].handle)]),
            )
        may_run_on = in_sequence and roles.layout.name == "raven"  # BirdNET's last window only overruns
        self._file_begins = self._find_file_begins(roles) if may_run_on and self._last_file is None else []

    def events(self, row: Row) -> Iterator[Event]:
        """The events of a row, unless it repeats a selection for another view."""
        for event in self._reader.events(row):
            if self._has_views:
                selection = (row[self._selection] or row.where, replace(event, low_hz=None, high_hz=None))
                if selection in self._seen:
                    continue
                self._seen.add(selection)
            yield self._in_its_file(event, row)

    def _in_its_file(self, event: Event, row: Row) -> Event:
        if event.start_s is None or event.end_s is None:
            return event
        start_s = event.start_s if self._offset is None else self._reader.numbers.seconds(row[self._offset])
        end_s = event.end_s if start_s == event.start_s else round(start_s + event.end_s - event.start_s, 6)
        next_file = self._next_file(row, event.start_s, event.end_s)
        if start_s == event.start_s and next_file is None:
            return event
        return replace(event, start_s=start_s, end_s=end_s, next_file=next_file)

    def _next_file(self, row: Row, begin_s: float, end_s: float) -> str | None:
        """The other file in which a selection ends, by its own column or by where the table's files begin."""
        if last := row[self._last_file]:
            folder, name = _split_path(row[self._file])
            return None if last in (name, folder + name) else last if _split_path(last)[0] else folder + last
        following = bisect_right(self._file_begins, begin_s + 0.001, key=lambda pair: pair[0])
        if following < len(self._file_begins) and self._file_begins[following][0] < end_s:
            return self._file_begins[following][1]
        return None

    def _find_file_begins(self, roles: ColumnRoles) -> list[tuple[float, str]]:
        begins: dict[str, float] = {}
        seconds = self._reader.numbers.seconds
        for row in roles.sheet.rows() if self._offset is not None else ():
            if row[self._file] not in begins:
                with suppress(RowError):
                    begins[row[self._file]] = seconds(row[roles.index("start")]) - seconds(row[self._offset])
        return sorted((begin_s, file) for file, begin_s in begins.items())


def _split_path(path: str) -> tuple[str, str]:
    """The folder with its last slash, of either kind, and the name."""
    cut = max(path.rfind("/"), path.rfind("\\")) + 1
    return path[:cut], path[cut:]
