"""Giving answers and taking them back."""

from collections.abc import Sequence
from pathlib import Path

from earmark.errors import UsageError
from earmark.files import StrPath
from earmark.project.answers import answering
from earmark.project.answers.account import Account
from earmark.project.api.base import ProjectBase
from earmark.project.core.clip import Clip
from earmark.project.core.workspace import name_list
from earmark.project.model import examples
from earmark.store import Answer, Purpose


class AnswerMethods(ProjectBase):
    def answer(
        self,
        clip: Clip,
        present: Sequence[str],
        *,
        unsure: Sequence[str] = (),
        asked: Sequence[str] | None = None,
        band_hz: tuple[float, float] | None = None,
        person: str = "",
        key: str | None = None,
        purpose: Purpose = "label",
        corrects: int | None = None,
    ) -> Answer:
        """Say which classes a clip holds. The others of those `asked` (all, by default) are absent.

        The answer is on disk when this returns. A second call with the same `key` changes nothing. `band_hz`
        is the sound's lowest and highest frequency. `corrects` is the id of an answer that this one puts
        right: for the classes that it changes, it replaces what anybody said before.
        """
        low_hz, high_hz = band_hz or (None, None)
        if band_hz and not 0 <= band_hz[0] < band_hz[1] < float("inf"):
            raise UsageError(f"A band runs from a lower frequency to a higher one, unlike {band_hz}.")
        verdicts = answering.verdicts_of(self._workspace, present, unsure, asked)
        answer = Answer(*clip.stretch, verdicts, person, purpose, clip.reason, key, None, low_hz, high_hz)
        if corrects is not None or purpose == "review":
            answer = answering.as_correction(answer, self._log.read(), corrects)
        return self._queue.save(answer)

    def skip(
        self, clip: Clip, *, label: str | None = None, person: str = "", key: str | None = None
    ) -> Answer:
        """Say nothing of a clip, and never be asked about it again; with `label`, only for that class."""
        skipped = None if label is None else tuple(self.store.classes.ids([label]))
        return self._queue.save(Answer(*clip.stretch, {}, person, "skip", clip.reason, key, skipped=skipped))

    def undo(
        self, answer: Answer | int | None = None, *, person: str = "", key: str | None = None
    ) -> Clip | None:
        """Withdraw this answer or skip, the one with `key`, or else `person`'s last. Give its clip."""
        if key is not None:
            answer = self.store.answers.with_key(key)
            if answer is None:
                return None
        gone = self.store.answers.withdraw(answer.id if isinstance(answer, Answer) else answer, person=person)
        return gone and Clip(
            self.store.recordings.get(gone.recording_id), gone.start_s, gone.end_s, gone.reason
        )

    def add_example(
        self,
        path: StrPath,
        present: Sequence[str],
        *,
        start_s: float | None = None,
        person: str = "",
        key: str | None = None,
    ) -> Clip:
        """Teach from a file outside the pool: its window from `start_s`, or else its loudest."""
        present = name_list(present)
        self.store.classes.ids(present)  # an unknown class is refused before any audio is kept
        clip = examples.keep(self._workspace, Path(path), start_s)
        asked = None if self._workspace.exclusive else present
        self.answer(clip, present, asked=asked, person=person, key=key)
        return clip

    def answer_count(self) -> int:
        """How many answers have been given or imported, and not withdrawn."""
        return self.store.answers.count()

    def account(self) -> Account:
        """What the answers say now, once they have been settled against each other."""
        return self._log.read()
