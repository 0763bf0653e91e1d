"""Confirm or reject each detected event, from the highest score down."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.project.answers.log import Ledger
from earmark.project.core.clip import Stretch
from earmark.project.labelling.questions import Questions
from earmark.project.results.detecting import detect

LONGEST_CLIP_S = 10.0


@dataclass(frozen=True)
class Progress:
    """In events, since the walk began."""

    total: int
    confirmed: int
    rejected: int
    unsure: int
    left: int


class Verification(Questions):
    """A walk through the events of one class that nobody had confirmed when it began.

    A long event is asked about in parts. One yes confirms all of it, and a no removes just that part.
    """

    purpose = "verify"
    reason = "a detected event"

    def progress(self) -> Progress:
        self._prepare()
        with self.project.labelling.ledger() as ledger:
            said = [self._verdict(ledger, parts) for parts in self._touched(ledger)]
        counts = [said.count(verdict) for verdict in ("yes", "no", "unsure")]
        return Progress(len(self._events), counts[0], counts[1], counts[2], len(self._events) - sum(counts))

    @cached_property
    def _events(self) -> NDArray[Any]:
        """`EVENT` records that name recordings by id, the best first."""
        found = detect(self.project)
        events = found.records[found.records["label"] == found.classes.index(self.label)]
        events = events[~events["confirmed"]]
        events["recording"] = np.array([each.id for each in found.recordings])[events["recording"]]
        return np.take(events, np.argsort(-events["score"], kind="stable"))

    def _prepare(self) -> None:
        _ = self._events

    def _waiting(self, ledger: Ledger) -> Iterator[Stretch]:
        for parts in map(_parts, self._events):
            if self._verdict(ledger, parts) is None:
                yield next(part for part in parts if self.class_id not in ledger.in_force.get(part, ()))

    def _touched(self, ledger: Ledger) -> Iterator[list[Stretch]]:
        """The events that begin where an answer does. Parts are asked in order, so no other is settled."""
        answered = [stretch.recording_id for stretch in ledger.in_force]
        events = self._events[np.isin(self._events["recording"], answered)]
        starts = [complex(recording_id, start_s) for recording_id, start_s, _ in ledger.in_force]
        return map(_parts, events[np.isin(events["recording"] + 1j * events["start_s"], starts)])

    def _verdict(self, ledger: Ledger, parts: list[Stretch]) -> str | None:
        said = {ledger.in_force.get(part, {}).get(self.class_id) for part in parts}
        return next(verdict for verdict in ("yes", None, "unsure", "no") if verdict in said)


def _parts(event: Any) -> list[Stretch]:
    recording_id, start_s, end_s = event.tolist()[:3]
    count = max(1, int(-((start_s - end_s) // LONGEST_CLIP_S)))
    cuts = [start_s + (end_s - start_s) * at / count for at in range(count + 1)]
    return [Stretch.of(recording_id, *pair) for pair in pairwise(cuts)]
