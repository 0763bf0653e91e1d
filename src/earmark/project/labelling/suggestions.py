"""Other models' detections, imported as suggestions, that wait for a person to check them."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from earmark.project.core.clip import Clip, Stretch
from earmark.store.classes import name_key

if TYPE_CHECKING:
    from earmark.project.project import Project


class _Suggested(NamedTuple):
    label: str
    stretches: dict[Stretch, None]  # the likeliest first


class Suggestions:
    def __init__(self, project: "Project") -> None:
        self._project = project
        self._read: tuple[object, dict[str, _Suggested]] = (None, {})

    def waiting(self) -> dict[str, int]:
        """For each suggested label, how many of its suggestions nobody has answered or skipped."""
        return {each.label: sum(1 for _ in self._unchecked(*each)) for each in self._by_key().values()}

    def clips(self, label: str) -> Iterator[Clip]:
        """Those of one label, the likeliest first."""
        for stretch in self._unchecked(*self._by_key().get(name_key(label), (label, {}))):
            recording = self._project.store.recordings.get(stretch.recording_id)
            if recording.standing == "current":
                yield Clip(recording, stretch.start_s, stretch.end_s, "another model suggested it")

    def _unchecked(self, label: str, stretches: Iterable[Stretch]) -> Iterator[Stretch]:
        with self._project.labelling.ledger() as ledger:
            class_id = next((id_ for id_, name in ledger.classes if name_key(name) == name_key(label)), None)
        for stretch in stretches:
            verdicts = ledger.in_force.get(stretch, {})
            skipped = not verdicts and stretch in ledger.untaught
            if class_id not in verdicts and not skipped:
                yield stretch

    def _by_key(self) -> dict[str, _Suggested]:
        answers = self._project.store.answers
        if (batches := answers.batches()) != self._read[0]:
            found: dict[str, _Suggested] = {}
            for each in answers.suggestions():
                suggested = found.setdefault(name_key(each.label), _Suggested(each.label, {}))
                suggested.stretches[Stretch.of(*each[:3])] = None
            self._read = batches, found
        return self._read[1]
