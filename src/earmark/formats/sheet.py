"""A grid with a header: found below any title, and read by the names of its columns."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from itertools import islice

from earmark.formats.event import Event, Problem, RowError, Table
from earmark.formats.grid import Grid, Lines
from earmark.formats.numbers import Numbers
from earmark.formats.source import Source
from earmark.formats.text import column_key, tidy_label, unguard
from earmark.formats.vocabulary import AUDIO_NAME, FILE_COLUMNS, MISSING

__all__ = ["FILE_COLUMNS", "Row", "Sheet", "find_sheets"]

_OTHER_UNITS = {"ms", "msec", "millis", "milliseconds", "min", "mins", "minutes", "h", "hours", "samples"}
_UNITS = _OTHER_UNITS | {"", "-", "s", "sec", "secs", "seconds", "hz", "khz", "db"}


class Row:
    """One row's cells. A column that is None, or past the row's end, reads as empty, and so does NA."""

    __slots__ = ("cells", "where")

    def __init__(self, cells: list[str], where: str) -> None:
        self.cells, self.where = cells, where

    def __getitem__(self, column: int | None) -> str:
        if column is None or column >= len(self.cells):
            return ""
        text = self.cells[column].strip()
        return "" if text in MISSING else unguard(text) if "'" in text else text

    def as_written(self, column: int | None) -> str:
        """A cell, even if it is a word for a missing value."""
        if column is None or column >= len(self.cells):
            return ""
        return unguard(self.cells[column].strip())

    def label(self, column: int | None) -> str | None:
        """A cell as the name of a class or a site."""
        return tidy_label(self[column])


class Sheet:
    """The rows of a grid below its header, which is on the line numbered `header_line`."""

    def __init__(self, source: Source, grid: Grid, header_line: int, header: list[str]) -> None:
        self.source, self.grid, self.header = source, grid, header
        self.keys = [column_key(name) for name in header]
        self._header_line = header_line

    def column(self, *names: str) -> int | None:
        """The column with the first of these names that the sheet has."""
        name = next((name for name in names if name in self.keys), None)
        if self.keys.count(name or "?") > 1:
            raise self.source.refusal(f"it has two columns named {name!r}. Rename one.")
        return None if name is None else self.keys.index(name)

    def numbers(self, *columns: int | None) -> Numbers:
        """The reader for these columns of seconds."""
        given = {self._units[column].strip("()[]").lower() for column in columns} if self._units else set()
        if units := given & _OTHER_UNITS:
            raise self.source.refusal(f"its times are in {units.pop()}. Give them in seconds.")
        return Numbers(lambda: (row[column] for row in self.rows() for column in columns))

    def rows(self) -> Iterator[Row]:
        """The rows below the header and any line of units, less empty ones and repeats of the header."""
        lines = islice(self._filled_lines(), 1 if self._units else 0, None)
        return (Row(cells, f"{self.grid.place} {number}") for number, cells in lines)

    def cells(self) -> Iterator[list[str]]:
        """The same rows, as they are written."""
        return (cells for _, cells in islice(self._filled_lines(), 1 if self._units else 0, None))

    def _filled_lines(self) -> Lines:
        for number, cells in self.grid.lines():
            content = "".join(cells).strip()
            if number > self._header_line and content not in ("", "```") and cells != self.header:
                if "\n" in content or "\r" in content:
                    self._refuse_open_quote(number, content)
                yield number, cells

    def read(self, table: Table, file: int | None, parse: Callable[[Row], Iterable[Event]]) -> None:
        """Add each row to the table, as events or as a problem."""
        width = len(self.header)
        for row in self.rows():
            if row.cells[0].strip().lower() in ("total", "totals"):
                table.problems.append(Problem(table.path, row.where, "it is a row of totals.", row[0]))
                continue
            try:
                if len(row.cells) > width and self.grid.separator and "".join(row.cells[width:]).strip():
                    raise RowError(
                        "it has more cells than the header. Put quotes round text with a separator."
                    )
                if file is not None and not row[file]:
                    raise RowError("it names no file.")
                table.events += list(parse(row))
            except RowError as error:
                table.problems.append(Problem(table.path, row.where, str(error), row[file]))

    @cached_property
    def _units(self) -> Row | None:
        """A second line of header, which gives the columns' units, and so has no number and no file."""
        row = Row(next((cells for _, cells in self._filled_lines()), []), "")
        filled = [cell.strip(" ()[]").lower() for cell in row.cells if cell.strip()]
        units = sum(cell in _UNITS for cell in filled)
        is_data = any(cell[:1].isdigit() or AUDIO_NAME.search(cell) for cell in filled)
        is_units = units == len(filled) or (units > 1 and not is_data)
        return row if len(row.cells) > 1 and is_units else None

    def _refuse_open_quote(self, number: int, content: str) -> None:
        """A cell may hold line breaks, but one that holds whole rows has swallowed them."""
        separator, needed = self.grid.separator, max(1, len(self.header) - 1)
        if separator and any(line.count(separator) >= needed for line in content.splitlines()[1:]):
            raise self.source.refusal(f"a quotation mark on line {number} is not closed. Close or remove it.")


def find_sheets(source: Source, is_header: Callable[[Collection[str]], bool]) -> list[Sheet]:
    """Each worksheet with such a header, or the text under the separator that shows one soonest."""
    found = []
    for grid in source.grids:
        for number, cells, keys in grid.head:
            if is_header(keys):
                found.append((number, Sheet(source, grid, number, cells)))
                break
    if not source.is_workbook:
        found = sorted(found, key=lambda pair: (pair[0], -len(pair[1].header)))[:1]
    return [sheet for _, sheet in found]
