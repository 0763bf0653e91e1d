"""Rates laid out as grids of sites by periods, of a size that stays readable."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np

from earmark.learning.pool import Rows
from earmark.project.audit.activity import Rates, date_of
from earmark.project.report.contents import Contents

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


class Cell(NamedTuple):
    events: int
    hours: float

    @property
    def rate(self) -> float:
        return self.events / self.hours if self.hours else 0.0


@dataclass(frozen=True)
class Grid:
    titles: list[str]  # of the columns; empty where nothing was recorded
    ticks: dict[int, str]
    rows: list[tuple[str, list[Cell]]]
    total: list[Cell]  # of all sites, shown or not
    step: float  # of rate, from one shade to the next

    def shade(self, cell: Cell) -> str:
        return f"s{min(_SHADES, ceil(cell.rate / self.step - 1e-9))}" if cell.hours else "none"


class Charts(NamedTuple):
    sites: Grid
    hours: Grid | None
    dates: Grid | None


def of_class(contents: Contents, label: int) -> Charts:
    sites, hours, dates = contents.activity
    busiest = np.sort(np.argsort(-sites.events[:, label] / sites.hours, kind="stable")[:MAX_SITES])

    def grid(rates: Rates, column: Rows, titles: list[str], ticks: dict[int, str]) -> Grid:
        shape = (len(contents.sites), len(titles))
        events, effort = (
            np.bincount(rates.site * len(titles) + column, weights, shape[0] * shape[1]).reshape(shape)
            for weights in (rates.events[:, label], rates.hours)
        )
        lines = [(events[site], effort[site]) for site in busiest] + [
            (events.sum(axis=0), effort.sum(axis=0))
        ]
        *rows, total = (list(map(Cell, map(int, counts), recorded.tolist())) for counts, recorded in lines)
        # One event in a moment of recording has a huge rate, which must not set the scale.
        telling = effort >= np.median(effort[effort > 0]) / 4
        step = _round_up((events[telling] / effort[telling]).max() / _SHADES or 1)
        names = [contents.sites[site].name for site in busiest]
        return Grid(titles, ticks, list(zip(names, rows, strict=True)), total, step)

    by_site = grid(sites, sites.period, ["in all"], {})
    if not len(dates.period):
        return Charts(by_site, None, None)
    clock = [f"{hour:02}:00" for hour in range(24)]
    by_hour = grid(hours, hours.period, clock, {hour: clock[hour] for hour in range(0, 24, 3)})
    return Charts(by_site, by_hour, grid(dates, *_calendar(dates.period)))


def amount(value: float) -> str:
    """A rate or a number of hours, to about three figures."""
    return f"{value:,.0f}" if value >= 100 else np.format_float_positional(float(f"{value:.3g}"), trim="-")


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
