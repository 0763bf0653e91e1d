"""Confirm or reject each detected event, from the highest score down."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.project.answers.account import Account
from earmark.project.core.clip import Stretch
from earmark.project.core.workspace import Workspace
from earmark.project.labelling.questions import ClassQuestions
from earmark.project.labelling.queue import ClipQueue
from earmark.project.model.snapshot import Snapshots
from earmark.project.results.detecting import detect
from earmark.project.results.detections import Detections
from earmark.store import Verdict

LONGEST_CLIP_S = 10.0


@dataclass(frozen=True)
class VerificationProgress:
    """In events. Those that were confirmed while labelling are not counted."""

    total: int
    confirmed: int
    rejected: int
    unsure: int
    left: int


class EventList:
    """The events to verify, found once for each model. Verifying leaves the list as it is."""

    def __init__(self, workspace: Workspace, snapshots: Snapshots) -> None:
        self._workspace, self._snapshots = workspace, snapshots
        self._found: tuple[str, Detections] | None = None

    def of_class(self, class_id: int) -> NDArray[Any]:
        """`EVENT` records that name recordings by id, the best first."""
        snapshot = self._snapshots.current()
        if self._found is None or self._found[0] != snapshot.fingerprint:
            unverified = replace(snapshot, answers=snapshot.answers.teaching)
            self._found = snapshot.fingerprint, detect(self._workspace, unverified)
        found, column = self._found[1], snapshot.answers.rules.class_ids.index(class_id)
        events = found.records[(found.records["label"] == column) & ~found.records["confirmed"]]
        events["recording"] = snapshot.pool.recording_ids[events["recording"]]
        return np.take(events, np.argsort(-events["score"], kind="stable"))


class Verification(ClassQuestions):
    """A walk through the events of one class that the model found. It carries on wherever it was left.

    A long event is asked about in parts. One yes confirms all of it, and a no removes just that part.
    """

    purpose = "verify"
    reason = "a detected event"

    def __init__(self, workspace: Workspace, queue: ClipQueue, events: EventList, label: str) -> None:
        super().__init__(workspace, queue, label)
        self._events = events

    def progress(self) -> VerificationProgress:
        """How many events have been confirmed, rejected and left unsure, and how many wait."""
        events, account = self._events.of_class(self.class_id), self._queue.log.read()
        answered = events[np.isin(events["recording"], list(account.recordings))]
        said = Counter(self._verdict(account, _parts(event)) for event in answered)
        left = len(events) - len(answered) + said.pop(None, 0)
        said.update(self._of_earlier_events(account, answered))
        return VerificationProgress(left + said.total(), said["yes"], said["no"], said["unsure"], left)

    def _waiting(self) -> Iterator[Stretch]:
        events, account = self._events.of_class(self.class_id), self._queue.log.read()
        return (
            next(part for part in parts if account.verdict(part, self.class_id) is None)
            for parts in map(_parts, events)
            if self._verdict(account, parts) is None
        )

    def _verdict(self, account: Account, parts: list[Stretch]) -> Verdict | None:
        said = {account.verdict(part, self.class_id) for part in parts}
        if "yes" in said:
            return "yes"
        if None in said:
            return None
        return "unsure" if "unsure" in said else "no"

    def _of_earlier_events(self, account: Account, events: NDArray[Any]) -> Iterator[Verdict | None]:
        """The verdicts on verified stretches that are no event of today's model."""
        verified = {
            each.stretch
            for each in account.statements
            if each.answer.purpose == "verify" and self.class_id in each.answer.verdicts
        }
        for stretch in verified:
            same_recording = events[events["recording"] == stretch.recording_id]
            overlapping = (same_recording["start_s"] < stretch.end_s) & (
                same_recording["end_s"] > stretch.start_s
            )
            if not overlapping.any() and (verdict := account.verdict(stretch, self.class_id)):
                yield verdict


def _parts(event: Any) -> list[Stretch]:
    recording_id, start_s, end_s = event.tolist()[:3]
    count = max(1, int(-((start_s - end_s) // LONGEST_CLIP_S)))
    cuts = [start_s + (end_s - start_s) * at / count for at in range(count + 1)]
    return [Stretch.of(recording_id, *pair) for pair in pairwise(cuts)]
