"""Rows of cells, whether they come from text or from a worksheet."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from earmark.formats.text import column_key

MAX_BYTES = 500_000_000
HEADER_WITHIN = 100  # lines
_WORDY = re.compile(r"\W*[^\W\d]").match

Lines = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True)
class Grid:
    """Rows of cells with their numbers: a worksheet, or the text split at one separator."""

    lines: Callable[[], Lines]
    separator: str = ""
    place: str = "line"

    @cached_property
    def head(self) -> list[tuple[int, list[str], set[str]]]:
        """The rows that may be the header, each with its cells as column keys."""
        rows = islice(self.lines(), HEADER_WITHIN)
        return [(number, cells, set(map(column_key, filter(_WORDY, cells)))) for number, cells in rows]
