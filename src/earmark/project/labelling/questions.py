"""A queue of yes-or-no questions about one class, whose answers leave the model as it is."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, ClassVar

from earmark.project.answers.log import Ledger
from earmark.project.core.clip import Clip, Stretch
from earmark.store import Answer, Purpose

if TYPE_CHECKING:
    from earmark.project.project import Project


class Questions(ABC):
    purpose: ClassVar[Purpose]
    reason: ClassVar[str]

    def __init__(self, project: "Project", label: str) -> None:
        self.project = project
        self.class_id, self.label = project.store.classes.all()[project.column(label)]

    def __iter__(self) -> Iterator[Clip]:
        """The next clip, again and again. Answer each before taking another."""
        return iter(self.next_clip, None)

    def next_clip(self, *, person: str = "") -> Clip | None:
        """None once there are no more."""
        return next(iter(self.next_clips(1, person=person)), None)

    def next_clips(self, n: int, *, person: str = "", keep: Sequence[Clip] | None = None) -> list[Clip]:
        """Up to `n` clips that nobody else holds. These and `keep` become all that `person` holds."""
        self._prepare()
        project, kept = self.project, {clip.stretch: clip for clip in keep or ()}
        with project.labelling.ledger() as ledger:
            waiting = (project.clip(*each, self.reason) for each in self._waiting(ledger) if each not in kept)
            playable = (clip for clip in waiting if clip.recording.standing == "current")
            held = project.labelling.hold(chain(kept.values(), playable), person, len(kept) + n)
        return [clip for clip in held if clip.stretch not in kept][:n]

    def answer(self, clip: Clip, present: bool | None, *, person: str = "", key: str | None = None) -> Answer:
        """Say whether the clip holds the class, or None if you cannot tell. `Project.undo` takes it back."""
        if present not in (True, False, None):
            raise TypeError(f"An answer about {self.label} is True, False or None, not {present!r}.")
        asked = [self.label]
        return self.project.answer(
            clip,
            asked if present else [],
            unsure=asked if present is None else [],
            asked=asked,
            person=person,
            key=key,
            purpose=self.purpose,
        )

    @abstractmethod
    def _prepare(self) -> None:
        """Do any slow work that `_waiting` needs, while others can still answer."""

    @abstractmethod
    def _waiting(self, ledger: Ledger) -> Iterator[Stretch]:
        """What is still to be asked, in order."""
