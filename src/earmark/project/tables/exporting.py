"""The answers in force, as a table that other tools read and that Earmark takes back unchanged."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from earmark.files import StrPath
from earmark.formats import Event, check_format, write_answers, write_events
from earmark.project.core.clip import Clip

if TYPE_CHECKING:
    from earmark.project.project import Project


class Said(NamedTuple):
    """What stands for one clip, once conflicts are settled."""

    clip: Clip
    present: tuple[str, ...]
    absent: tuple[str, ...]
    unsure: tuple[str, ...]
    people: str


@dataclass
class Exported:
    count: int = 0  # of rows, or of clips
    notes: list[str] = field(default_factory=list)


def export_labels(project: "Project", path: StrPath, *, format: str = "csv") -> Exported:
    """Write the answers. CSV holds every yes, no and unsure; the other formats only have room for a yes."""
    format = check_format(format, path)
    project.guard_output(path)
    exported = Exported()
    answers = standing_answers(project, exported)
    events = (event for said in answers for event in _events(said))
    if format == "csv":
        exported.count = write_answers(events, path)
    else:
        durations = {said.clip.file: said.clip.recording.duration_s for said in answers}
        heard = (event for event in events if event.label)
        exported.count = write_events(heard, path, format, durations=durations)
    return exported


def standing_answers(project: "Project", exported: Exported) -> list[Said]:
    """In order of file and time. Those whose recording has been replaced are noted and left out."""
    answers, waiting = [], 0
    with project.labelling.ledger() as ledger:
        recordings = {recording.id: recording for recording in project.store.recordings.all(None)}
        for stretch, verdicts in ledger.in_force.items():
            recording, named = recordings[stretch.recording_id], ledger.named(verdicts)
            if recording.standing == "replaced":
                waiting += 1
            elif named:
                present, absent, unsure = (
                    tuple(name for name, verdict in named.items() if verdict == wanted)
                    for wanted in ("yes", "no", "unsure")
                )
                people = {each.person for each in ledger.by_stretch[stretch] if each.person and each.verdicts}
                clip = Clip(recording, stretch.start_s, stretch.end_s)
                answers.append(Said(clip, present, absent, unsure, "; ".join(sorted(people))))
    if waiting:
        exported.notes.append(f"Answers left out, as other audio now has their file's name: {waiting:,}.")
    return sorted(answers, key=lambda said: (said.clip.file, said.clip.start_s, said.clip.end_s))


def _events(said: Said) -> Iterator[Event]:
    clip = said.clip
    for label in said.present or [None]:
        yield Event(
            *(clip.file, clip.start_s, clip.end_s, label),
            site=clip.site,
            clock=clip.clock,
            path=str(clip.path),
            high_hz=clip.recording.rate_hz / 2,
            absent=said.absent,
            unsure=said.unsure,
            person=said.people,
        )
