"""Rates laid out as grids of sites by periods, of a size that stays readable."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np

from earmark.learning.audit.bins import NO_CLOCK
from earmark.learning.pool import Flags, Rows
from earmark.project.audit.effort import date_of
from earmark.project.audit.history import NO_SITE
from earmark.project.audit.wording import amount, between
from earmark.project.report.contents import ClassReport, ReportContents

MAX_SITES, MAX_COLUMNS = 30, 64
_SHADES = 5
_LONG_GAP = 7  # periods; a longer one is drawn as a single column

# Each gives a day's period as a number, and that period's first day.
_PERIODS: dict[str, Callable[[date], tuple[int, date]]] = {
    "%d %b %Y": lambda day: (day.toordinal(), day),
    "week of %d %b %Y": lambda day: ((day.toordinal() - 1) // 7, day - timedelta(day.weekday())),
    "%b %Y": lambda day: (day.year * 12 + day.month, day.replace(day=1)),
    "%Y": lambda day: (day.year, day.replace(month=1, day=1)),
}


class RateCell(NamedTuple):
    """A raw count in so many hours, and the count to draw: the estimate, or else the raw one again."""

    hours: float
    events: int
    shown: float
    low: float | None
    high: float | None

    @property
    def rate(self) -> float:
        """The events an hour to draw."""
        return self.per_hour(self.shown)

    @property
    def interval(self) -> str:
        """That of the rate, or nothing if it is raw."""
        if self.low is None or self.high is None:
            return ""
        return between(self.per_hour(self.low), self.per_hour(self.high))

    def per_hour(self, count: float | None) -> float:
        """Any of its counts as a rate."""
        return count / self.hours if count and self.hours else 0.0

    def __str__(self) -> str:
        if not self.hours:
            return "no recording"
        raw = f"{self.events:,} in {amount(self.hours)} h"
        return f"{amount(self.rate)} an hour ({self.interval}); raw count {raw}" if self.interval else raw


@dataclass(frozen=True)
class RateGrid:
    """Sites by periods."""

    titles: list[str]  # of the columns; empty where nothing was recorded
    ticks: dict[int, str]
    rows: list[tuple[str, list[RateCell]]]
    total: list[RateCell]  # of all sites, shown or not

    @property
    def top(self) -> float:
        """The highest rate that a bar or its interval reaches in the row of totals."""
        return _top(self.total)

    @property
    def top_of_rows(self) -> float:
        """The same for the sites' rows."""
        return _top([cell for _, cells in self.rows for cell in cells])

    @cached_property
    def step(self) -> float:
        """The rate from one shade to the next."""
        cells = _telling([cell for _, cells in self.rows for cell in cells])
        return _round_up(max((cell.rate for cell in cells), default=0) / _SHADES or 1)

    def shade(self, cell: RateCell) -> str:
        """The style that colours a cell."""
        if not cell.hours:
            return "none"
        return f"s{min(_SHADES, ceil(cell.rate / self.step - 1e-9)) if cell.shown >= 0.5 else 0}"


class RateCharts(NamedTuple):
    """A class's grids. Those by time are None where no recording has a clock time."""

    sites: RateGrid
    hours: RateGrid | None
    dates: RateGrid | None


def of_class(contents: ReportContents, sound: ClassReport) -> RateCharts:
    """The rates of one class: corrected if an audit covers all of them, and otherwise raw."""
    effort = contents.effort
    recorded = contents.pieces & (effort.hours > 0)
    by_site = _cells(sound, np.where(recorded, effort.site, -1), len(effort.sites))
    heard_sites = (site for site, cell in enumerate(by_site) if cell.hours)
    busiest = sorted(sorted(heard_sites, key=lambda site: -by_site[site].rate)[:MAX_SITES])
    names = [effort.sites[site] or NO_SITE for site in busiest]
    sites = RateGrid([], {}, [(name, [by_site[site]]) for name, site in zip(names, busiest, strict=True)], [])
    row_of_site = np.full(len(effort.sites), -1)
    row_of_site[busiest] = range(len(busiest))

    def grid(pieces: Flags, columns: Rows, titles: list[str], ticks: dict[int, str]) -> RateGrid:
        width, row, column = len(titles), row_of_site[effort.site], np.full(len(pieces), -1)
        column[pieces] = columns
        cells = _cells(sound, np.where(pieces & (row >= 0), row * width + column, -1), len(names) * width)
        rows = [(name, cells[at * width : (at + 1) * width]) for at, name in enumerate(names)]
        return RateGrid(titles, ticks, rows, _cells(sound, column, width))

    dated = recorded & (effort.hour != NO_CLOCK)
    if not dated.any():
        return RateCharts(sites, None, None)
    clock = [f"{hour:02}:00" for hour in range(24)]
    hours = grid(dated, effort.hour[dated] % 24, clock, {hour: clock[hour] for hour in range(0, 24, 3)})
    return RateCharts(sites, hours, grid(dated, *_calendar(effort.hour[dated] // 24)))


def _cells(sound: ClassReport, cell_of_piece: Rows, count: int) -> list[RateCell]:
    columns = sound.rates.columns(cell_of_piece, count)
    hours, events, _, *estimates = (column.tolist() for column in columns)
    if not sound.corrected:
        estimates = [events, [None] * count, [None] * count]
    return list(map(RateCell, hours, events, *estimates))


def _telling(cells: list[RateCell]) -> list[RateCell]:
    """One event in a moment of recording has a huge rate, which must not set a scale."""
    hours = [cell.hours for cell in cells if cell.hours]
    least = np.median(hours) / 4 if hours else np.inf
    return [cell for cell in cells if cell.hours >= least]


def _top(cells: list[RateCell]) -> float:
    """Room for every rate, and for the intervals up to twice the highest."""
    telling = _telling(cells)
    highest = max((max(cell.rate, cell.per_hour(cell.events)) for cell in telling), default=0)
    reach = max((cell.per_hour(cell.high) for cell in telling), default=0)
    return max(highest, min(reach, 2 * highest))


def _calendar(days: Rows) -> tuple[Rows, list[str], dict[int, str]]:
    """Each day's column, and the columns' titles and ticks: days, or the shortest period that fits."""
    unique, inverse = np.unique(days, return_inverse=True)
    for pattern, period_of in _PERIODS.items():  # noqa: B007 (the last one tried is used)
        numbers, firsts = zip(*(period_of(date_of(day)) for day in unique.tolist()), strict=True)
        gaps = np.diff(numbers, prepend=numbers[0])
        column = np.cumsum(np.where(gaps > _LONG_GAP, 2, gaps))
        if column[-1] < MAX_COLUMNS:
            break
    titles = [""] * (column[-1] + 1)
    for at, first in zip(column.tolist(), firsts, strict=True):
        titles[at] = first.strftime(pattern).replace("of 0", "of ").lstrip("0")
    ticks: dict[int, str] = {}
    room = len(titles) / 6
    for at, title in enumerate(titles):
        if title and max(ticks, default=-room) + room <= at <= len(titles) - room * 0.7:
            ticks[at] = title
    return column[inverse], titles, ticks


def _round_up(value: float) -> float:
    unit = 10.0 ** floor(log10(value))
    return next(unit * factor for factor in (1, 1.5, 2, 3, 4, 5, 6, 8, 10) if unit * factor >= value * 0.999)
