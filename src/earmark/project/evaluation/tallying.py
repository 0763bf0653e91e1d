"""Gather, a recording at a time, how a model's results compare with the truth."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from earmark.errors import UsageError
from earmark.learning.detection_scores import Outcomes, detection_scores, outcomes, share_right
from earmark.learning.events import Records, places_of
from earmark.learning.guard import unknown_label
from earmark.learning.pool import Floats
from earmark.learning.spans import TICKS_PER_S, Spans, lengths, meets, spans, subtract, union
from earmark.project.core.clip import Clip
from earmark.project.evaluation import comparing
from earmark.project.evaluation.annotations import Annotations, ClassTruth
from earmark.project.evaluation.result import Confusion, Evaluation, LeftOut, Mistake
from earmark.project.results.recording_events import ScoredWindows
from earmark.store import Recording
from earmark.store.classes import name_key

_WORST = 10  # mistakes of each kind, for each class
_FAINT_SHARE = 0.1  # of its class's threshold, from which a window is ranked for average precision
_ENOUGH_GROUPS = 10  # for a bootstrap; fewer recordings are cut into about so many parts each
_SHORTEST_SEGMENT_S = 0.001


@dataclass(frozen=True)
class Criteria:
    """When a found event is right (see `match_events`), and how long a segment is."""

    collar_s: float | None = None
    segment_s: float = 1.0

    def __post_init__(self) -> None:
        if self.collar_s is not None and not 0 <= self.collar_s <= 86_400:
            raise UsageError(f"The collar is a number of seconds from 0 up to a day, not {self.collar_s}.")
        if not _SHORTEST_SEGMENT_S <= self.segment_s <= 86_400:
            raise UsageError(f"A segment lasts from a millisecond to a day, not {self.segment_s} s.")


@dataclass(frozen=True)
class HeldOut:
    """One recording to score. `events` gives the model's own events for any flags on its windows."""

    recording: Recording
    windows: ScoredWindows
    events: Callable[[ScoredWindows], Records]
    taught: Spans
    gap_s: float  # true calls that are closer are one event


class Scorecard:
    """For a model with these classes, on so many recordings. `thresholds` is None if they are exclusive."""

    def __init__(
        self,
        truth: Annotations,
        classes: Sequence[str],
        thresholds: Floats | None,
        criteria: Criteria,
        recordings: int,
    ) -> None:
        self._truth, self._criteria, self._exclusive = truth, criteria, thresholds is None
        self._labels = [*classes, unknown_label(classes)]
        self._faint_from = _FAINT_SHARE * (np.ones(len(classes)) / 2 if thresholds is None else thresholds)
        self._parts = math.ceil(_ENOUGH_GROUPS / recordings)
        self._items: dict[tuple[str, int], list[Outcomes]] = defaultdict(list)
        self._mistakes: dict[tuple[int, str], list[tuple[tuple[float, ...], Mistake]]] = defaultdict(list)
        self._verdicts: list[tuple[int, str, int]] = []  # a group, a true label, and the label given
        self._groups: dict[object, int] = {}
        self._onset_errors: list[int] = []
        self._recordings, self._scored_s, self._left_out = 0, 0.0, np.zeros(3)

    def add(self, case: HeldOut, selected_s: tuple[float, float]) -> None:
        """Compare one recording, between two of its times."""
        recording, windows = case.recording, case.windows
        selected = spans(0, *selected_s)
        outside = subtract(spans(0, 0, recording.duration_s), selected)
        taught = subtract(union(case.taught), outside)
        excluded = union(np.concatenate([outside, taught]))
        group = self._groups.setdefault(self._truth.group(recording) or recording.id, len(self._groups))
        self._recordings += 1
        self._scored_s += lengths(subtract(selected, taught)).sum() / TICKS_PER_S / recording.expansion
        self._left_out += lengths(taught).sum() / TICKS_PER_S / recording.expansion, 0, len(taught) > 0

        scored = np.isin(np.arange(windows.scores.shape[1]), self._truth.columns)
        found = faint = None
        if self._truth.timed or not self._exclusive:
            found = case.events(windows._replace(present=windows.present & scored))
        if self._truth.timed:
            below = (windows.scores >= self._faint_from) & ~windows.present & scored
            faint = case.events(windows._replace(present=below))
        verdict, scores = self._verdict(windows, selected)
        for column in self._truth.columns:
            truth = self._truth.of_class(recording, column)
            flagged = column == verdict
            if found is not None and not self._exclusive:
                flagged = bool(meets(places_of(found[found["label"] == column]), selected).any())
            if truth.present is not None and not len(taught):
                present = bool(meets(truth.calls, selected).any()) if len(truth.calls) else truth.present
                self._add_recording(case, group, column, float(scores[column]), flagged, present)
            if found is not None and faint is not None:
                own = (each[each["label"] == column] for each in (found, faint))
                self._add_timed(case, group, column, truth, excluded, *own)
                self._left_out[1] += meets(union(truth.calls, round(case.gap_s * TICKS_PER_S)), taught).sum()
        if self._exclusive:
            for stretch, label in self._truth.labelled(recording):
                if not meets(stretch, excluded).any():
                    self._verdicts.append((group, label, self._verdict(windows, stretch)[0]))

    def result(self) -> Evaluation:
        """The scores of all that has been added."""
        units = ("event", "segment", "recording") if self._truth.timed else ("recording",)
        nothing = outcomes([], [], [], [])
        items = {
            unit: {
                self._labels[at]: np.concatenate([nothing, *self._items[unit, at]])
                for at in self._truth.columns
            }
            for unit in units
        }
        seconds, events, recordings = self._left_out.tolist()
        errors_s = np.abs(self._onset_errors) / TICKS_PER_S
        return Evaluation(
            {unit: {name: detection_scores(each) for name, each in items[unit].items()} for unit in units},
            {unit: detection_scores(np.concatenate(list(items[unit].values()))) for unit in units},
            self._recordings,
            float(self._scored_s / 3600),
            LeftOut(round(seconds, 6), int(events), int(recordings)),
            onset_error_s=float(np.median(errors_s)) if len(errors_s) else None,
            confusion=self._confusion() if self._exclusive else None,
            mistakes=[mistake for key in sorted(self._mistakes) for _, mistake in self._mistakes[key]],
        )

    def _verdict(self, windows: ScoredWindows, stretch: Spans) -> tuple[int, Floats]:
        """The label that a stretch would get as a recording of its own, and its score for each class."""
        own = meets(spans(0, windows.start_s, windows.end_s), stretch)
        if not own.any():  # it lies between windows
            return len(self._labels) - 1, np.zeros(windows.scores.shape[1], np.float32)
        if not self._exclusive:
            return -1, windows.scores[own].max(axis=0)
        known = own if windows.unknown is None else own & ~windows.unknown
        means = windows.scores[known if known.any() else own].mean(axis=0)
        return len(means) if 2 * known.sum() < own.sum() else int(means.argmax()), means

    def _add_recording(
        self, case: HeldOut, group: int, column: int, score: float, flagged: bool, present: bool
    ) -> None:
        self._items["recording", column].append(outcomes(group * self._parts, score, flagged, present))
        if flagged != present and not self._truth.timed:
            kind = "miss" if present else "false alarm"
            self._note(case.recording, column, kind, (0.0, case.recording.duration_s), score)

    def _add_timed(
        self,
        case: HeldOut,
        group: int,
        column: int,
        truth: ClassTruth,
        excluded: Spans,
        found: Records,
        faint: Records,
    ) -> None:
        if not (len(truth.calls) or len(found) or len(faint)):
            return
        true = union(truth.calls, round(case.gap_s * TICKS_PER_S))
        left_out = union(np.concatenate([excluded, truth.unknown]))
        events = comparing.by_event(true, found, faint, left_out, self._criteria.collar_s)
        segment = round(self._criteria.segment_s * TICKS_PER_S)
        segments = comparing.by_segment(true, found, faint, left_out, segment)
        part = math.ceil(case.recording.duration_s * TICKS_PER_S / self._parts) + 1
        for unit, items in (("event", events.items), ("segment", segments)):
            items["group"] = group * self._parts + items["group"] // part
            self._items[unit, column].append(items)
        self._onset_errors += events.onset_errors.tolist()

        windows = case.windows
        for stretch, near in zip(events.missed, meets(events.missed, union(places_of(found))), strict=True):
            start_s, end_s = (stretch / TICKS_PER_S).tolist()
            own = slice(windows.end_s.searchsorted(start_s, "right"), windows.start_s.searchsorted(end_s))
            score = float(windows.scores[own, column].max(initial=0))
            self._note(case.recording, column, "miss", (start_s, end_s), score, near)
        for event, near in zip(events.false, meets(places_of(events.false), true), strict=True):
            times_s = float(event["start_s"]), float(event["end_s"])
            self._note(case.recording, column, "false alarm", times_s, float(event["score"]), near)

    def _note(
        self,
        recording: Recording,
        column: int,
        kind: str,
        times_s: tuple[float, float],
        score: float,
        only_edges: bool = False,
    ) -> None:
        """Keep a mistake if it is among the worst. One in which only the edges are wrong comes last."""
        rank = (float(only_edges), score if kind == "miss" else -score)
        worst = self._mistakes[column, kind]
        worst.append((rank, Mistake(kind, self._labels[column], Clip(recording, *times_s), round(score, 6))))
        worst.sort(key=lambda each: each[0])
        del worst[_WORST:]

    def _confusion(self) -> Confusion:
        columns = {name_key(name): at for at, name in enumerate(self._labels[:-1])}
        names = {name_key(name): name for name in [*self._truth.other_labels, *self._labels[:-1]]}
        counts = Counter((name_key(label), given) for _, label, given in self._verdicts)
        rows = [*columns, *sorted(names.keys() - columns.keys())]
        right = [given == columns.get(name_key(label), len(columns)) for _, label, given in self._verdicts]
        groups = np.array([group for group, _, _ in self._verdicts], np.int64)
        return Confusion(
            [names[key] for key in rows],
            self._labels,
            [[counts[key, given] for given in range(len(self._labels))] for key in rows],
            share_right(groups, np.array(right, bool)),
        )
