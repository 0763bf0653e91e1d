"""The time that was searched, by site and by hour of the clock.

Times are read off each recording's own clock, whatever its zone: an animal keeps local hours. Time in which
nothing could be heard is not effort, and nor is sound between windows.
"""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple

import numpy as np

from earmark.audio import Windowing
from earmark.learning.audit.bins import NO_CLOCK, Reals
from earmark.learning.pool import Flags, Rows
from earmark.project.core.selection import Selection
from earmark.store import Recording

Division = Literal["site", "hour", "date"]

HOUR_S = 3_600
_OVERRUN_S = 1.0  # a recording that runs this little into an hour has not recorded that hour
_ROUNDING_S = 1e-6
_EPOCH = datetime(1970, 1, 1)


class Axis:
    """Recordings laid end to end on one axis of seconds, so that one search serves all of them."""

    def __init__(self, recordings: Sequence[Recording]) -> None:
        self.durations_s = np.array([each.duration_s for each in recordings])
        spaced_s = np.ceil(self.durations_s) + 1
        self.starts = np.cumsum(spaced_s) - spaced_s

    def at(self, recording: Rows, time_s: Reals) -> Reals:
        """The places of times in recordings, which are given by their positions."""
        places: Reals = self.starts[recording] + time_s
        return places


class Grouped(NamedTuple):
    """The rows of a table, in order. What has no row was not recorded."""

    row_of_piece: Rows  # -1 for a piece that is in no row
    keys: dict[Division, Rows]  # each row's site number, hour of the day or day since 1970

    @property
    def rows(self) -> int:
        """The number of rows."""
        return int(self.row_of_piece.max(initial=-1)) + 1


class Effort:
    """Recordings cut into pieces, each within one hour of the clock and wholly in or out of each selection.

    `recording`, `site`, `hour` (since 1970, or `NO_CLOCK`) and `hours` have an entry for each piece.
    """

    def __init__(self, recordings: Sequence[Recording], windowing: Windowing, *selections: Selection) -> None:
        self.recordings, self.axis = recordings, Axis(recordings)
        self.sites = in_natural_order(each.site or "" for each in recordings)
        self._clock_s = np.array([clock_seconds(each) for each in recordings])
        self._expansion = np.array([each.expansion for each in recordings])
        self._heard = np.array(
            [
                (start + start_s, start + end_s)
                for start, recording in zip(self.axis.starts.tolist(), recordings, strict=True)
                for start_s, end_s in recording.heard_spans()
            ]
            or [(0.0, 0.0)]
        )

        self._starts = self._cuts(selections)
        self.recording: Rows = np.searchsorted(self.axis.starts, self._starts, side="right") - 1
        recording_ends = (self.axis.starts + self.axis.durations_s)[self.recording]
        self._ends = np.minimum(np.append(self._starts[1:], np.inf), recording_ends)

        numbers = {name: number for number, name in enumerate(self.sites)}
        self.site: Rows = np.array([numbers[each.site or ""] for each in recordings])[self.recording]
        elapsed_s = (self._starts - self.axis.starts[self.recording]) / self._expansion[self.recording]
        hour = (self._clock_s[self.recording] + elapsed_s + 10 * _ROUNDING_S) // HOUR_S
        self.hour: Rows = np.nan_to_num(hour, nan=NO_CLOCK).astype(np.int64)
        searched = np.array([_searched_share(each, windowing) for each in recordings]) / self._expansion
        self.hours: Reals = self._heard_s(self._starts, self._ends) * searched[self.recording] / HOUR_S

    def piece_of(self, starts: Reals, ends: Reals) -> Rows:
        """The piece in which each stretch of the axis starts, or -1 if none of the stretch is effort."""
        piece = np.searchsorted(self._starts, starts + _ROUNDING_S, side="right") - 1
        return np.where((self._heard_s(starts, ends) > 0) & (self.hours[piece] > 0), piece, -1)

    def selected(self, selection: Selection) -> Flags:
        """Which pieces lie in a selection that the effort was cut for."""
        start_s, end_s = selection.spans(self.recordings)[self.recording].T
        middle_s = (self._starts + self._ends) / 2 - self.axis.starts[self.recording]
        inside: Flags = (start_s <= middle_s) & (middle_s < end_s)
        return inside

    def grouped(self, by: Sequence[Division], pieces: Flags) -> Grouped:
        """Some pieces as the rows of a table. Those with no clock time count only by site."""
        kept = pieces & (self.hours > 0)
        if set(by) - {"site"}:
            kept &= self.hour != NO_CLOCK
        columns = {"site": self.site, "hour": self.hour % 24, "date": self.hour // 24}
        values = np.column_stack([np.zeros_like(self.site), *(columns[each] for each in by)])
        keys, row = np.unique(values[kept], axis=0, return_inverse=True)
        row_of_piece = np.full(len(kept), -1)
        row_of_piece[kept] = row
        return Grouped(row_of_piece, dict(zip(by, keys.T[1:], strict=True)))

    def _cuts(self, selections: Sequence[Selection]) -> Reals:
        """Where pieces start: with each recording, each new hour and each end of a selection."""
        dated = np.flatnonzero(~np.isnan(self._clock_s))
        first_s = self._clock_s[dated]
        last_s = first_s + self.axis.durations_s[dated] / self._expansion[dated]
        new_hours = (np.ceil((last_s - _OVERRUN_S) / HOUR_S) - 1 - first_s // HOUR_S).clip(0).astype(int)
        whose, step = expand(np.ones_like(new_hours), new_hours + 1)
        elapsed_s = step * HOUR_S - first_s[whose] % HOUR_S
        cuts = [self.axis.starts, self.axis.at(dated[whose], elapsed_s * self._expansion[dated[whose]])]

        moments = (moment for each in selections for moment in (each.start, each.stop) if moment)
        for moment_s in {(moment - _EPOCH).total_seconds() for moment in moments}:
            if moment_s % HOUR_S:
                crossing = dated[(first_s < moment_s) & (moment_s < last_s)]
                elapsed_s = moment_s - self._clock_s[crossing]
                cuts.append(self.axis.at(crossing, elapsed_s * self._expansion[crossing]))
        return np.unique(np.concatenate(cuts))

    def _heard_s(self, starts: Reals, ends: Reals) -> Reals:
        """How much of each stretch of the axis has no fault."""
        steps_s = np.column_stack([np.zeros(len(self._heard)), np.diff(self._heard)])
        heard_before_s = np.cumsum(steps_s)
        at_start, at_end = (np.interp(at, self._heard.ravel(), heard_before_s) for at in (starts, ends))
        return np.where(at_end - at_start > 100 * _ROUNDING_S, at_end - at_start, 0)


def clock_seconds(recording: Recording) -> float:
    """The seconds from 1970 to a recording's start by its own clock, or NaN if it has none."""
    clock = recording.clock_at(0)
    return np.nan if clock is None else (clock.replace(tzinfo=None) - _EPOCH).total_seconds()


def date_of(day: int) -> date:
    """The date so many days after 1 January 1970."""
    return _EPOCH.date() + timedelta(days=day)


def in_natural_order(names: Iterable[str]) -> list[str]:
    """Each name once.

    >>> in_natural_order(["site 10", "Site 2"])
    ['Site 2', 'site 10']
    """

    def key(name: str) -> tuple[list[str], str]:
        return [
            part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())
        ], name

    return sorted(set(names), key=key)


def expand(first: Rows, stop: Rows) -> tuple[Rows, Rows]:
    """Every number in these ranges, after the position of the range that it is from.

    >>> [each.tolist() for each in expand(np.array([3, 7]), np.array([5, 8]))]
    [[0, 0, 1], [3, 4, 7]]
    """
    lengths = stop - first
    whose = np.repeat(np.arange(len(first)), lengths)
    return whose, np.arange(len(whose)) + (stop - np.cumsum(lengths))[whose]


def _searched_share(recording: Recording, windowing: Windowing) -> float:
    """A hop longer than the window leaves sound that was never searched."""
    windowing = windowing.for_file(recording.expansion)
    if windowing.window_s and windowing.hop_s and windowing.hop_s > windowing.window_s:
        windows: int = windowing.count(recording.duration_s)
        return min(1.0, windows * windowing.window_s / recording.duration_s)
    return 1.0
