"""The part of a survey that a result covers: some sites, and a range of dates.

Dates are read off each recorder's own clock, whatever its zone, as rates by hour and date are.
"""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any, Protocol, TypeVar

import numpy as np
from dateutil import parser
from dateutil.relativedelta import relativedelta
from numpy.typing import NDArray

from earmark.errors import EarmarkError, UsageError

When = str | date | datetime | None
"""A day, a moment, or text such as `2026`, `2026-05`, `2026-05-31` or `2026-05-31 04:30`."""

_YEAR_LAST = re.compile(r"(\d{1,2})[-./](\d{1,2})[-./]\d{2,4}(?!\d)")
_UNLIKE_DEFAULTS = datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1)  # what differs between them was not given
_SITES_NAMED = 12


class Located(Protocol):
    """What a selection needs to know of a recording."""

    @property
    def site(self) -> str | None:
        """Where it was made."""

    @property
    def duration_s(self) -> float:
        """Its length."""

    def clock_at(self, offset_s: float) -> datetime | None:
        """The clock time this far into it, if known."""


AnyLocated = TypeVar("AnyLocated", bound=Located)


@dataclass(frozen=True)
class Selection:
    """Some sites, or all, from `start` up to but not including `stop`. The default selects everything.

    >>> str(Selection.of(["marsh", "ridge"], "2026-05", "2026-06"))
    'marsh and ridge, from 2026-05-01 to 2026-06-30'
    """

    sites: tuple[str, ...] = ()
    start: datetime | None = None
    stop: datetime | None = None

    @classmethod
    def of(
        cls, sites: str | Iterable[str] | None = None, from_date: When = None, to_date: When = None
    ) -> "Selection":
        """Read what a user gave. Both ends are included: `to_date="2026-05"` runs to the end of 31 May."""
        names = tuple(dict.fromkeys([sites] if isinstance(sites, str) else sites or ()))
        start = _period(from_date)[0] if from_date else None
        stop = _period(to_date)[1] if to_date else None
        if start and stop and start >= stop:
            raise UsageError(f"The dates run backwards, from {from_date} to {to_date}. Swap them.")
        return cls(names, start, stop)

    def __bool__(self) -> bool:
        """Whether it leaves anything out."""
        return bool(self.sites or self.start or self.stop)

    def __str__(self) -> str:
        *others, last = self.sites or ("all sites",)
        where = f"{', '.join(others)} and {last}" if others else last
        ends = []
        if self.start:
            ends.append(f"from {_spelled(self.start, timedelta())}")
        if self.stop:
            ends.append(f"to {_spelled(self.stop, timedelta(days=1))}")
        return f"{where}, {' '.join(ends)}" if ends else where

    def recordings(self, recordings: Sequence[AnyLocated]) -> list[AnyLocated]:
        """Those with any time in the selection. An unknown site, or a choice of nothing, is an error."""
        spans = self.spans(recordings)
        return [each for each, (start_s, end_s) in zip(recordings, spans, strict=True) if start_s < end_s]

    def spans(self, recordings: Sequence[Located]) -> NDArray[np.float64]:
        """The seconds at which the selection starts and ends in each recording; (0, 0) if it is outside.

        An unknown site, or a choice of nothing, is an error.
        """
        sites = self._known_sites({each.site or "" for each in recordings})
        spans = np.zeros((len(recordings), 2))
        for at, recording in enumerate(recordings):
            if (recording.site or "") in sites:
                spans[at] = self._span(recording)
        if self and not spans.any():
            raise EarmarkError(f"No recording is of {self}. {_dates_held(recordings, sites)}")
        return spans

    def events(self, records: NDArray[Any], recordings: Sequence[Located]) -> NDArray[Any]:
        """The event records that start in the selection. Their `recording` is an index of `recordings`."""
        if not self:
            return records
        start_s, end_s = self.spans(recordings)[records["recording"]].T
        return np.compress((start_s <= records["start_s"]) & (records["start_s"] < end_s), records)

    def notes(self, recordings: Sequence[Located]) -> list[str]:
        """A sentence on the recordings that were left out only because they have no clock time, if any."""
        if not (self.start or self.stop):
            return []
        sites = self._known_sites({each.site or "" for each in recordings})
        undated = sum((each.site or "") in sites and each.clock_at(0) is None for each in recordings)
        if not undated:
            return []
        return [f"Recordings with no clock time cannot be chosen by date, and are left out: {undated:,}."]

    def _span(self, recording: Located) -> tuple[float, float]:
        if not (self.start or self.stop):
            return 0.0, recording.duration_s
        first, last = recording.clock_at(0), recording.clock_at(recording.duration_s)
        if first is None or last is None or first == last:
            return 0.0, 0.0
        length, first = last - first, first.replace(tzinfo=None)
        from_share = max(0.0, (self.start - first) / length) if self.start else 0.0
        to_share = min(1.0, (self.stop - first) / length) if self.stop else 1.0
        if from_share >= to_share:
            return 0.0, 0.0
        return from_share * recording.duration_s, to_share * recording.duration_s

    def _known_sites(self, known: set[str]) -> set[str]:
        """The selected sites as the recordings spell them. Letter case matters only where it must."""
        chosen = set()
        for name in self.sites:
            matches = {name} & known or {site for site in known if _folded(site) == _folded(name)}
            if not matches:
                raise UsageError(f"There is no site called {name!r}. {_sites_held(name, known)}")
            chosen |= matches
        return chosen or known


def _period(when: str | date | datetime) -> tuple[datetime, datetime]:
    """The start and the end of a year, a month or a day. A moment is both."""
    if isinstance(when, datetime):
        return when.replace(tzinfo=None), when.replace(tzinfo=None)
    try:
        if isinstance(when, date):
            start, length = datetime.combine(when, time()), relativedelta(days=1)
        else:
            start, length = _read(unicodedata.normalize("NFKC", str(when)[:100]).strip())
        return start, start + length
    except UsageError:
        raise
    except (ValueError, OverflowError):
        raise UsageError(f"{when!r} is not a date. Write it like 2026-05-31, or 2026-05-31 04:30.") from None


def _read(text: str) -> tuple[datetime, relativedelta]:
    """The start of the period that the text names, and its length."""
    if year_last := _YEAR_LAST.match(text):
        first, second = int(year_last[1]), int(year_last[2])
        if first != second and max(first, second) <= 12:
            raise UsageError(f"{text!r} may have the day or the month first. Write it like 2026-05-31.")
    elif iso := re.match(r"(\d{4})[-./](\d{1,2})[-./]", text):
        date(int(iso[1]), int(iso[2]), 1)  # refuses a thirteenth month, which dateutil would take for a day
    text = re.sub(r"^(\d{8})[_ -](\d{6})", r"\1T\2", text)
    one, other = (parser.parse(text, default=default, ignoretz=True) for default in _UNLIKE_DEFAULTS)
    if one.year != other.year or not re.search(r"\d{4}", text):
        raise ValueError(text)
    if one.month != other.month:
        return one, relativedelta(years=1)
    if one.day != other.day:
        return one, relativedelta(months=1)
    return one, relativedelta(days=int(one.hour != other.hour))


def _spelled(moment: datetime, before: timedelta) -> str:
    """A midnight is given as a day: the one that starts there, or the one `before`."""
    return f"{(moment - before).date()}" if moment.time() == time() else moment.isoformat(" ", "minutes")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _sites_held(wanted: str, known: set[str]) -> str:
    names = sorted(known - {""})
    if not names:
        return "No recording has a site."
    if len(names) > _SITES_NAMED:
        return f"The nearest names are {', '.join(difflib.get_close_matches(wanted, names, 5, 0))}."
    return f"The sites are {', '.join(names)}."


def _dates_held(recordings: Sequence[Located], sites: set[str]) -> str:
    clocks = (each.clock_at(0) for each in recordings if (each.site or "") in sites)
    days = [clock.date() for clock in clocks if clock]
    return f"The recordings run from {min(days)} to {max(days)}." if days else "None has a clock time."
