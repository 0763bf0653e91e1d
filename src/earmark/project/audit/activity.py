"""Events for each recorded hour, by site and time.

Times are read off each recording's own clock, whatever its zone: an animal keeps local hours. Effort
is split where a recording crosses an hour, and an event counts in the hour in which it starts.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.learning.pool import Rows

_HOUR_S = 3_600
_OVERRUN_S = 1.0  # a recording that runs this little into an hour has not recorded that hour
_EPOCH = datetime(1970, 1, 1)


class Effort(NamedTuple):
    """One recording."""

    site: int
    clock: datetime | None
    duration_s: float
    covered: float = 1.0  # the share of it that lies in windows


@dataclass(frozen=True)
class Rates:
    """A row for each site and period that was recorded, in order. What has no row has no recording."""

    site: Rows
    period: Rows
    hours: NDArray[np.float64]
    events: Rows  # rows by classes


class Activity(NamedTuple):
    sites: Rates
    hours: Rates  # periods are hours of the day
    dates: Rates  # periods are days since 1970


def activity(efforts: Sequence[Effort], events: NDArray[Any], n_classes: int) -> Activity:
    """Count `EVENT` records, whose recordings are indices of `efforts`."""
    site = np.array([effort.site for effort in efforts], np.int64)
    duration_s = np.array([effort.duration_s for effort in efforts])
    covered = np.array([effort.covered for effort in efforts])
    start_s = np.array([_wall_seconds(effort.clock) for effort in efforts])

    # A piece is the part of a recording within one hour of the clock.
    dated = ~np.isnan(start_s)
    first = np.where(dated, start_s // _HOUR_S, 0).astype(np.int64)
    last = np.ceil((start_s + duration_s - _OVERRUN_S) / _HOUR_S) - 1
    pieces = np.where(dated, np.maximum(last - first, 0) + 1, 0).astype(np.int64)
    first_piece = np.cumsum(pieces) - pieces
    whose = np.repeat(np.arange(len(efforts)), pieces)
    hour = first[whose] + np.arange(len(whose)) - first_piece[whose]
    from_s = hour * _HOUR_S - start_s[whose]
    to_s = np.where(hour >= last[whose], duration_s[whose], from_s + _HOUR_S)
    recorded = (to_s - from_s.clip(0)) * covered[whose] / _HOUR_S

    timed = events[dated[events["recording"]]]
    home = timed["recording"]
    offset = ((start_s[home] + timed["start_s"]) // _HOUR_S).astype(np.int64) - first[home]
    piece = first_piece[home] + np.minimum(offset, pieces[home] - 1)

    def count(site: Rows, period: Rows, hours: NDArray[np.float64], holder: Rows, label: Rows) -> Rates:
        keys, group = np.unique(np.column_stack([site, period]), axis=0, return_inverse=True)
        counts = np.bincount(group[holder] * n_classes + label, minlength=len(keys) * n_classes)
        return Rates(
            keys[:, 0], keys[:, 1], np.bincount(group, hours).astype(float), counts.reshape(-1, n_classes)
        )

    return Activity(
        count(site, site * 0, duration_s * covered / _HOUR_S, events["recording"], events["label"]),
        count(site[whose], hour % 24, recorded, piece, timed["label"]),
        count(site[whose], hour // 24, recorded, piece, timed["label"]),
    )


def date_of(period: int) -> date:
    return _EPOCH.date() + timedelta(days=period)


def _wall_seconds(clock: datetime | None) -> float:
    return np.nan if clock is None else (clock.replace(tzinfo=None) - _EPOCH).total_seconds()
