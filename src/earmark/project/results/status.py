"""Where a project stands."""

from dataclasses import dataclass

from earmark.project.answers.account import Account
from earmark.project.answers.log import AnswerLog
from earmark.project.core.workspace import Workspace
from earmark.store import Skipped


@dataclass(frozen=True)
class ClassCount:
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
    classes: list[ClassCount]
    partial: bool
    skipped: list[Skipped]
    notes: list[tuple[str, str]]  # files that were indexed, but with something to know


def class_counts(account: Account) -> list[ClassCount]:
    """For each class, how many answered clips hold it and how many do not."""
    counts = account.counts
    return [
        ClassCount(name, counts[class_id, "yes"], counts[class_id, "no"], counts[class_id, "unsure"])
        for class_id, name in account.classes
    ]


def status(workspace: Workspace, log: AnswerLog) -> Status:
    store, settings, partial = workspace.store, workspace.settings, workspace.partial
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
        method=workspace.method,
        exclusive=workspace.exclusive,
        classes=class_counts(log.read()),
        partial=partial,
        skipped=store.recordings.skipped(),
        notes=[(recording.file, recording.note or "") for recording in store.recordings.with_notes()],
    )
