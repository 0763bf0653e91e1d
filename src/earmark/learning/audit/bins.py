"""Windows grouped by all that bears on whether they hold the class: score, site and surroundings.

Animals call in bouts, at some sites, hours and seasons more than at others. So a low-scoring window is
likelier to hold a missed call where the model finds many, and likeliest next to one that it found.
"""

from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from earmark.learning.pool import Flags, Rows

Reals = NDArray[np.floating]

ALONE, NEAR, ADJACENT = range(3)
NO_CLOCK = np.iinfo(np.int32).min

_NEAR_WINDOWS = 10
_ACTIVITY_STEP, _MOST_STEPS = 0.75, 4


class Whereabouts(NamedTuple):
    """Where each window is. Windows are in order of recording and time."""

    recording: Rows
    site: Rows  # numbered from 0
    hour: Rows  # of the recorder's clock, since 1970, or `NO_CLOCK`


class Bins(NamedTuple):
    """Groups of windows that are alike, with an entry for each group in every array."""

    size: Rows
    stratum: Rows
    site: Rows
    closeness: Rows  # to a likely window of the same recording: `ALONE`, `NEAR` or `ADJACENT`
    activity: Reals  # the log of how much more than usual is found at that site, hour of day and date

    @classmethod
    def by_score(cls, sizes: Rows) -> "Bins":
        """A bin for each stratum, for an audit that knows nothing of its windows but their scores."""
        nothing = np.zeros_like(sizes)
        return cls(sizes, np.arange(len(sizes)), nothing, nothing, np.zeros(len(sizes)))


def bin_windows(stratum: Rows, likely: Flags, where: Whereabouts) -> tuple[Bins, Rows]:
    """Group windows, and give the bins with each window's bin.

    `stratum` is negative for a window that the audit leaves out, and so is its bin. `likely` marks those
    that the model flags or was taught to hold the class.
    """
    steps = np.rint(_activity(likely, where) / _ACTIVITY_STEP).clip(-_MOST_STEPS, _MOST_STEPS).astype(int)
    columns = stratum, where.site, _closeness(likely, where.recording), steps + _MOST_STEPS
    shape = [int(column.max()) + 1 for column in columns]
    audited = stratum >= 0
    keys = np.ravel_multi_index([column[audited] for column in columns], shape)
    sizes = np.bincount(keys)
    used = np.flatnonzero(sizes)
    bin_of_window = np.full(len(stratum), -1)
    bin_of_window[audited] = (np.cumsum(sizes > 0) - 1)[keys]
    strata, sites, closeness, activity = np.unravel_index(used, shape)
    return Bins(
        sizes[used], strata, sites, closeness, (activity - _MOST_STEPS) * _ACTIVITY_STEP
    ), bin_of_window


def neighbours(marked: Flags, recording: Rows, reach: int = 1) -> Rows:
    """How many other marked windows of the same recording lie within `reach` windows of each."""
    place = np.arange(len(marked)) + reach * np.cumsum(np.diff(recording, prepend=recording[:1]) != 0)
    spaced = np.zeros(place[-1] + 1, np.int16)
    spaced[place] = marked
    count: Rows = scipy.ndimage.convolve1d(spaced, np.ones(2 * reach + 1), mode="constant")[place] - marked
    return count


def _closeness(likely: Flags, recording: Rows) -> Rows:
    adjacent, near = (neighbours(likely, recording, reach) > 0 for reach in (1, _NEAR_WINDOWS))
    return np.select([adjacent, near], [ADJACENT, NEAR], ALONE)


def _activity(likely: Flags, where: Whereabouts) -> Reals:
    """The log of each window's expected rate of finds, over the mean. A window's own find is left out."""
    first_of_run = likely & ~(np.roll(likely, 1) & (np.roll(where.recording, 1) == where.recording))
    if not first_of_run.any():
        return np.zeros(len(likely))
    dated = where.hour != NO_CLOCK
    hour_of_day = np.where(dated, where.hour % 24 + 1, 0)
    day = np.where(dated, where.hour // 24 - where.hour.min(where=dated, initial=2**31) // 24 + 1, 0)
    expected = np.full(len(likely), first_of_run.mean())
    for group in (where.site, hour_of_day, day):
        found, due = np.bincount(group, first_of_run), np.bincount(group, expected)
        # Gamma-Poisson shrinkage: groups differ only as far as their counts vary more than chance.
        spread = (((found - due) ** 2).sum() - found.sum()) / (due**2).sum()
        if spread > 0:
            expected *= (1 + spread * (found[group] - likely).clip(0)) / (1 + spread * due[group])
    activity: Reals = np.log(expected / first_of_run.mean())
    return activity
