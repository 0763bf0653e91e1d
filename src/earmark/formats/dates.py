"""A column of clock times as people spell them. The order of day, month and year is never guessed."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import NamedTuple

from dateutil import parser

from earmark.formats.text import quoted

_ADVICE = "Write it like 2026-05-31 04:30:00, or 2026-05-31 04:30:00+02:00."
_NOT_A_TIME = "is not a date with a time of day and a known zone, if any"
_THREE_NUMBERS = re.compile(r"(?<![\d:./+-])(\d{1,2})([-./]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d:])")
_SIX_DIGITS = re.compile(r"^(\d\d)()(\d\d)(\d\d)(?=[_ T-]\d)")
# A spreadsheet counts days from the end of 1899, and a time of day is a fraction of one.
_SERIAL_DAYS = re.compile(r"^([2-7]\d)(?:[, .'](?=\d{3}[.,]\d))?(\d{3})(?:[.,](\d+))?(?= |$)")
_SERIAL_TIME = re.compile(r"(?<= )(?:0(?:[.,](\d+))?|\d[.,]\d+e-\d+)(?= |$)", re.IGNORECASE)
_EXCEL_EPOCH = datetime(1899, 12, 30)
_UNLIKE_DEFAULTS = datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1)  # what differs between them was not given


class DateError(Exception):
    """The cell at `index` cannot be read for certain."""

    def __init__(self, index: int, text: str, reason: str) -> None:
        super().__init__(f"{quoted(text)} {reason}. {_ADVICE}")
        self.index = index


class _Numbers(NamedTuple):
    """A date that is three numbers, and does not start with a year of four digits."""

    index_in_column: int
    match: re.Match[str]

    def read(self, order: str) -> date | None:
        """The date if the numbers are in this order, such as "dmy", and that gives one."""
        fields = dict(zip(order, self.match.group(1, 3, 4), strict=True))
        if len(fields["y"]) == 1 or len(fields["d"]) == 4:
            return None
        year = int(fields["y"])
        if year < 100:
            year += 1900 if year >= 70 else 2000
        try:
            return date(year, int(fields["m"]), int(fields["d"]))
        except ValueError:
            return None


def read_dates(cells: Sequence[str]) -> list[datetime | None]:
    """A time for each cell that is not empty. One with no zone stays without one. Raises `DateError`.

    >>> print(*read_dates(["01/02/2026 04:00", "13/02/2026 04:00"]), sep=", ")
    2026-02-01 04:00:00, 2026-02-13 04:00:00
    """
    cells = [unicodedata.normalize("NFKC", cell[:100]) for cell in cells]
    has_times = any(not cell.isdigit() for cell in cells if cell)  # so a whole number of days is midnight
    spelled = [_from_serials(cell) if has_times else cell for cell in cells]
    matches = (_THREE_NUMBERS.search(text) or _SIX_DIGITS.search(text) for text in spelled)
    numbered = [_Numbers(index, match) for index, match in enumerate(matches) if match]
    order = _order(numbered, cells)
    for numbers in numbered:
        text, match = numbers.match.string, numbers.match
        spelled[numbers.index_in_column] = (
            f"{text[: match.start()]}{numbers.read(order)}{text[match.end() :]}"
        )
    times: list[datetime | None] = []
    for index, text in enumerate(spelled):
        try:
            times.append(_read(text) if text else None)
        except (ValueError, ArithmeticError) as error:
            raise DateError(index, cells[index], _NOT_A_TIME) from error
    return times


def _from_serials(text: str) -> str:
    """Spell out a spreadsheet's number for a date, a time of day or both."""

    def as_time(match: re.Match[str]) -> str:
        seconds = round(float(match[0].replace(",", ".")) * 86_400)
        return str((datetime.min + timedelta(seconds=min(seconds, 86_399))).time())

    def as_date(match: re.Match[str]) -> str:
        moment = _EXCEL_EPOCH + timedelta(
            seconds=round(float(f"{match[1]}{match[2]}.{match[3] or 0}") * 86_400)
        )
        has_own_time = re.search(r" \d", text[match.end() :]) and moment.time() == time()
        return str(moment.date() if has_own_time else moment)

    return _SERIAL_DAYS.sub(as_date, _SERIAL_TIME.sub(as_time, text))


def _order(numbered: Sequence[_Numbers], cells: Sequence[str]) -> str:
    """The one order of day, month and year that fits every row."""
    orders = ["dmy", "mdy", "ymd"]
    for numbers in numbered:
        index, fitting = numbers.index_in_column, [order for order in orders if numbers.read(order)]
        if not fitting:
            own = [order for order in ("dmy", "mdy", "ymd") if numbers.read(order)]
            if not own:
                raise DateError(index, cells[index], _NOT_A_TIME)
            raise DateError(
                index,
                cells[index],
                f"has the {_first(own)} first, but another row has the {_first(orders)} first",
            )
        orders = fitting
    # Nothing has been recorded in years to come, so a reading that says so is not the one meant.
    this_year = date.today().year
    past = [order for order in orders if all((n.read(order) or date.max).year <= this_year for n in numbered)]
    orders = past or orders
    if len(orders) > 1 and "ymd" in orders and not _may_have_year_first(numbered):
        orders.remove("ymd")
    for numbers in numbered:
        if len({numbers.read(order) for order in orders}) > 1:
            index, choices = numbers.index_in_column, " or the ".join(_first([order]) for order in orders)
            raise DateError(index, cells[index], f"may have the {choices} first")
    return orders[0]


def _first(orders: Sequence[str]) -> str:
    return {"d": "day", "m": "month", "y": "year"}[orders[0][0]]


def _may_have_year_first(numbered: Sequence[_Numbers]) -> bool:
    """With slashes or points the year is mostly last, unless the last number is the one that varies."""
    if any(numbers.match[2] in ("-", "") for numbers in numbered):
        return True
    firsts, lasts = ({numbers.match[group] for numbers in numbered} for group in (1, 4))
    return len(lasts) > len(firsts)


def _read(text: str) -> datetime:
    text = re.sub(r"^(\d{8}|\d{4}-\d\d-\d\d)[_ $-](\d{6})(?!\d)", r"\1T\2", text)
    text = re.sub(
        r"(?<=[ T_])(\d\d?)[.h-](\d\d)(?:[.m-](\d\d))?(?![\d./-])", _with_colons, text.replace("_", " ")
    )
    text = re.sub(r"\(?(?:UTC|GMT) ?([-+][\d:]+)\)?", r"\1", text)  # dateutil takes UTC+2 for two hours west
    one, other = (parser.parse(text, default=default, tzinfos=_zone) for default in _UNLIKE_DEFAULTS)
    if one != other or one.year < 1900:
        raise ValueError(text)
    return one


def _with_colons(match: re.Match[str]) -> str:
    return ":".join(filter(None, match.groups()))


def _zone(name: str | None, offset_s: int | None) -> tzinfo | None:
    """A zone's abbreviation, such as CST, means different things in different places."""
    if offset_s is None and name:
        raise ValueError(name)
    return None if offset_s is None else timezone(timedelta(seconds=offset_s)) if offset_s else UTC
