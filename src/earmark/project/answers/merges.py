"""What an answer says of today's classes, given that some were merged and that they may be exclusive."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from earmark.store import Merge, Verdict

Verdicts = Mapping[int, Verdict]  # by class id


@dataclass(frozen=True)
class ClassRules:
    """A class that others were merged into has several *parts*: itself, and each of those."""

    class_ids: tuple[int, ...]
    merges: tuple[Merge, ...]
    exclusive: bool

    def class_of(self, part: int) -> int:
        """The class that a part now belongs to."""
        return self._lineage(part)[-1]

    def parts_of(self, class_id: int) -> list[int]:
        return self._parts.get(class_id, [class_id])

    def by_part(self, verdicts: Verdicts, answer_id: int) -> Verdicts:
        """An answer's verdicts, with those that it implies.

        An answer about a merged class speaks for the parts that the class had by then. With exclusive
        classes, a yes is a no for the others.
        """
        if not self.merges and not self.exclusive:
            return verdicts
        implied = dict(verdicts)
        for merge in self._outermost_first:
            if answer_id > merge.after_answer and merge.into in implied:
                implied.setdefault(merge.class_id, implied[merge.into])
        present = {self.class_of(part) for part, verdict in implied.items() if verdict == "yes"}
        if self.exclusive and not present.isdisjoint(self.class_ids):
            others = (class_id for class_id in self.class_ids if class_id not in present)
            implied.update((part, "no") for class_id in others for part in self.parts_of(class_id))
        return implied

    def by_class(self, by_part: Verdicts) -> Verdicts:
        """Verdicts about parts, as verdicts about the classes that they make up."""
        if not self.merges:
            return by_part
        verdicts = {part: verdict for part, verdict in by_part.items() if part not in self._parents}
        for class_id, parts in self._parts.items():
            verdicts.pop(class_id, None)
            if verdict := merged_verdict(by_part.get(part) for part in parts):
                verdicts[class_id] = verdict
        return verdicts

    @cached_property
    def _parents(self) -> dict[int, int]:
        return {merge.class_id: merge.into for merge in self.merges}

    @cached_property
    def _parts(self) -> dict[int, list[int]]:
        parts: dict[int, list[int]] = {}
        for part in self._parents:
            class_id = self.class_of(part)
            parts.setdefault(class_id, [class_id]).append(part)
        return parts

    @cached_property
    def _outermost_first(self) -> list[Merge]:
        return sorted(self.merges, key=lambda merge: len(self._lineage(merge.class_id)))

    def _lineage(self, part: int) -> list[int]:
        lineage = [part]
        while lineage[-1] in self._parents:
            lineage.append(self._parents[lineage[-1]])
        return lineage


def merged_verdict(of_parts: Iterable[Verdict | None]) -> Verdict | None:
    """A merged class is present where any part is, and absent only where every part is.

    >>> merged_verdict(["no", "yes"]), merged_verdict(["no", "no"]), merged_verdict(["no", None])
    ('yes', 'no', None)
    """
    said = set(of_parts)
    if "yes" in said:
        return "yes"
    if "unsure" in said:
        return "unsure"
    return "no" if said == {"no"} else None
