"""A column of clock times as people spell them. Which of day and month comes first is never guessed."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from dateutil import parser

from earmark.formats.text import quoted

_ADVICE = "Write it like 2026-05-31 04:30:00, or 2026-05-31 04:30:00+02:00."
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d{1,2})[-./](\d{1,2})[-./](\d{4}|\d{2})(?!\d)")
_SERIAL = re.compile(r"\d{5}([.,]\d+)?")  # a spreadsheet's count of days
_EXCEL_EPOCH = datetime(1899, 12, 30)
_UNLIKE_DEFAULTS = datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1)  # what differs between them was not given


class DateError(Exception):
    def __init__(self, index: int, text: str, reason: str) -> None:
        super().__init__(f"{quoted(text)} {reason}. {_ADVICE}")
        self.index = index


def read_dates(cells: Sequence[str]) -> list[datetime | None]:
    """A time for each cell that is not empty. One with no zone stays without one."""
    cells = [unicodedata.normalize("NFKC", cell[:100]) for cell in cells]
    day_first = _day_comes_first(cells)
    times: list[datetime | None] = []
    for index, cell in enumerate(cells):
        try:
            times.append(_read(cell, day_first) if cell else None)
        except (ValueError, ArithmeticError) as error:
            raise DateError(
                index, cell, "is not a date with a time of day and a known zone, if any"
            ) from error
    return times


def _day_comes_first(cells: Sequence[str]) -> bool:
    dates = [(i, int(d[1]), int(d[2])) for i, cell in enumerate(cells) if (d := _DAY_AND_MONTH.search(cell))]
    day_first = any(first > 12 for _, first, _ in dates)
    month_first = any(second > 12 for _, _, second in dates)
    for index, first, second in dates:
        if day_first and second > 12:
            raise DateError(index, cells[index], "has the month first, but another row has the day first")
        if not (day_first or month_first) and first != second:
            raise DateError(index, cells[index], "may have the day or the month first")
    return day_first


def _read(text: str, day_first: bool) -> datetime:
    if _SERIAL.fullmatch(text):
        return _EXCEL_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    text = re.sub(r"^(\d{8})[_ -](\d{6})", r"\1T\2", text)
    text = re.sub(r"\(?(?:UTC|GMT) ?([-+][\d:]+)\)?", r"\1", text)  # dateutil takes UTC+2 for two hours west
    day_first = day_first and bool(_DAY_AND_MONTH.search(text))
    one, other = (parser.parse(text, default=d, dayfirst=day_first, tzinfos=_zone) for d in _UNLIKE_DEFAULTS)
    if one != other or one.year < 1900:
        raise ValueError(text)
    return one


def _zone(name: str | None, offset_s: int | None) -> tzinfo | None:
    """A zone's abbreviation, such as CST, means different things in different places."""
    if offset_s is None and name:
        raise ValueError(name)
    return None if offset_s is None else timezone(timedelta(seconds=offset_s)) if offset_s else UTC
