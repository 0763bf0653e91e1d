"""A queue of yes-or-no questions about one class, whose answers leave the model as it is."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import ClassVar

from earmark.project.core.clip import Clip, Stretch
from earmark.project.core.workspace import Workspace
from earmark.project.labelling.queue import ClipQueue
from earmark.store import Answer, Purpose, Verdict


class ClassQuestions(ABC):
    purpose: ClassVar[Purpose]
    reason: ClassVar[str]

    def __init__(self, workspace: Workspace, queue: ClipQueue, label: str) -> None:
        self._workspace, self._queue = workspace, queue
        self.class_id, self.label = workspace.sound_class(label)

    def __iter__(self) -> Iterator[Clip]:
        """The next clip, again and again. Answer each before taking another."""
        return iter(self.next_clip, None)

    def next_clip(self, *, person: str = "") -> Clip | None:
        """None once there are no more."""
        return next(iter(self.next_clips(1, person=person)), None)

    def next_clips(self, n: int, *, person: str = "", keep: Sequence[Clip] | None = None) -> list[Clip]:
        """Up to `n` clips that nobody else holds. These and `keep` become all that `person` holds."""
        kept, recordings = {clip.stretch: clip for clip in keep or ()}, self._workspace.store.recordings

        def find() -> Iterator[Clip]:
            waiting = (
                Clip(recordings.get(each.recording_id), each.start_s, each.end_s, self.reason)
                for each in self._waiting()
                if each not in kept
            )
            return chain(kept.values(), (clip for clip in waiting if clip.recording.standing == "current"))

        held = self._queue.hold(find, person, len(kept) + n)
        return [clip for clip in held if clip.stretch not in kept][:n]

    def answer(self, clip: Clip, present: bool | None, *, person: str = "", key: str | None = None) -> Answer:
        """Say whether the clip holds the class, or None if you cannot tell. `Project.undo` takes it back."""
        if present not in (True, False, None):
            raise TypeError(f"An answer about {self.label} is True, False or None, not {present!r}.")
        verdict: Verdict = "unsure" if present is None else "yes" if present else "no"
        verdicts = {self.class_id: verdict}
        return self._queue.save(Answer(*clip.stretch, verdicts, person, self.purpose, clip.reason, key))

    @abstractmethod
    def _waiting(self) -> Iterator[Stretch]:
        """What is still to be asked, in order. Slow work is done at the call, before any clip is held."""
