"""The answers in force, as a table that other tools read and that Earmark takes back unchanged."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from earmark.files import StrPath
from earmark.formats import Event, check_format, write_answers, write_events
from earmark.project.answers.account import Account
from earmark.project.core.clip import Clip, Stretch
from earmark.project.core.workspace import Workspace
from earmark.project.tables.statements import Band
from earmark.store import Verdict


class Said(NamedTuple):
    """What stands for one clip, once conflicts are settled."""

    clip: Clip
    present: tuple[str, ...]
    absent: tuple[str, ...]
    unsure: tuple[str, ...]
    people: str
    band: Band


@dataclass
class Exported:
    """How much was written, and what the user should know of it."""

    count: int = 0  # of rows, or of clips
    notes: list[str] = field(default_factory=list)


def export_labels(workspace: Workspace, account: Account, path: StrPath, *, format: str = "csv") -> Exported:
    """Write the answers. CSV holds every yes, no and unsure; the other formats only have room for a yes."""
    format = check_format(format, path)
    workspace.guard_output(path)
    exported = Exported()
    answers = standing_answers(workspace, account, exported)
    events = (event for said in answers for event in _events(said, workspace.windowing.channel))
    if format == "csv":
        exported.count = write_answers(events, path)
    else:
        durations = {said.clip.file: said.clip.recording.duration_s for said in answers}
        heard = (event for event in events if event.label)
        exported.count = write_events(heard, path, format, durations=durations)
    return exported


def standing_answers(workspace: Workspace, account: Account, exported: Exported) -> list[Said]:
    """In order of file and time, whatever became of the audio."""
    verdicts: dict[tuple[Stretch, Band], dict[int, Verdict]] = defaultdict(dict)
    people: dict[tuple[Stretch, Band], set[str]] = defaultdict(set)
    for settled in account.settled():
        stretch, band = settled.stretch, (settled.answer.low_hz, settled.answer.high_hz)
        for class_id, verdict in settled.verdicts.items():
            # A label for a whole recording stays one, as its sound need not be in each part that is left.
            parts = [stretch[1:]] if settled.whole and verdict == "yes" else settled.parts
            for part in parts:
                key = Stretch(stretch.recording_id, *part), band
                verdicts[key][class_id] = verdict
                people[key].update(each.answer.person for each in settled.statements)

    recordings = {recording.id: recording for recording in workspace.store.recordings.all(None)}
    answers = []
    for (stretch, band), said in verdicts.items():
        if named := account.named(said):
            present, absent, unsure = (
                tuple(name for name, verdict in named.items() if verdict == wanted)
                for wanted in ("yes", "no", "unsure")
            )
            clip = Clip(recordings[stretch.recording_id], stretch.start_s, stretch.end_s)
            names = "; ".join(sorted(filter(None, people[stretch, band])))
            answers.append(Said(clip, present, absent, unsure, names, band))
    if replaced := sum(said.clip.recording.standing == "replaced" for said in answers):
        exported.notes.append(
            f"Answers about recordings that have since been changed or deleted are included: {replaced:,}."
        )
    return sorted(answers, key=lambda said: (said.clip.file, said.clip.start_s, said.clip.end_s))


def _events(said: Said, channel: int | None) -> Iterator[Event]:
    clip = said.clip
    for label in said.present or [None]:
        yield Event(
            *(clip.file, clip.start_s, clip.end_s, label),
            site=clip.site,
            clock=clip.clock,
            path=str(clip.path),
            low_hz=said.band[0],
            high_hz=said.band[1],
            channel=channel,
            rate_hz=clip.recording.rate_hz,
            absent=said.absent,
            unsure=said.unsure,
            person=said.people,
        )
