"""Writing Excel workbooks, in which accents survive, numbers are numbers and text is never a formula."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Any

from earmark.files import StrPath, output_file
from earmark.formats.excel import MAX_CELL_LENGTH, MAX_SHEET_ROWS
from earmark.formats.text import cell

Rows = Iterable[Iterable[object]]

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_IN_TITLE = re.compile(r"[^\w .-]")
_TITLE_LENGTH = 26  # Excel allows 31 characters, and a sheet that continues another adds a number
_WIDE_COLUMNS = {"file": 36, "path": 36, "label": 22, "time": 26, "first": 26, "last": 26}


def write_workbook(path: StrPath, sheets: Mapping[str, tuple[Sequence[str], Rows]]) -> int:
    """Write a sheet for each `title: (header, rows)`, whole or not at all, and give the number of rows.

    Rows past Excel's limit go on in a further sheet, under the same header.
    """
    import openpyxl

    with output_file(path) as draft:
        book = openpyxl.Workbook(write_only=True)
        try:
            return sum(_add_table(book, title, header, rows) for title, (header, rows) in sheets.items())
        finally:
            book.save(draft)  # also after a failure, since saving is what removes the sheets' temporary files


def _add_table(book: Any, title: str, header: Sequence[str], rows: Rows) -> int:
    sheet = _add_sheet(book, title, header)
    count = 0
    for row in rows:
        if count and count % (MAX_SHEET_ROWS - 1) == 0:
            sheet = _add_sheet(book, title, header)
        sheet.append([_value(sheet, value) for value in row])
        count += 1
    return count


def _add_sheet(book: Any, title: str, header: Sequence[str]) -> Any:
    from openpyxl.utils import get_column_letter

    sheet = book.create_sheet(_NOT_IN_TITLE.sub("_", title)[:_TITLE_LENGTH])
    sheet.freeze_panes = "A2"
    for number, name in enumerate(header, 1):
        width = _WIDE_COLUMNS.get(name, max(12, len(name) + 2))
        sheet.column_dimensions[get_column_letter(number)].width = width
    sheet.append([_value(sheet, name) for name in header])
    return sheet


def _value(sheet: Any, value: object) -> object:
    match value:
        case None:
            return None
        case bool():
            return cell(value)
        case int():
            return value
        case float():
            return round(value, 6) if math.isfinite(value) else cell(value) or None
        case datetime() if value.tzinfo:  # Excel's times have no zone
            return cell(value)
        case date():
            return value
        case _ if hasattr(value, "item"):  # a NumPy scalar
            return _value(sheet, value.item())
    return _text(sheet, str(value))


def _text(sheet: Any, text: str) -> object:
    text = _NOT_IN_XML.sub("\ufffd", text[:MAX_CELL_LENGTH])
    if not text.startswith(("=", "+", "-", "@", "#")):
        return text or None
    from openpyxl.cell import WriteOnlyCell

    kept = WriteOnlyCell(sheet, text)
    kept.data_type = "s"
    kept.quotePrefix = True  # so that it is still text after someone edits the cell
    return kept
