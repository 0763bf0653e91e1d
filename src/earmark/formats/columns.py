"""A sheet's columns, each with the cells that it holds: the evidence for what it means."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, zip_longest

from earmark.formats.event import RowError
from earmark.formats.numbers import Numbers
from earmark.formats.sheet import Sheet
from earmark.formats.text import unguard
from earmark.formats.vocabulary import AUDIO_NAME, MISSING, judgement_of

SAMPLE_ROWS = 500
_MAX_DISTINCT = 5_000
_MAX_SAMPLE_CELLS = 200_000
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d|\d ?[AaPp]\.?[Mm]|[A-Za-z]{3}.*\d{4}|\d{8}[_T]\d")
_RANGE = re.compile(r"\d[\d.,:]* ?s? ?(-|\u2013|to) ?\d[\d.,:]* ?s?")


@dataclass(eq=False)
class SheetColumn:
    """One column: its place from 0, its name as written and as `column_key` spells it, and its cells."""

    index: int
    name: str
    key: str
    values: set[str] = field(default_factory=set)  # its distinct cells that are not empty, up to thousands
    sample: list[str] = field(default_factory=list)  # its cells in the first rows

    @property
    def handle(self) -> str:
        """What `--column` calls it."""
        return self.name.strip() or str(self.index + 1)

    @cached_property
    def numbers(self) -> list[float | None] | None:
        """The sample as numbers, reading 1:30 as seconds; None if it is empty, or mostly not numbers."""
        reader = Numbers(lambda: [*self.sample, "0.5"])
        numbers = [_number(reader, cell) for cell in self.sample]
        read = sum(number is not None for number in numbers)
        return numbers if 2 * read > sum(map(bool, self.sample)) else None

    @property
    def holds_seconds(self) -> bool:
        """Whether its cells could be times in a recording."""
        return self.numbers is not None and all(number >= 0 for number in filter(None, self.numbers))

    @property
    def holds_fractions(self) -> bool:
        """Whether it holds numbers that are not whole."""
        return any(number % 1 for number in filter(None, self.numbers or ()))

    @property
    def holds_probabilities(self) -> bool:
        """Whether it holds percentages, or fractions that all lie from 0 to 1."""
        if self.mostly(lambda cell: cell.endswith("%")):
            return True
        return self.holds_fractions and all(0 <= number <= 1 for number in filter(None, self.numbers or ()))

    @property
    def holds_logits(self) -> bool:
        """Whether it holds fractions on both sides of 0."""
        numbers = list(filter(None, self.numbers or ()))
        return self.holds_fractions and min(numbers) < 0 < max(numbers)

    @property
    def holds_counts(self) -> bool:
        """Whether it holds whole numbers, of which some are 0."""
        numbers = [number for number in self.numbers or () if number is not None]
        return bool(numbers) and min(numbers) == 0 and not self.holds_fractions

    @property
    def holds_dates(self) -> bool:
        """Whether it holds dates, or times of day with AM or PM."""
        return self.numbers is None and self.mostly(lambda cell: _DATE.search(cell[:60]))

    @property
    def holds_ranges(self) -> bool:
        """Whether it holds two numbers in a cell, as in 0:03-0:06."""
        return self.mostly(lambda cell: _RANGE.fullmatch(cell[:60]))

    @property
    def holds_audio_names(self) -> bool:
        """Whether it holds the names of sound files."""
        return self.mostly(AUDIO_NAME.search)

    @cached_property
    def holds_verdicts(self) -> bool:
        """Whether it holds something, and only words such as yes, 0, POS and unsure."""
        return bool(self.values) and all(map(judgement_of, self.values))

    def mostly(self, test: Callable[[str], object]) -> bool:
        """Whether over half of its distinct cells pass a test."""
        return 2 * sum(bool(test(cell)) for cell in self.values) > len(self.values)


def _number(reader: Numbers, cell: str) -> float | None:
    try:
        return (reader.seconds(cell) if ":" in cell else reader.number(cell)) if cell else None
    except RowError:
        return None


def survey_columns(sheet: Sheet) -> list[SheetColumn]:
    """The columns of a sheet, from one pass over its rows."""
    columns = [SheetColumn(at, name, sheet.keys[at]) for at, name in enumerate(sheet.header)]
    rows = sheet.cells()
    chunk_rows = max(2, min(SAMPLE_ROWS, _MAX_SAMPLE_CELLS // len(columns)))
    while chunk := list(islice(rows, chunk_rows)):
        for column, cells in zip(columns, zip_longest(*chunk, fillvalue=""), strict=False):
            if len(column.values) < _MAX_DISTINCT:
                column.values.update(map(_content, set(cells)))
            column.sample = column.sample or list(map(_content, cells))
    for column in columns:
        column.values.discard("")
        if not any(column.sample):  # a column that is seldom filled
            column.sample = sorted(column.values)[:SAMPLE_ROWS]
    return columns


def _content(cell: str) -> str:
    text = unguard(cell.strip())
    return "" if text in MISSING else text
