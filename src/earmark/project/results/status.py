"""Where a project stands."""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

from earmark.store import Skipped

if TYPE_CHECKING:
    from earmark.project.project import Project


@dataclass(frozen=True)
class Tally:
    name: str
    yes: int
    no: int
    unsure: int


@dataclass(frozen=True)
class Status:
    recordings: int
    hours: float
    windows: int
    labels: int  # answers that stand, imported ones included
    embedder: str | None
    embedder_note: str | None  # why it is not the first choice
    window_s: float | None
    hop_s: float | None
    method: str
    exclusive: bool
    classes: list[Tally]
    partial: bool
    skipped: list[Skipped]
    notes: list[tuple[str, str]]  # files that were indexed, but with something to know


def tallies(project: "Project") -> list[Tally]:
    """For each class, how many answered clips hold it and how many do not."""
    with project.labelling.ledger() as ledger:
        counts: Counter[tuple[int, str]] = Counter()
        for verdicts in ledger.in_force.values():
            counts.update(verdicts.items())
        return [
            Tally(name, counts[class_id, "yes"], counts[class_id, "no"], counts[class_id, "unsure"])
            for class_id, name in ledger.classes
        ]


def status(project: "Project") -> Status:
    store, settings, partial = project.store, project.settings, project.partial
    totals = store.recordings.totals()
    return Status(
        recordings=totals.recordings,
        hours=totals.duration_s / 3600,
        windows=totals.windows,
        labels=store.answers.count(),
        embedder=settings.embedder.name if settings.embedder else None,
        embedder_note=store.state.get("embedder_note"),
        window_s=settings.windowing.window_s,
        hop_s=settings.windowing.hop_s,
        method=project.method,
        exclusive=project.exclusive,
        classes=tallies(project),
        partial=partial,
        skipped=store.recordings.skipped(),
        notes=[(recording.file, recording.note or "") for recording in store.recordings.with_notes()],
    )
