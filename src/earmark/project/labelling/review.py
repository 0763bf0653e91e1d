"""Answers as people read them: by class name, filtered, and with the doubtful ones marked."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from earmark.project.answers.log import stretch_of
from earmark.project.core.clip import Clip
from earmark.store import Purpose, Verdict

if TYPE_CHECKING:
    from earmark.project.project import Project

_MAX_DOUBTED = 50


@dataclass(frozen=True)
class Given:
    """One answer that stands."""

    id: int
    clip: Clip
    verdicts: dict[str, Verdict]
    person: str
    purpose: Purpose
    at: str
    doubted: bool = False  # the model finds it hard to believe
    disputed: bool = False  # someone else said otherwise

    @property
    def present(self) -> list[str]:
        return [name for name, said in self.verdicts.items() if said == "yes"]


class Page(NamedTuple):
    total: int
    answers: list[Given]


def answers(
    project: "Project",
    *,
    label: str | None = None,
    person: str | None = None,
    recording_id: int | None = None,
    doubted_first: bool = False,
    offset: int = 0,
    limit: int | None = None,
) -> Page:
    """The newest first. With `label`, those that say that it is there."""
    class_id = None if label is None else project.store.classes.ids([label])[0]
    with project.labelling.ledger() as ledger:
        found = [
            answer
            for answer in reversed(ledger.answers.values())
            if answer.purpose != "skip"
            and person in (None, answer.person)
            and recording_id in (None, answer.recording_id)
            and (class_id is None or ledger.verdicts(answer).get(class_id) == "yes")
            and not ledger.corrected(answer)
        ]
        doubted: dict[object, int] = {}
        if doubted_first:
            doubted = {
                stretch: rank
                for rank, stretch in enumerate(project.labelling.doubted(_MAX_DOUBTED))
                if ledger.by_stretch[stretch][-1].purpose != "review"  # it has had its second listen
            }
            disputed = {s for s, given in ledger.by_stretch.items() if len(given) > 1 and ledger.disputed(s)}
            found.sort(
                key=lambda answer: (
                    doubted.get(stretch_of(answer), _MAX_DOUBTED),
                    stretch_of(answer) not in disputed,
                )
            )
        shown = found[offset:][:limit]
        recordings = {each: project.store.recordings.get(each) for each in {a.recording_id for a in shown}}
        return Page(
            len(found),
            [
                Given(
                    answer.id,
                    Clip(recordings[answer.recording_id], answer.start_s, answer.end_s, answer.reason),
                    ledger.named(ledger.verdicts(answer)),
                    answer.person,
                    answer.purpose,
                    answer.at,
                    stretch_of(answer) in doubted,
                    ledger.disputed(stretch_of(answer)),
                )
                for answer in shown
            ],
        )
