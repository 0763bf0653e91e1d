"""One class's events for each recorded hour: raw, and corrected by its audit where it has one."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isnan
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from earmark.errors import UsageError
from earmark.learning.audit.bins import Reals
from earmark.learning.audit.counts import CountModel
from earmark.learning.audit.tally import Tally
from earmark.learning.pool import Flags, Rows
from earmark.project.audit.assessment import Assessment
from earmark.project.audit.effort import Division, Effort, Grouped, date_of


@dataclass(frozen=True)
class Rate:
    """A class's events in one part of a survey. `site`, `hour` and `date` are None where it spans them all.

    `events` is the raw count: what the model found, with people's answers. `estimated` is the number of true
    events, with its 95% interval. It is None where there is no audit to go by.
    """

    label: str
    site: str | None
    hour: int | None
    date: datetime.date | None
    hours_recorded: float
    events: int
    confirmed: int
    events_per_hour: float
    estimated: float | None
    estimated_low: float | None
    estimated_high: float | None
    estimated_per_hour: float | None
    estimated_per_hour_low: float | None
    estimated_per_hour_high: float | None


class RateColumns(NamedTuple):
    """The numbers of `Rate` for many rows. An estimate is NaN where there is no audit to go by."""

    hours: Reals
    events: Rows
    confirmed: Rows
    estimated: Reals
    low: Reals
    high: Reals


@dataclass(frozen=True, eq=False)
class ClassRates:
    """Counts one class's events in any grouping of an effort's pieces."""

    label: str
    effort: Effort
    piece_of_event: Rows  # -1 for an event in time that is not effort
    confirmed: Flags
    model: CountModel | None
    audited: Flags  # the pieces that the model speaks for

    @classmethod
    def of(
        cls, label: str, effort: Effort, records: NDArray[Any], assessment: Assessment | None = None
    ) -> "ClassRates":
        """`records` are the class's events. An event counts in the hour in which it starts."""
        starts, ends = (effort.axis.at(records["recording"], records[end]) for end in ("start_s", "end_s"))
        piece = effort.piece_of(starts, ends)
        if assessment is None:
            return cls(label, effort, piece, records["confirmed"], None, np.zeros(len(effort.hours), bool))
        audited = ~np.isin(effort.recording, assessment.outside)
        return cls(label, effort, piece, records["confirmed"], assessment.count_model(effort, piece), audited)

    def after(self, later: Tally) -> "ClassRates":
        """The rates to expect once the audit has reached a later tally."""
        return replace(self, model=self.model and self.model.after(later))

    def columns(self, row_of_piece: Rows, rows: int) -> RateColumns:
        """The counts in each row of a table, given the row of each piece, or -1 for none."""
        counted = row_of_piece >= 0
        hours = np.bincount(row_of_piece[counted], self.effort.hours[counted], rows).astype(float)
        row_of_event = self.rows_of_events(row_of_piece)
        events = np.bincount(row_of_event[row_of_event >= 0], minlength=rows)
        confirmed = np.bincount(row_of_event[(row_of_event >= 0) & self.confirmed], minlength=rows)
        estimates = np.full((3, rows), np.nan)
        if self.model is not None:
            estimates[:] = self.model.counts(row_of_piece, rows)
            estimates[:, row_of_piece[counted & ~self.audited]] = np.nan
            estimates[:, hours == 0] = np.nan
        return RateColumns(hours, events, confirmed, *estimates)

    def rows_of_events(self, row_of_piece: Rows) -> Rows:
        """The row of a table that each event counts in, or -1 for none."""
        return np.where(self.piece_of_event >= 0, row_of_piece[self.piece_of_event], -1)

    def table(self, by: Sequence[Division], pieces: Flags) -> list[Rate]:
        """A row for each part of these pieces that was recorded. With nothing to go `by`, their total."""
        grouped = self.effort.grouped(by, pieces)
        columns = self.columns(grouped.row_of_piece, grouped.rows)
        numbers = zip(*(column.tolist() for column in columns), strict=True)
        return [self._rate(grouped, row, *each) for row, each in enumerate(numbers)]

    def _rate(
        self, grouped: Grouped, row: int, hours: float, events: int, confirmed: int, *estimates: float
    ) -> Rate:
        keys = {division: int(values[row]) for division, values in grouped.keys.items()}
        counts = [None if isnan(each) else round(each, 3) for each in estimates]
        return Rate(
            self.label,
            self.effort.sites[keys["site"]] if "site" in keys else None,
            keys.get("hour"),
            date_of(keys["date"]) if "date" in keys else None,
            *(hours, events, confirmed, events / hours),
            *counts,
            *(None if each is None else each / hours for each in counts),
        )


def divisions(by: str | Sequence[str] | None) -> list[Division]:
    """Read what a user asked to divide rates by.

    >>> divisions("Site, hour"), divisions(None)
    (['site', 'hour'], [])
    """
    known: dict[str, Division] = {each: each for each in get_args(Division)}
    names = ",".join([by] if isinstance(by, str) else by or ()).lower().replace(",", " ").split()
    for name in names:
        if name not in known:
            raise UsageError(f"Rates are divided by site, hour or date, not by {name!r}.")
    return [known[name] for name in dict.fromkeys(names)]
