"""The one writer of tables: CSV, TSV or a workbook. No text that passes through it becomes a formula."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from earmark.errors import UsageError
from earmark.files import StrPath, output_file
from earmark.formats.text import cell
from earmark.formats.workbook import Rows, write_workbook

_OTHER_SPREADSHEETS = (".xls", ".xlsm", ".xlsb", ".ods", ".numbers", ".json", ".parquet")


def write_rows(path: StrPath, header: Sequence[str], rows: Rows, *, separator: str | None = None) -> int:
    """Write a table, whole or not at all, and give its number of rows.

    A name that ends in .xlsx gives a workbook. Any other gives UTF-8 text, with `separator` between cells:
    by default tabs for .tsv, and otherwise commas. Rows are taken one at a time, in constant memory.
    """
    if is_workbook(path):
        return write_workbook(path, {Path(path).stem: (header, rows)})
    with whole_text(path) as file:
        writer = RowWriter(file, separator or separator_for(path))
        writer.write([header])
        return writer.write(rows)


class RowWriter:
    """Adds rows to a text stream that was opened with `newline=""`.

    >>> import io
    >>> text = io.StringIO()
    >>> RowWriter(text).write([("=owl", 0.1 + 0.2, True, None)]), text.getvalue()
    (1, "'=owl,0.3,yes,\\r\\n")
    """

    def __init__(self, stream: TextIO, separator: str = ",") -> None:
        self._writer = csv.writer(stream, delimiter=separator)

    def write(self, rows: Rows) -> int:
        """Write these rows, and give how many there were."""
        count = 0
        for row in rows:
            self._writer.writerow(map(cell, row))
            count += 1
        return count


@contextmanager
def whole_text(path: StrPath) -> Iterator[TextIO]:
    """A UTF-8 stream that becomes the file at `path` only if the block succeeds."""
    with (
        output_file(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        yield file


def is_workbook(path: StrPath) -> bool:
    """Whether a table of this name is written as an Excel workbook."""
    return Path(path).suffix.lower() == ".xlsx"


def separator_for(path: StrPath) -> str:
    """What goes between the cells of a text table of this name."""
    return "\t" if Path(path).suffix.lower() == ".tsv" else ","


def check_table_name(path: StrPath) -> None:
    """Refuse a name that promises a kind of file that Earmark does not write."""
    if Path(path).suffix.lower() in _OTHER_SPREADSHEETS:
        raise UsageError(f"{path} would not hold what its name says. End it in .csv, .tsv, .txt or .xlsx.")
