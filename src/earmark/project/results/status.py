"""Where a project stands."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from earmark import embedders
from earmark.project.answers.account import Account
from earmark.project.answers.counts import count_answers
from earmark.project.core.workspace import Workspace
from earmark.project.indexing.coverage import Coverage, coverage
from earmark.store import Skipped, SoundClass, Verdict
from earmark.store.recordings import SetAside

_OLDER_INDEX = (
    "Some recordings were indexed by an earlier Earmark. Run `earmark index` to correct their clocks and "
    "sites and to look for faults in them. They are not embedded again."
)


@dataclass(frozen=True)
class ClassCount:
    """How many answered clips hold a class, lack it, or left people unsure."""

    name: str
    yes: int
    no: int
    unsure: int


@dataclass(frozen=True)
class Status(Coverage):
    """What a project holds, with its recordings' `sites`, `clocks` and `faults`."""

    recordings: int
    hours: float
    windows: int
    labels: int  # answers that stand, imported ones included
    embedder: str | None
    embedder_note: str | None  # why it is not the first choice
    window_s: float | None
    hop_s: float | None
    channel: int | None  # None for their average
    speed: float
    method: str
    exclusive: bool
    classes: list[ClassCount]
    partial: bool
    skipped: list[Skipped]
    notes: list[tuple[str, str]]  # files that were indexed, but with something to know
    set_aside: list[SetAside]  # answered recordings that were replaced or deleted
    upgrades: list[str]  # how a project that an earlier Earmark indexed can be brought up to date


def status(workspace: Workspace) -> Status:
    """See `Project.status`."""
    store, settings, partial = workspace.store, workspace.settings, workspace.partial
    totals = store.recordings.totals()
    is_older = settings.embedder is not None and store.recordings.count_unmeasured() > 0
    upgrades = [_OLDER_INDEX if is_older else None, embedders.upgrade_note(settings.embedder)]
    return Status(
        **vars(coverage(store)),
        recordings=totals.recordings,
        hours=totals.duration_s / 3600,
        windows=totals.windows,
        labels=store.answers.count(),
        embedder=settings.embedder.name if settings.embedder else None,
        embedder_note=store.state.get("embedder_note"),
        window_s=settings.windowing.window_s,
        hop_s=settings.windowing.hop_s,
        channel=settings.windowing.channel,
        speed=settings.windowing.speed,
        method=workspace.method,
        exclusive=workspace.exclusive,
        classes=_by_class(count_answers(store), store.classes.all()),
        partial=partial,
        skipped=store.recordings.skipped(),
        notes=[(recording.file, recording.note or "") for recording in store.recordings.with_notes()],
        set_aside=store.recordings.set_aside(),
        upgrades=list(filter(None, upgrades)),
    )


def class_counts(account: Account) -> list[ClassCount]:
    """For each class, how many answered clips hold it and how many do not."""
    return _by_class(account.counts, account.classes)


def _by_class(counts: Mapping[tuple[int, Verdict], int], classes: Iterable[SoundClass]) -> list[ClassCount]:
    return [
        ClassCount(name, counts[class_id, "yes"], counts[class_id, "no"], counts[class_id, "unsure"])
        for class_id, name in classes
    ]
