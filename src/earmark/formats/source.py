"""A table's file, opened once: its text, or its grids of cells, within the limits on size."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.formats.excel import worksheets
from earmark.formats.grid import MAX_BYTES, Grid, Lines, refusal

MAX_ROWS = 5_000_000
MAX_COLUMNS = 16_384
SEPARATORS = ",\t;|"
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")


@dataclass
class Source:
    """A file or folder that may be a table."""

    path: Path
    label_column: str | None = None

    def refusal(self, reason: str) -> EarmarkError:
        return refusal(self.path, reason)

    @cached_property
    def data(self) -> bytes:
        try:
            if self.path.stat().st_size > MAX_BYTES:
                raise self.refusal(f"it is over {MAX_BYTES // 10**6} MB. Split it into several tables.")
            with self.path.open("rb") as file:
                return file.read(MAX_BYTES)
        except OSError as error:
            raise self.refusal(f"{error.strerror}. Check its name and its permissions.") from error

    @property
    def is_workbook(self) -> bool:
        return self.data.startswith(b"PK\x03\x04")

    @cached_property
    def text(self) -> str:
        """The file as text, which is empty for a workbook."""
        from bs4.dammit import UnicodeDammit

        if self.is_workbook or not self.data:
            return ""
        text = (
            UnicodeDammit(self.data, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup or ""
        )
        if max(text.count("\n"), text.count("\r")) > MAX_ROWS and not text.lstrip().startswith("["):
            raise self.refusal(f"it has over {MAX_ROWS:,} rows. Split it into several tables.")
        return text

    @cached_property
    def grids(self) -> list[Grid]:
        if self.is_workbook:
            return worksheets(self.path, self.data)
        return [Grid(partial(self._split, separator), separator) for separator in SEPARATORS]

    def text_lines(self) -> Iterator[str]:
        return (line.group() for line in _LINE.finditer(self.text))

    def _split(self, separator: str) -> Lines:
        reader = csv.reader(self._narrow_lines(separator), delimiter=separator, skipinitialspace=True)
        number = 1
        try:
            for cells in reader:
                yield number, cells
                number = reader.line_num + 1
        except csv.Error as error:
            raise self.refusal(
                f"a cell on line {number} is over {csv.field_size_limit():,} characters long. "
                "Check that this is a table, and that each quotation mark in it is closed."
            ) from error

    def _narrow_lines(self, separator: str) -> Iterator[str]:
        for line in self.text_lines():
            if len(line) > MAX_COLUMNS and line.count(separator) >= MAX_COLUMNS:
                raise self.refusal(f"it has over {MAX_COLUMNS:,} columns. Keep those that Earmark reads.")
            yield line
