"""Other models' detections, imported as suggestions, that wait for a person to check them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from earmark.project.clip import Clip, Stretch
from earmark.store.classes import name_key

if TYPE_CHECKING:
    from earmark.project.project import Project


class Suggestions:
    def __init__(self, project: "Project") -> None:
        self._project = project
        self._read: tuple[object, dict[str, dict[Stretch, None]]] = (None, {})

    def waiting(self) -> dict[str, int]:
        """For each suggested label, how many of its suggestions nobody has answered or skipped."""
        return {label: sum(1 for _ in self._unchecked(label)) for label in self._by_label()}

    def clips(self, label: str) -> Iterator[Clip]:
        """Those of one label, the likeliest first."""
        for stretch in self._unchecked(label):
            recording = self._project.store.recordings.get(stretch.recording_id)
            yield Clip(recording, stretch.start_s, stretch.end_s, "another model suggested it")

    def _unchecked(self, label: str) -> Iterator[Stretch]:
        with self._project.labelling.ledger() as ledger:
            ids = {name_key(name): class_id for class_id, name in ledger.classes}
        for spelling, stretches in self._by_label().items():
            if name_key(spelling) == name_key(label):
                for stretch in stretches:
                    answered = ids.get(name_key(label)) in ledger.in_force.get(stretch, ())
                    if not answered and (stretch in ledger.in_force or stretch not in ledger.untaught):
                        yield stretch

    def _by_label(self) -> dict[str, dict[Stretch, None]]:
        answers = self._project.store.answers
        if (batches := answers.batches()) != self._read[0]:
            by_label: dict[str, dict[Stretch, None]] = defaultdict(dict)
            for suggestion in answers.suggestions():
                by_label[suggestion.label][Stretch.of(*suggestion[:3])] = None
            self._read = batches, by_label
        return self._read[1]
