"""The one writer of rows. No text that passes through it becomes a formula."""

import csv
from collections.abc import Iterable, Sequence
from datetime import datetime

from earmark.files import StrPath, whole_file
from earmark.formats.text import guard


def write_rows(
    path: StrPath, header: Sequence[str], rows: Iterable[Iterable[object]], *, separator: str = ","
) -> int:
    """Write a UTF-8 table, whole or not at all, and return its number of rows."""
    count = 0
    with (
        whole_file(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(cell, header))
        for row in rows:
            writer.writerow(map(cell, row))
            count += 1
    return count


def cell(value: object) -> str:
    """A value as tables show it: numbers to a millionth, times in ISO 8601, truth as yes or no."""
    match value:
        case None:
            return ""
        case str():
            return guard(value)
        case bool():
            return "yes" if value else "no"
        case int():
            return str(value)
        case float():
            return repr(round(float(value), 6))
        case datetime():
            return value.isoformat(timespec="milliseconds" if value.microsecond else "seconds")
        case _ if hasattr(value, "item"):  # a NumPy scalar
            return cell(value.item())
    return guard(str(value))
