"""Other models' detections, imported as suggestions, that wait for a person to check them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from earmark.project.answers.log import AnswerLog
from earmark.project.core.clip import Clip, Stretch
from earmark.project.core.workspace import Workspace
from earmark.store.classes import name_key


class _Suggested(NamedTuple):
    label: str
    stretches: dict[Stretch, None]  # the likeliest first


class Suggestions:
    def __init__(self, workspace: Workspace, log: AnswerLog) -> None:
        self._store, self._log = workspace.store, log
        self._read: tuple[object, dict[str, _Suggested]] = (None, {})

    def exist(self) -> bool:
        """Whether any have been imported."""
        return self._store.answers.has_suggestions()

    def waiting(self) -> dict[str, int]:
        """For each suggested label, how many of its suggestions nobody has answered or skipped."""
        return {each.label: sum(1 for _ in self._unchecked(*each)) for each in self._by_key().values()}

    def clips(self, label: str) -> Iterator[Clip]:
        """Those of one label, the likeliest first."""
        for stretch in self._unchecked(*self._by_key().get(name_key(label), (label, {}))):
            recording = self._store.recordings.get(stretch.recording_id)
            if recording.standing == "current":
                yield Clip(recording, stretch.start_s, stretch.end_s, "another model suggested it")

    def _unchecked(self, label: str, stretches: Iterable[Stretch]) -> Iterator[Stretch]:
        account = self._log.read()
        class_id = next((each.id for each in account.classes if name_key(each.name) == name_key(label)), None)
        for stretch in stretches:
            answered = class_id is not None and account.verdict(stretch, class_id) is not None
            if not answered and not account.is_skipped(stretch, class_id):
                yield stretch

    def _by_key(self) -> dict[str, _Suggested]:
        answers = self._store.answers
        sources = answers.batches(), self._store.classes.all()  # suggestions follow a class that is renamed
        if sources != self._read[0]:
            found: dict[str, _Suggested] = {}
            for each in answers.suggestions():
                suggested = found.setdefault(name_key(each.label), _Suggested(each.label, {}))
                suggested.stretches[Stretch.of(*each[:3])] = None
            self._read = sources, found
        return self._read[1]
