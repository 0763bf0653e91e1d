"""The user's own table of where and when each recording was made."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from earmark.files import StrPath
from earmark.formats.dates import DateError, read_dates
from earmark.formats.sheet import FILE_COLUMNS, Row, Sheet, find_sheets
from earmark.formats.source import Source

_SITES = ("site", "site name", "site id", "location", "station", "sensor", "recorder")
_TIMES = (
    *("clock", "clock time", "datetime", "date time", "timestamp", "start datetime", "recorded at"),
    *("recorded", "start time", "time", "start"),
)
_DATES = ("date", "start date", "day")


@dataclass(frozen=True)
class SiteRow:
    file: str
    site: str | None
    clock: datetime | None  # when the recording starts
    where: str


def read_sites(path: StrPath) -> list[SiteRow]:
    """Read `file` with `site`, `time` or both. A time that cannot be read for certain refuses the table."""
    source = Source(Path(path))
    sheets = find_sheets(source, _is_header)
    if not sheets:
        raise source.refusal("no header names a file column with a site or a time column. Add one.")
    return [row for sheet in sheets for row in _read(sheet)]


def _is_header(keys: Collection[str]) -> bool:
    return any(key in keys for key in FILE_COLUMNS) and any(key in keys for key in _SITES + _TIMES + _DATES)


def _read(sheet: Sheet) -> list[SiteRow]:
    file, site = sheet.column(*FILE_COLUMNS), sheet.column(*_SITES)
    date, time, zone = (
        sheet.column(*_DATES),
        sheet.column(*_TIMES),
        sheet.column("zone", "time zone", "timezone"),
    )

    def stamp(row: Row) -> str:
        day = row[date].removesuffix(" 00:00:00") if row[time] else row[date]
        dated = len(row[time].replace("-", "/").replace(".", "/").split("/")) > 2
        return f"{'' if dated else day} {row[time]} {row[zone]}".strip() if day or row[time] else ""

    rows = [row for row in sheet.rows() if row[file]]
    try:
        clocks = read_dates([stamp(row) for row in rows])
    except DateError as error:
        raise sheet.source.refusal(f"on {rows[error.index].where}, {error}") from error
    return [
        SiteRow(row[file], row.label(site), clock, row.where) for row, clock in zip(rows, clocks, strict=True)
    ]
