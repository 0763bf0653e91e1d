"""The number of true events, in any part of a survey, with its 95% interval.

It is the sum of three things: the events that a person confirmed; each other event that was found, by the
chance that it is real; and each unheard window outside the events, by the chance that it holds the class
and by the events that it would then add. That last number is learned from the events that were found,
since a call may straddle two windows and a window may hold several calls.

A yes about a window does not say how many calls it holds. An event close behind another may be a piece of
the same call, or another sound, so it counts for less than one unless a person confirmed it by itself.
And an event that fills windows may be several calls, which the interval allows for.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from earmark.learning.audit.bins import Reals, neighbours
from earmark.learning.audit.estimate import TAIL
from earmark.learning.audit.tally import Tally
from earmark.learning.pool import Flags, Floats, Rows, blocks

_SPURIOUS_REPEATS = 0.15  # for each run of events
_MISSED_SPREAD = 0.15  # of the log of the events in a missed window
# The doubt over how calls divide into events, where all stand alone and where all are crowded.
_SPLIT_SPREAD = 0.05, 0.3  # of the log of all counts together
_ROW_VARIANCE = 0.02, 0.5  # of each run by itself
_UNDIVIDED_CHANCE = 0.1  # that the events found merge or pass over many of the calls in their windows
_CALLS_SPREAD = 0.3  # of the log of the calls in a window's length then, which are about one
_MOST_CALLS_PER_EVENT = 4.0
_ROWS_AT_ONCE = 2_000


class SurveyWindows(NamedTuple):
    """Every window of a survey, in order of recording and time."""

    recording: Rows
    part: Rows  # the part of the survey that it is counted in, or -1 for none
    bin: Rows  # negative where the model was taught it, or the audit does not cover it
    searched: Flags  # it is flagged, or a person said yes, so its events are among those found
    heard: Flags  # a person said yes or no
    overlap: float = 1.0  # the windows that hold each moment


class FoundEvents(NamedTuple):
    """The events of one class that the results hold."""

    part: Rows
    first: Rows  # the first window that it touches
    last: Rows
    best: Rows  # its highest-scoring window
    confirmed: Flags
    marked: Flags  # a person said yes to just this stretch


class Counts(NamedTuple):
    """Estimates of numbers of events, with the ends of their 95% intervals."""

    value: Reals
    low: Reals
    high: Reals


class _EventShape(NamedTuple):
    """How the class's events lie in windows."""

    per_window: float  # the events for each window that holds the class
    touching: float  # the events that such a window has any part of
    shared: float  # the chance that two such windows in a row share an event
    cluster: float  # the events in the run of windows that a typical event is in
    crowding: float  # the share of events that are not the first in their run
    per_length: float  # the events for each window's length of time that holds the class
    unmarked: float  # the share of events that no person confirmed by themselves


@dataclass(frozen=True, eq=False)
class CountModel:
    """What the answers say of the true events in each part of a survey. The matrices are parts by bins."""

    tally: Tally
    confirmed: Reals
    certain: Reals  # confirmed events that cannot be parts of one another
    doubtful: scipy.sparse.csr_array  # events that were found and that nobody confirmed
    missed: scipy.sparse.csr_array  # events that the unheard windows would add, if all held the class
    joined: scipy.sparse.csr_array  # events that they would take away, by joining two into one
    shape: _EventShape

    @classmethod
    def of(cls, tally: Tally, windows: SurveyWindows, events: FoundEvents, parts: int) -> CountModel:
        """Prepare to count in any grouping of `parts` parts."""
        bin_of_event = windows.bin[events.best]
        confirmed = events.confirmed | windows.heard[events.best]
        trust = np.where(confirmed, 1, tally.typical_chances[bin_of_event.clip(0)])
        starts_run = _starts_run(events, windows.recording)
        run = np.cumsum(starts_run) - 1
        worth = np.where(starts_run | events.marked, 1, _worth_of_a_repeat(starts_run, trust))
        shape = _shape(windows, events, trust, worth, run)

        unheard = np.flatnonzero(~windows.searched & ~windows.heard & (windows.bin >= 0))
        beside = neighbours(windows.searched, windows.recording)[unheard]
        added = np.where(beside, shape.touching - beside * shape.shared, shape.per_window)

        def table(part: Rows, bins: Rows, values: Reals) -> scipy.sparse.csr_array:
            kept = (part >= 0) & (values > 0)
            size = parts, len(tally.bins.size)
            return scipy.sparse.csr_array((values[kept].astype(np.float32), (part[kept], bins[kept])), size)

        counted = np.flatnonzero(confirmed & (events.part >= 0))
        _, first_of_run = np.unique(run[counted], return_index=True)
        return cls(
            tally=tally,
            confirmed=np.bincount(events.part[counted], worth[counted], parts).astype(float),
            certain=np.bincount(events.part[counted[first_of_run]], minlength=parts).astype(float),
            doubtful=table(events.part, bin_of_event, worth * ~confirmed),
            missed=table(windows.part[unheard], windows.bin[unheard], added),
            joined=table(windows.part[unheard], windows.bin[unheard], -added),
            shape=shape,
        )

    def counts(self, row_of_part: Rows, rows: int) -> Counts:
        """The true events in each row of a table, given the row of each part, or -1 for none.

        The best estimates add up, however the parts are grouped.
        """
        grouping = _grouping(row_of_part, rows)
        readings = self.tally.plain_chances
        low, high = np.zeros((2, rows))
        for start, stop in blocks(0, rows, _ROWS_AT_ONCE):
            drawn = [self._draw(grouping[start:stop], chances) for chances in readings]
            low[start:stop] = np.quantile(drawn, TAIL, axis=2, method="lower").min(axis=0)
            high[start:stop] = np.quantile(drawn, 1 - TAIL, axis=2, method="higher").max(axis=0)
        value = self.best(row_of_part, rows)
        return Counts(value, np.minimum(low, value), np.maximum(high, value))

    def best(self, row_of_part: Rows, rows: int) -> Reals:
        """The best estimates alone."""
        best: Reals = _grouping(row_of_part, rows) @ self._best
        return best

    def draws(self, row_of_part: Rows, rows: int) -> Reals:
        """Possible true counts, readings by rows by draws. The rows of one draw belong together."""
        grouping = _grouping(row_of_part, rows)
        return np.array([self._draw(grouping, chances) for chances in self.tally.plain_chances])

    def after(self, later: Tally) -> CountModel:
        """The model to expect once the audit has reached a later tally."""
        unheard = self.tally.unheard.clip(1)
        still = scipy.sparse.diags_array(later.unheard / unheard)
        gained = (self.doubtful + self.missed - self.joined) @ ((later.yes - self.tally.yes) / unheard)
        doubtful, missed, joined = (each @ still for each in (self.doubtful, self.missed, self.joined))
        return CountModel(later, self.confirmed + gained, self.certain, doubtful, missed, joined, self.shape)

    @cached_property
    def _best(self) -> Reals:
        """The best estimate in each part."""
        uncertain = (self.doubtful + self.missed - self.joined) @ self.tally.typical_chances
        best: Reals = np.maximum(self.certain, self.confirmed + uncertain)
        return best

    def _draw(self, grouping: scipy.sparse.csr_array, chances: Floats) -> Reals:
        """Possible true counts for each draw of the chances, rows by draws."""
        rng, shape = np.random.default_rng(0), self.shape
        split = _calls_per_event(shape, chances.shape[1], rng)
        scale = np.exp(rng.normal(size=chances.shape[1]) * _MISSED_SPREAD)
        confirmed = (grouping @ self.confirmed)[:, None]
        doubtful, missed, joined = (grouping @ each for each in (self.doubtful, self.missed, self.joined))
        real, added, lost = doubtful @ chances, (missed @ chances) * scale, joined @ chances

        found = doubtful.sum(axis=1)[:, None]
        runs = np.ceil(found / shape.cluster).astype(int)
        real = rng.binomial(runs, (real / found.clip(1e-9)).clip(0, 1)) * found / runs.clip(1)
        clumping = max(shape.cluster - 1, 1e-3)
        added = rng.poisson(rng.gamma(added / clumping, clumping))
        drawn = (confirmed + real + added - rng.poisson(lost)) * split
        spread = np.sqrt(
            np.interp(shape.crowding, [0, 1], _ROW_VARIANCE) * shape.cluster / drawn.clip(shape.cluster)
        )
        drawn = np.rint(drawn * np.exp(spread * rng.normal(size=drawn.shape)))
        counts: Reals = np.maximum(drawn, (grouping @ self.certain)[:, None])
        return counts


def _calls_per_event(shape: _EventShape, draws: int, rng: np.random.Generator) -> Reals:
    """Possible numbers of true calls for each event that is counted."""
    divided = rng.lognormal(0, np.interp(shape.crowding, [0, 1], _SPLIT_SPREAD), draws)
    calls = (rng.lognormal(0, _CALLS_SPREAD, draws) / shape.per_length).clip(1, _MOST_CALLS_PER_EVENT)
    undivided = 1 + shape.unmarked * (calls - 1)
    return np.where(rng.random(draws) < _UNDIVIDED_CHANCE, undivided, divided)


def _grouping(row_of_part: Rows, rows: int) -> scipy.sparse.csr_array:
    parts = np.flatnonzero(row_of_part >= 0)
    ones = np.ones(len(parts), np.float32)
    return scipy.sparse.csr_array((ones, (row_of_part[parts], parts)), (rows, len(row_of_part)))


def _starts_run(events: FoundEvents, recording: Rows) -> Flags:
    """Which events have a window with no event between them and the event before."""
    elsewhere = np.diff(recording[events.first], prepend=-1) != 0
    starts: Flags = elsewhere | (events.first > np.roll(events.last, 1) + 1)
    return starts


def _worth_of_a_repeat(starts_run: Flags, trust: Reals) -> float:
    """The share of repeats that are events of their own: high if the sound mostly repeats, and else low."""
    runs, repeats = float(trust @ starts_run), float(trust @ ~starts_run)
    return max(0.0, 1 - _SPURIOUS_REPEATS * runs / repeats) if repeats else 1.0


def _shape(windows: SurveyWindows, events: FoundEvents, trust: Reals, worth: Reals, run: Rows) -> _EventShape:
    """Measure the events that were found, each weighed by the chance that its windows hold the class.

    One made-up event in a window of its own keeps the ratios finite.
    """
    size = len(windows.searched) + 1

    def covering(first: Rows, stop: Rows, weights: Reals) -> Reals:
        return np.cumsum(np.bincount(first, weights, size) - np.bincount(stop, weights, size))[:-1]

    touching = covering(events.first, events.last + 1, np.ones(len(trust)))
    weight = covering(events.first, events.last + 1, trust) / touching.clip(1) * windows.searched
    goes_on = covering(events.first, events.last, np.ones(len(trust)))[:-1] > 0.5
    pairs = np.minimum(weight[:-1], weight[1:]) * (np.diff(windows.recording) == 0)
    in_run = np.bincount(run, minlength=1)[run]
    total, holding = trust.sum() + 1, weight.sum() + 1
    per_window = (trust @ worth + 1) / holding
    return _EventShape(
        per_window=per_window,
        touching=(weight @ covering(events.first, events.last + 1, worth) + 1) / holding,
        shared=(pairs @ goes_on + 1) / (pairs.sum() + 1),
        cluster=(trust @ in_run + 1) / total,
        crowding=1 - (trust @ (1 / in_run) + 1) / total,
        per_length=per_window * windows.overlap,
        unmarked=(trust @ ~events.marked) / total,
    )
