"""The user's own table of where and when each recording was made, and of its recorder's calibration."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from earmark.files import StrPath
from earmark.formats.dates import DateError, read_dates
from earmark.formats.event import RowError
from earmark.formats.numbers import Numbers
from earmark.formats.options import TableOptions
from earmark.formats.sheet import FILE_COLUMNS, Row, Sheet, find_sheets
from earmark.formats.source import Source
from earmark.formats.text import quoted

_FOLDERS = ("folder", "directory", "dir", "subfolder")
_SITES = ("site", "site name", "site id", "location", "station", "plot", "point", "sensor", "recorder")
_TIMES = (
    *("clock", "clock time", "datetime", "date time", "timestamp", "start datetime", "recorded at"),
    *("recorded", "start time", "time", "start"),
)
_UTC_TIMES = tuple(f"{name} utc" for name in _TIMES)
_DATES = ("date", "start date", "day", "date utc")
_ZONES = ("zone", "time zone", "timezone", "tz", "utc offset")
_CALIBRATIONS = (
    *("calibration", "calibration db", "calibration db spl", "cal", "cal db"),
    *("full scale", "full scale db", "full scale spl", "full scale db spl"),
)
_CALIBRATION_DB = (0, 300)
_HAS_A_DATE = re.compile(
    r"\d[-/.] ?\w+[-/.] ?\d{2}.*[ T_]|\d{4}[-/]|\d{8}|[a-z]{3}.*\d{4}|^\d{5}[.,]", re.IGNORECASE
)


@dataclass(frozen=True)
class SiteRow:
    """One row. It is about a file, or else about all that is in a folder, or else about a site."""

    file: str
    folder: str
    site: str | None
    clock: datetime | None  # when the recording starts
    calibration_db: float | None  # the sound pressure level that gives 0 dB full scale
    where: str


def read_sites(
    path: StrPath, *, encoding: str | None = None, on_note: Callable[[str], None] = lambda _: None
) -> list[SiteRow]:
    """Read a table of files, folders or sites, with any of `site`, `time` and `calibration`.

    A value that cannot be read for certain refuses the table. `on_note` is told of columns passed over.
    """
    source = Source(Path(path), TableOptions(encoding=encoding))
    sheets = find_sheets(source, _is_header)
    if not sheets:
        raise source.refusal(
            "no header names a file or folder column with a site, time or calibration column, or a site "
            "column with a calibration column. Add one."
        )
    return [row for sheet in sheets for row in _read(sheet, on_note)]


def _is_header(keys: Collection[str]) -> bool:
    def has(*names: str) -> bool:
        return any(name in keys for name in names)

    if has(*FILE_COLUMNS, *_FOLDERS):
        return has(*_SITES, *_TIMES, *_UTC_TIMES, *_DATES, *_CALIBRATIONS)
    return has(*_SITES) and has(*_CALIBRATIONS)


def _read(sheet: Sheet, on_note: Callable[[str], None]) -> list[SiteRow]:
    file, folder, site = sheet.column(*FILE_COLUMNS), sheet.column(*_FOLDERS), sheet.column(*_SITES)
    calibration = sheet.column(*_CALIBRATIONS)
    # Only a file has a start time: a date beside a site is that of its deployment.
    time_names = (_DATES, _TIMES + _UTC_TIMES, _ZONES)
    date, time, zone = (None if file is None else sheet.column(*names) for names in time_names)
    used = {file, folder, site, calibration, date, time, zone}
    if unused := [
        quoted(name) for column, name in enumerate(sheet.header) if name.strip() and column not in used
    ]:
        on_note(f"{sheet.source.path}: these columns were passed over: {', '.join(unused[:30])}.")

    about = site if file is None and folder is None else None
    rows = [row for row in sheet.rows() if row[file] or row[folder] or row[about] or row[calibration]]
    is_utc = time is not None and sheet.keys[time] in _UTC_TIMES
    try:
        clocks = read_dates([_stamp(row[date], row[time], row[zone]) for row in rows])
    except DateError as error:
        raise sheet.source.refusal(f"on {rows[error.index].where}, {error}") from error
    if is_utc:
        clocks = [clock and clock.replace(tzinfo=clock.tzinfo or UTC) for clock in clocks]
    calibrations = _calibrations(sheet, rows, calibration)
    return [
        SiteRow(
            row[file],
            row[folder],
            row.label(site) if row[site] else None,
            clock,
            db,
            row.where,
        )
        for row, clock, db in zip(rows, clocks, calibrations, strict=True)
    ]


def _stamp(day: str, time: str, zone: str) -> str:
    """A date, a time and a zone from separate columns, any of them empty, as one text."""
    if time:
        day = "" if _HAS_A_DATE.search(time) else re.sub(r"[ T]00:00(:00)?$", "", day)
    if re.fullmatch(r"[-+]?\d\d?(:\d\d)?", zone):
        zone = f"UTC{zone if zone[0] in '+-' else '+' + zone}"
    return f"{day} {time} {zone}".strip() if day or time else ""


def _calibrations(sheet: Sheet, rows: list[Row], column: int | None) -> list[float | None]:
    texts = [re.sub(r"(?i) ?dB( ?SPL)?$", "", row[column]) for row in rows]
    numbers, (lowest, highest) = Numbers(lambda: texts), _CALIBRATION_DB
    values: list[float | None] = []
    for row, text in zip(rows, texts, strict=True):
        try:
            values.append(value := numbers.number(text) if text else None)
        except RowError as error:
            raise sheet.source.refusal(f"on {row.where}, the calibration {error}") from error
        if value is not None and not lowest <= value <= highest:
            raise sheet.source.refusal(
                f"on {row.where}, {value:g} is not a calibration. Give the sound pressure level in dB that "
                "reaches full scale, such as 120, and not a sensitivity."
            )
    return values
