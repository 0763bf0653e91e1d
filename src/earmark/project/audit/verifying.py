"""Confirm or reject detected events: every one, or one for each site and occasion of a history."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.learning.pool import Rows
from earmark.project.answers.account import Account
from earmark.project.audit.effort import Effort
from earmark.project.audit.history import Occasions
from earmark.project.core.clip import Clip, Stretch
from earmark.project.core.selection import Selection
from earmark.project.core.workspace import Workspace
from earmark.project.labelling.questions import ClassQuestions
from earmark.project.labelling.queue import ClipQueue
from earmark.project.model.snapshot import Snapshots
from earmark.project.results.detecting import detect
from earmark.project.results.detections import Detections
from earmark.store import Verdict

LONGEST_CLIP_S = 10.0

_PRECEDENCE: tuple[Verdict | None, ...] = (
    "yes",
    None,
    "unsure",
    "no",
)  # among parts, and among a cell's events
_CONFIRMING_SHARES = {"verify": 0.0, "audit": 0.5}  # a yes that covers more of an event than this confirms it
_UNHEARD_S = 1.0  # the most of an event that a no may leave out


@dataclass(frozen=True)
class VerificationProgress:
    """In events, without those confirmed while labelling; or in sites' occasions that have any event."""

    total: int
    confirmed: int
    rejected: int
    unsure: int
    left: int


class EventList:
    """The events to verify, found once for each model. Verifying leaves the list as it is."""

    def __init__(self, workspace: Workspace, snapshots: Snapshots) -> None:
        self._workspace, self._snapshots = workspace, snapshots
        self._found: tuple[object, Detections] | None = None
        self._occasions: tuple[object, Occasions] | None = None

    def found(self) -> Detections:
        """The events before any audit or verification."""
        snapshot = self._snapshots.current()
        made_from = snapshot.fingerprint, snapshot.pool, len(snapshot.answers.teaching.statements)
        if self._found is None or self._found[0] != made_from:
            unverified = replace(snapshot, answers=snapshot.answers.teaching)
            self._found = made_from, detect(self._workspace, unverified)
        return self._found[1]

    def occasions(self, found: Detections, selection: Selection, days: int) -> Occasions:
        """The sites and occasions of these events' recordings."""
        if self._occasions is None or self._occasions[0] != (found, selection, days):
            effort = Effort(found.recordings, self._workspace.windowing, selection)
            self._occasions = (found, selection, days), Occasions(effort, selection, days)
        return self._occasions[1]


class Verification(ClassQuestions):
    """A walk through one class's events, from the highest score down. It carries on wherever it was left.

    A long event is asked about in parts. One yes confirms all of it, and a no removes just that part.
    """

    purpose = "verify"
    reason = "a detected event"

    def __init__(
        self, workspace: Workspace, queue: ClipQueue, events: EventList, label: str, selection: Selection
    ) -> None:
        super().__init__(workspace, queue, label)
        self._events, self._selection = events, selection

    def progress(self) -> VerificationProgress:
        """How many events have been confirmed, rejected and left unsure, and how many wait."""
        found, account = self._events.found(), self._queue.log.read()
        events = self._ranked(found)
        events = events[~events["confirmed"]]
        answered = events[_has_answers(events, found, account)]
        said = Counter(self._verdict(account, _parts(event, found)) for event in answered)
        left = len(events) - len(answered) + said.pop(None, 0)
        if not self._selection:
            said.update(self._of_earlier_events(account, answered, found))
        return VerificationProgress(left + said.total(), said["yes"], said["no"], said["unsure"], left)

    def band_hz(self, clip: Clip) -> tuple[float, float] | None:
        """The lowest and highest frequency of the events in a clip, or None if they were not measured."""
        found = self._events.found()
        own = found.records[_recording_ids(found.records, found) == clip.recording.id]
        own = own[(own["start_s"] < clip.end_s) & (own["end_s"] > clip.start_s)]
        own = own[(own["label"] == self._workspace.column(self.label)) & ~np.isnan(own["low_hz"])]
        return (float(own["low_hz"].min()), float(own["high_hz"].max())) if len(own) else None

    def _waiting(self) -> Iterator[Stretch]:
        found, account = self._events.found(), self._queue.log.read()
        events = self._ranked(found)
        return self._unanswered(events[~events["confirmed"]], found, account)

    def _ranked(self, found: Detections) -> NDArray[Any]:
        """The class's events in the selection, the best first."""
        records = found.records[found.records["label"] == self._workspace.column(self.label)]
        events = self._selection.events(records, found.recordings)
        return np.take(events, np.argsort(-events["score"], kind="stable"))

    def _unanswered(self, events: NDArray[Any], found: Detections, account: Account) -> Iterator[Stretch]:
        """The next part to ask about of each of these events that has no verdict."""
        for event in events:
            parts = _parts(event, found)
            if self._verdict(account, parts) is None:
                yield next(part for part in parts if self._part_verdict(account, part) is None)

    def _verdict(self, account: Account, parts: list[Stretch]) -> Verdict | None:
        said = {self._part_verdict(account, part) for part in parts}
        return next(each for each in _PRECEDENCE if each in said)

    def _part_verdict(self, account: Account, part: Stretch) -> Verdict | None:
        """More teaching moves an event's edges a little, so an answer need not fit them exactly."""
        if verdict := account.verdict(part, self.class_id):
            return verdict
        time = account.recording(part.recording_id).of_class(self.class_id)
        for yes in time.yes:
            share = part.shared_s(yes.parts) / part.duration_s
            if share > _CONFIRMING_SHARES.get(yes.answer.purpose, 1):
                return "yes"
        no_s, unsure_s = part.shared_s(time.no), part.shared_s(time.unsure)
        if part.duration_s - no_s - unsure_s > min(part.duration_s / 2, _UNHEARD_S):
            return None
        return "unsure" if unsure_s else "no"

    def _of_earlier_events(
        self, account: Account, events: NDArray[Any], found: Detections
    ) -> Iterator[Verdict]:
        """The verdicts on verified stretches that are no event of today's model."""
        verified = {
            each.stretch
            for each in account.statements
            if each.answer.purpose == "verify" and self.class_id in each.by_class
        }
        ids = _recording_ids(events, found)
        for stretch in verified:
            nearby = events[ids == stretch.recording_id]
            overlapping = (nearby["start_s"] < stretch.end_s) & (nearby["end_s"] > stretch.start_s)
            if not overlapping.any() and (verdict := account.verdict(stretch, self.class_id)):
                yield verdict


class HistoryVerification(Verification):
    """For each site and occasion, its likeliest events, until one is confirmed or none is left."""

    def __init__(
        self,
        workspace: Workspace,
        queue: ClipQueue,
        events: EventList,
        label: str,
        selection: Selection,
        occasion_days: int,
    ) -> None:
        super().__init__(workspace, queue, events, label, selection)
        self._days = occasion_days

    def progress(self) -> VerificationProgress:
        """How many sites' occasions have a confirmed event, have had all rejected, are unsure, and wait."""
        found, account = self._events.found(), self._queue.log.read()
        confirmed, others = self._cells(found, account)
        said: Counter[Verdict | None] = Counter()
        for events in others:
            verdicts: set[Verdict | None] = {None}
            if _has_answers(events, found, account).all():
                verdicts = {self._verdict(account, _parts(event, found)) for event in events}
            said[next(each for each in _PRECEDENCE if each in verdicts)] += 1
        total = confirmed + len(others)
        return VerificationProgress(total, confirmed + said["yes"], said["no"], said["unsure"], said[None])

    def _waiting(self) -> Iterator[Stretch]:
        """One clip for each cell, so that no clip fetched ahead is made needless by the answer before it."""
        found, account = self._events.found(), self._queue.log.read()
        _, others = self._cells(found, account)
        firsts = (next(self._unanswered(events, found, account), None) for events in others)
        return filter(None, firsts)

    def _cells(self, found: Detections, account: Account) -> tuple[int, list[NDArray[Any]]]:
        """The number of cells with a confirmed event, and the ranked events of each of the others."""
        occasions, events = self._events.occasions(found, self._selection, self._days), self._ranked(found)
        cells = occasions.cells(events)
        confirmed = np.union1d(cells[events["confirmed"]], self._heard_cells(occasions, found, account))
        confirmed = confirmed[confirmed >= 0]
        waiting = np.flatnonzero((cells >= 0) & ~np.isin(cells, confirmed))
        waiting = waiting[np.argsort(cells[waiting], kind="stable")]
        groups = np.split(waiting, np.flatnonzero(np.diff(cells[waiting])) + 1) if len(waiting) else []
        return len(confirmed), [events[group] for group in groups]

    def _heard_cells(self, occasions: Occasions, found: Detections, account: Account) -> Rows:
        """The cells in which an audit or a verification has heard the class."""
        position = {each.id: at for at, each in enumerate(found.recordings)}
        heard = [
            (position[each.stretch.recording_id], *each.parts[0])
            for each in account.settled()
            if each.verdicts.get(self.class_id) == "yes"
            and each.answer.purpose in ("audit", "verify")
            and each.stretch.recording_id in position
        ]
        return occasions.cells(np.array(heard, [("recording", int), ("start_s", float), ("end_s", float)]))


@lru_cache(maxsize=1)
def _ids(found: Detections) -> Rows:
    return np.array([each.id for each in found.recordings])


def _recording_ids(events: NDArray[Any], found: Detections) -> Rows:
    ids: Rows = _ids(found)[events["recording"]]
    return ids


def _has_answers(events: NDArray[Any], found: Detections, account: Account) -> NDArray[np.bool_]:
    return np.array([each in account.recordings for each in _recording_ids(events, found).tolist()], bool)


def _parts(event: Any, found: Detections) -> list[Stretch]:
    start_s, end_s = float(event["start_s"]), float(event["end_s"])
    count = max(1, ceil((end_s - start_s) / LONGEST_CLIP_S))
    cuts = [start_s + (end_s - start_s) * at / count for at in range(count + 1)]
    return [Stretch.of(found.recordings[event["recording"]].id, *pair) for pair in pairwise(cuts)]
