"""A standing audit set beside today's events: what every answer, blind or not, says of its windows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.learning.audit.bins import Reals
from earmark.learning.audit.counts import CountModel, FoundEvents, SurveyWindows
from earmark.learning.audit.tally import Tally
from earmark.learning.pool import Flags, Rows
from earmark.project.audit.effort import Axis, Effort, expand
from earmark.project.audit.frame import SamplingFrame
from earmark.project.audit.record import TAUGHT_NO, TAUGHT_YES
from earmark.project.model.snapshot import Snapshot
from earmark.project.tables.truth import ENOUGH_S
from earmark.store import Verdict

_OUTSIDE = -3  # in place of a bin: the window was indexed after the audit began
_ROUNDING_S = 1e-4


class Overlaps(NamedTuple):
    """Pairs of a stretch and a window that it overlaps, in order of stretch."""

    stretch: Rows
    window: Rows
    shared_s: Reals
    holds: Flags  # the window has enough of the stretch to be said to hold it


class PoolWindows(NamedTuple):
    """The windows of a snapshot's pool, on the axis of its recordings."""

    axis: Axis
    recording: Rows
    starts: Reals
    ends: Reals

    @classmethod
    def of(cls, snapshot: Snapshot, axis: Axis) -> "PoolWindows":
        """`axis` is of the pool's recordings, in order."""
        places = snapshot.pool.places(np.arange(len(snapshot.pool)))
        recording = np.cumsum(np.diff(places.recording, prepend=places.recording[:1]) != 0)
        return cls(axis, recording, axis.at(recording, places.start_s), axis.at(recording, places.end_s))

    @property
    def per_moment(self) -> float:
        """The mean number of windows that hold a moment."""
        lengths = self.ends - self.starts
        new = np.minimum(lengths, np.diff(self.ends, prepend=-np.inf))
        return float(lengths.sum() / new.sum()) if len(lengths) else 1.0

    def overlaps(self, starts: Reals, ends: Reals) -> Overlaps:
        """Pair stretches of the axis with the windows that they overlap."""
        first = np.searchsorted(np.maximum.accumulate(self.ends), starts + _ROUNDING_S, side="right")
        stop = np.searchsorted(self.starts, ends - _ROUNDING_S)
        stretch, window = expand(first, np.maximum(first, stop))
        shared_s = np.minimum(ends[stretch], self.ends[window]) - np.maximum(
            starts[stretch], self.starts[window]
        )
        shorter_s = np.minimum((ends - starts)[stretch], self.ends[window] - self.starts[window])
        return Overlaps(
            stretch, window, shared_s, shared_s >= np.minimum(ENOUGH_S, shorter_s / 2) - _ROUNDING_S
        )

    def among(self, rows: Rows) -> Flags:
        """A flag for each window, set at these rows."""
        flags = np.zeros(len(self.starts), bool)
        flags[rows] = True
        return flags


@dataclass(frozen=True, eq=False)
class Assessment:
    """One class's audit. The arrays have an entry for each window of the pool, or for each event."""

    tally: Tally
    waiting: Flags  # places in the sample that no answer has settled
    windows: PoolWindows
    bins: Rows  # negative where the model was taught the window, or the audit does not cover it
    flagged: Flags
    yes: Flags
    no: Flags
    events: FoundEvents  # their parts are the positions of their records

    @classmethod
    def of(
        cls,
        frame: SamplingFrame,
        verdicts: Mapping[int, Verdict],
        snapshot: Snapshot,
        windows: PoolWindows,
        class_id: int,
        records: NDArray[Any],
    ) -> "Assessment":
        """`verdicts` are the audit's own, by place in its sample, and `records` the class's events."""
        assert frame.sample.population is not None
        rows = frame.pool_rows(snapshot.pool)
        bins = np.full(len(windows.starts), _OUTSIDE)
        bins[rows[rows >= 0]] = frame.window_bins[rows >= 0]
        sample_rows = rows[frame.sample.population.sampled]
        stratum = np.where(bins >= 0, frame.blank.bins.stratum[bins.clip(0)], np.iinfo(np.int8).max)
        flagged = stratum < frame.sample.strata.cut(snapshot.audited[class_id].in_force)

        starts, ends = (windows.axis.at(records["recording"], records[end]) for end in ("start_s", "end_s"))
        in_events = windows.overlaps(starts, ends)
        confirmed = records["confirmed"][in_events.stretch]
        in_doubt = windows.among(in_events.window[in_events.holds & ~confirmed])
        heard = _HeardWindows.of(snapshot, windows, class_id)
        yes = windows.among(in_events.window[in_events.holds & confirmed]) | heard.accepted
        no = (heard.absent | (heard.rejected & ~in_doubt)) & ~yes

        # The audit's own answers come first. Verifying picks by score alone, so it too speaks for a bin.
        blind = {said: _rows_of(verdicts, said, sample_rows, windows) for said in ("yes", "no", "unsure")}
        otherwise = (bins >= 0) & ~(blind["yes"] | blind["no"] | blind["unsure"])
        yes, no = yes & otherwise, no & otherwise
        verified = flagged & ((yes & heard.accepted) | (no & heard.rejected))
        tally = frame.tally(verdicts).with_answers(bins[yes & verified], bins[no & verified])
        open_windows = flagged & ~(yes | no | blind["yes"] | blind["no"])
        tally = replace(
            tally,
            other_yes=tally.count(bins[yes & ~verified]),
            other_no=tally.count(bins[no & ~verified]),
            unconfirmed_share=float(in_doubt[open_windows].mean()) if open_windows.any() else 1.0,
        )
        waiting = frame.unasked(verdicts) & (sample_rows >= 0) & ~(yes | no)[sample_rows]
        yes |= blind["yes"] | (bins == TAUGHT_YES)
        no |= blind["no"] | (bins == TAUGHT_NO)
        marked = np.isin(_keys(starts, ends), heard.yes_keys)
        rank, barred = np.where(yes, -1, stratum), no | (bins == _OUTSIDE)
        events = _found_events(in_events, rank, barred, records["confirmed"], marked)
        return cls(tally, waiting, windows, bins, flagged, yes, no, events)

    @property
    def outside(self) -> Rows:
        """The positions of the recordings that the audit does not cover."""
        return np.unique(self.windows.recording[self.bins == _OUTSIDE])

    def count_model(self, effort: Effort, piece_of_event: Rows) -> CountModel:
        """The true events in each piece of the effort."""
        middles = (self.windows.starts + self.windows.ends) / 2
        windows = SurveyWindows(
            recording=self.windows.recording,
            part=effort.piece_of(middles, self.windows.ends),
            bin=self.bins,
            searched=(self.flagged & ~self.no) | self.yes,
            heard=self.yes | self.no,
            overlap=self.windows.per_moment,
        )
        events = self.events._replace(part=piece_of_event[self.events.part])
        return CountModel.of(self.tally, windows, events, len(effort.hours))


class _HeardWindows(NamedTuple):
    """What answers other than the audit's own say of each window."""

    absent: Flags  # most of it was heard without the class
    accepted: Flags  # it has most of an event that was confirmed in verifying
    rejected: Flags  # it has most of an event that was rejected there
    yes_keys: NDArray[np.complexfloating]  # of the stretches with a yes

    @classmethod
    def of(cls, snapshot: Snapshot, windows: PoolWindows, class_id: int) -> "_HeardWindows":
        position = {each: at for at, each in enumerate(snapshot.pool.recording_ids.tolist())}
        said = [
            (position[each.stretch.recording_id], *part, verdict == "yes", each.answer.purpose == "verify")
            for each in snapshot.answers.settled()
            if (verdict := each.verdicts.get(class_id)) in ("yes", "no")
            and each.stretch.recording_id in position
            for part in each.parts
        ]
        recording, start_s, end_s, is_yes, verified = np.reshape(said, (-1, 5)).T
        starts, ends = (windows.axis.at(recording.astype(int), time_s) for time_s in (start_s, end_s))
        pairs, yes_keys = windows.overlaps(starts, ends), _keys(starts, ends)[is_yes > 0]
        is_yes, verified = is_yes[pairs.stretch] > 0, verified[pairs.stretch] > 0
        absent_s = np.bincount(pairs.window, pairs.shared_s * ~is_yes, len(windows.starts))
        main = np.zeros(len(is_yes), bool)
        main[_first_of_each(pairs.stretch, -pairs.shared_s)] = True
        return cls(
            absent=absent_s > (windows.ends - windows.starts) - _ROUNDING_S,
            accepted=windows.among(pairs.window[main & verified & is_yes]),
            rejected=windows.among(pairs.window[main & verified & ~is_yes]),
            yes_keys=yes_keys,
        )


def _keys(starts: Reals, ends: Reals) -> NDArray[np.complexfloating]:
    """One number for each stretch of the axis, equal where stretches agree to a hundredth of a second."""
    keys: NDArray[np.complexfloating] = (starts + 1j * ends).astype(complex).round(2)
    return keys


def _rows_of(verdicts: Mapping[int, Verdict], said: str, sample_rows: Rows, windows: PoolWindows) -> Flags:
    rows = sample_rows[[place for place, verdict in verdicts.items() if verdict == said]]
    return windows.among(rows[rows >= 0])


def _found_events(pairs: Overlaps, rank: Rows, barred: Flags, confirmed: Flags, marked: Flags) -> FoundEvents:
    """Each event with the windows that hold it. The best has the lowest `rank`, and none is `barred`."""
    kept = pairs.holds & ~barred[pairs.window]
    event, window = pairs.stretch[kept], pairs.window[kept]
    first, last, best = (_first_of_each(event, key) for key in (window, -window, rank[window]))
    events = event[first]
    return FoundEvents(events, window[first], window[last], window[best], confirmed[events], marked[events])


def _first_of_each(group: Rows, key: NDArray[Any]) -> Rows:
    """The position of the lowest key in each group."""
    order = np.lexsort([key, group])
    return order[np.flatnonzero(np.diff(group[order], prepend=-1))]
