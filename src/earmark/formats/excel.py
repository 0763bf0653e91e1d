"""Excel workbooks: each visible worksheet is a grid that any of the headed formats may fill."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from earmark.errors import EarmarkError
from earmark.formats.event import TableRefused
from earmark.formats.grid import MAX_BYTES, Grid

MAX_CELLS = 20_000_000
MAX_SHEET_ROWS, MAX_CELL_LENGTH = 1_048_576, 32_767  # Excel's own limits


def worksheets(path: Path, data: bytes) -> list[Grid]:
    """The visible sheets of the workbook whose bytes are `data`."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise TableRefused(path, f"it unpacks to over {MAX_BYTES // 10**6} MB. Save it as CSV.")
        with warnings.catch_warnings(action="ignore"):
            return list(_grids(path, data))
    except EarmarkError:
        raise
    except Exception as error:  # a damaged workbook raises errors of many kinds
        raise TableRefused(
            path, "it is damaged, or is not an Excel workbook. Save it as .xlsx or CSV."
        ) from error


def _grids(path: Path, data: bytes) -> Iterator[Grid]:
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    cells_left = MAX_CELLS
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            continue
        sheet.reset_dimensions()  # the size that a sheet declares is often wrong
        lines = []
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells_left -= len(values) + 1
            if cells_left < 0 or number > MAX_SHEET_ROWS:
                raise TableRefused(path, f"it spans over {MAX_CELLS:,} cells. Save it as CSV.")
            if values:
                lines.append((number, [_as_text(value) for value in values]))
        yield Grid(partial(iter, lines), place=f"sheet {sheet.title}, row")


def _as_text(value: Any) -> str:
    match value:
        case None:
            return ""
        case float() if value.is_integer():
            return str(int(value))
        case float() if len(str(value).partition(".")[2]) == 3:
            return f"{value}0"  # so that 1.234 can never be taken for a thousand
        case timedelta():
            return _as_text(value.total_seconds())
        case datetime():
            return value.isoformat(" ")
    return str(value)[:MAX_CELL_LENGTH]
