"""Is one part of a survey busier than another? The ratio of their rates, at the same hours of the day."""

from dataclasses import dataclass
from math import isinf

import numpy as np

from earmark.errors import EarmarkError, UsageError
from earmark.learning.audit.bins import NO_CLOCK
from earmark.learning.audit.ratio import dispersion, rate_ratio, standard_weights
from earmark.learning.pool import Flags
from earmark.project.audit.rates import ClassRates
from earmark.project.audit.wording import amount, between
from earmark.project.core.selection import Selection

_GROUPS = 25  # the hours of the day, and one for recordings with no clock time


@dataclass(frozen=True)
class Comparison:
    """The first part's rate over the second's, with its 95% interval.

    `ratio` is None where the second has no events, and `high` where the ratio has no upper bound. The rates
    are events an hour, with both parts weighted to the same mix of hours of the day.
    """

    label: str
    first: str
    second: str
    ratio: float | None
    low: float
    high: float | None
    first_rate: float
    second_rate: float
    corrected: bool  # by an audit; if not, it compares raw counts
    hours_of_day: list[int]  # at which both were recorded

    @property
    def verdict(self) -> str:
        """Whether the first is "busier" or "quieter", or there is "no clear difference"."""
        if self.low > 1:
            return "busier"
        return "quieter" if self.high is not None and self.high < 1 else "no clear difference"

    @property
    def figure(self) -> str:
        """The ratio and its interval, in words."""
        interval = f"at least {amount(self.low, 2)}" if self.high is None else between(self.low, self.high, 2)
        if self.ratio is None:
            return interval if self.low else "cannot tell"
        return f"{amount(self.ratio, 2)} ({interval})"

    def __str__(self) -> str:
        kind = "corrected by the audit" if self.corrected else "raw, with no audit to correct them"
        hours = ", at the hours of the day that both recorded" if self.hours_of_day else ""
        verdict = self.verdict if " " in self.verdict else f"the first is {self.verdict}"
        return (
            f"{self.label}: {self.first} against {self.second}. The ratio of their rates is {self.figure}: "
            f"{verdict}. The rates, {amount(self.first_rate)} and {amount(self.second_rate)} an hour{hours}, "
            f"are {kind}."
        )


class NotComparable(EarmarkError):
    """Two parts of a survey were never recorded at the same hour of the day."""


def compare(rates: ClassRates, first: Flags, second: Flags, names: tuple[str, str]) -> Comparison:
    """Compare two sets of an effort's pieces, which `names` describe."""
    effort = rates.effort
    if (first & second).any():
        raise UsageError(
            f"Cannot compare {names[0]} with {names[1]}: they overlap. Choose parts that do not."
        )
    group = np.where(effort.hour == NO_CLOCK, _GROUPS - 1, effort.hour % 24)
    row_of_piece = np.where((first | second) & (effort.hours > 0), second * _GROUPS + group, -1)
    counted = row_of_piece >= 0
    hours = np.bincount(row_of_piece[counted], effort.hours[counted], 2 * _GROUPS).reshape(2, _GROUPS)
    shared = np.flatnonzero(hours.all(axis=0))
    if not len(shared):
        raise NotComparable(
            f"Cannot compare {names[0]} with {names[1]}: they were never recorded at the same hour of the "
            "day, so any difference may be one of time of day. Choose parts that share some hours."
        )
    row_of_piece[~np.isin(group, shared)] = -1

    row_of_event = rates.rows_of_events(row_of_piece)
    model = rates.model if rates.audited[row_of_piece >= 0].all() else None
    if model:
        best, drawn = model.best(row_of_piece, hours.size), model.draws(row_of_piece, hours.size)
    else:
        best = np.bincount(row_of_event[row_of_event >= 0], minlength=hours.size).astype(float)
        drawn = best[None, :, None]
    weights = standard_weights(hours.astype(float))
    standard = (best.reshape(hours.shape) * weights).sum(axis=1)
    counts = drawn.reshape(len(drawn), *hours.shape, -1)
    figure = rate_ratio(standard, counts, weights, _dispersion(rates, row_of_piece >= 0, second))
    return Comparison(
        rates.label,
        *names,
        ratio=figure.value,
        low=figure.low,
        high=None if isinf(figure.high) else figure.high,
        first_rate=float(standard[0]),
        second_rate=float(standard[1]),
        corrected=model is not None,
        hours_of_day=shared[shared < 24].tolist(),
    )


def _dispersion(rates: ClassRates, pieces: Flags, second: Flags) -> float:
    """How much more than by chance the events vary from one piece to the next at a site, as bouts do."""
    effort = rates.effort
    events = np.bincount(rates.piece_of_event[rates.piece_of_event >= 0], minlength=len(pieces))
    return dispersion(events[pieces].astype(float), effort.hours[pieces], (2 * effort.site + second)[pieces])


def other_selection(first: Selection, against: Selection) -> Selection:
    """What to compare with: `against`, and the first's sites or dates where it has none.

    If it has neither, that is all sites on the same dates.
    """
    dates = against if against.start or against.stop else first
    return Selection(against.sites or (first.sites if against else ()), dates.start, dates.stop)
