"""A table's file, opened once: its text, or its grids of cells, within the limits on size."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from earmark.formats.event import NotATable, TableRefused
from earmark.formats.excel import worksheets
from earmark.formats.grid import MAX_BYTES, Grid, Lines
from earmark.formats.options import TableOptions

MAX_ROWS = 5_000_000
MAX_COLUMNS = 16_384
SEPARATORS = ",\t;|"
_ENCODINGS = (  # each further candidate makes the detector wrong more often on a short table
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251"),
)
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")


@dataclass
class Source:
    """A file or folder that may be a table."""

    path: Path
    options: TableOptions = field(default_factory=TableOptions)
    found_in_folder: bool = False  # the user named its folder, which may hold tables of other things

    def refusal(self, reason: str, *choices: Sequence[str]) -> TableRefused:
        """The error for a table that cannot be read, with any lists of options that would settle it."""
        return TableRefused(self.path, reason, choices)

    @cached_property
    def data(self) -> bytes:
        """The file's bytes."""
        try:
            if self.path.stat().st_size > MAX_BYTES:
                raise self.refusal(f"it is over {MAX_BYTES // 10**6} MB. Split it into several tables.")
            with self.path.open("rb") as file:
                return file.read() if self.path.is_file() else file.read(MAX_BYTES)  # a device may not end
        except OSError as error:
            raise self.refusal(f"{error.strerror}. Check its name and its permissions.") from error

    @property
    def is_workbook(self) -> bool:
        """Whether the file is packed as an Excel workbook is."""
        return self.data.startswith(b"PK\x03\x04")

    @cached_property
    def encoding(self) -> str | None:
        """The encoding that the user gave, or else the likeliest. None for a workbook, or other bytes."""
        import chardet

        if self.is_workbook:
            return None
        if self.options.encoding:
            return self.options.encoding
        found = chardet.detect(
            self.data, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS, compat_names=False
        )
        return found["encoding"]

    @cached_property
    def text(self) -> str:
        """The file as text, which is empty for a workbook."""
        if self.encoding is None:
            return ""
        try:
            text = self.data.decode(self.encoding).removeprefix("\ufeff")
        except UnicodeError as error:
            raise NotATable(
                self.path, f"it is not text in {self.encoding}. Name its encoding.", [["--encoding", "NAME"]]
            ) from error
        if max(text.count("\n"), text.count("\r")) > MAX_ROWS and not text.lstrip().startswith("["):
            raise self.refusal(f"it has over {MAX_ROWS:,} rows. Split it into several tables.")
        return text

    @cached_property
    def grids(self) -> list[Grid]:
        """A workbook's sheets, or the text as each of `SEPARATORS` that it holds splits it."""
        if self.is_workbook:
            return worksheets(self.path, self.data)
        separators = [separator for separator in SEPARATORS if separator in self.text] or [","]
        return [Grid(partial(self._split, separator), separator) for separator in separators]

    def text_lines(self) -> Iterator[str]:
        """The lines of the text, with their ends."""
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
