"""A queue of yes-or-no questions about one class, whose answers leave the model as it is."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, ClassVar

from earmark.project.clip import Clip, Stretch
from earmark.project.holds import Holds
from earmark.project.ledger import Ledger
from earmark.store import Answer, Purpose

if TYPE_CHECKING:
    from earmark.project.project import Project


class Questions(ABC):
    """People who share one of these are never handed the same clip."""

    purpose: ClassVar[Purpose]
    reason: ClassVar[str]

    def __init__(self, project: "Project", label: str) -> None:
        self.project = project
        self.class_id, self.label = project.store.classes.all()[project.column(label)]
        self._holds = Holds()

    def __iter__(self) -> Iterator[Clip]:
        """The next clip, again and again. Answer each before taking another."""
        return iter(self.next_clip, None)

    def next_clip(self, *, person: str = "") -> Clip | None:
        """None once there are no more."""
        return next(iter(self.next_clips(1, person=person, keep=[])), None)

    def next_clips(self, n: int, *, person: str = "", keep: Sequence[Clip] | None = None) -> list[Clip]:
        """Up to `n` clips that nobody holds, now held for `person`. With `keep`, they let go of all others."""
        self._prepare()
        with self.project.labelling.ledger() as ledger:
            if keep is not None:
                self._holds.release_all(person)
                self._holds.take((clip.stretch for clip in keep), person)
            held = set(self._holds.current())
            free = (
                self.project.clip(*each, self.reason) for each in self._waiting(ledger) if each not in held
            )
            clips = list(islice((clip for clip in free if clip.recording.standing == "current"), n))
            self._holds.take((clip.stretch for clip in clips), person)
            return clips

    def answer(self, clip: Clip, present: bool | None, *, person: str = "", key: str | None = None) -> Answer:
        """Say whether the clip holds the class, or None if you cannot tell. `Project.undo` takes it back."""
        if present not in (True, False, None):
            raise TypeError(f"An answer about {self.label} is True, False or None, not {present!r}.")
        asked = [self.label]
        saved = self.project.answer(
            clip,
            asked if present else [],
            unsure=asked if present is None else [],
            asked=asked,
            person=person,
            key=key,
            purpose=self.purpose,
        )
        with self.project.labelling.ledger():
            self._holds.release(clip.stretch)
        return saved

    @abstractmethod
    def _prepare(self) -> None:
        """Do any slow work that `_waiting` needs, while others can still answer."""

    @abstractmethod
    def _waiting(self, ledger: Ledger) -> Iterator[Stretch]:
        """What is still to be asked, in order."""
