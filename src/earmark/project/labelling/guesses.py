"""What the model makes of particular clips, and the clips that it is surest of."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from earmark.formats import Event
from earmark.learning.candidates import highest_rows
from earmark.learning.classifier import Classifier
from earmark.learning.pool import Floats, blocks
from earmark.project.answers.account import Account
from earmark.project.core.clip import Clip
from earmark.project.core.pool import StoredPool
from earmark.project.core.workspace import Workspace
from earmark.project.model.snapshot import Snapshot
from earmark.project.results.detecting import timeline

_SPARE_ROWS = 500  # beyond those that are answered, for those that other people hold


def about(workspace: Workspace, classifier: Classifier, clip: Clip) -> list[tuple[str, float]]:
    """Each class with its probability, the likeliest first."""
    scores = _scores(workspace.pool, classifier, [clip])
    pairs = zip(workspace.class_names, scores[0].tolist(), strict=True) if len(scores) else ()
    return sorted(pairs, key=lambda pair: -pair[1])


def mostly(workspace: Workspace, classifier: Classifier, clips: Sequence[Clip], label: str) -> bool:
    """Whether the model finds the class in more than half of these clips."""
    found = classifier.decide(_scores(workspace.pool, classifier, clips))[:, workspace.column(label)]
    return bool(found.sum() > len(clips) / 2)


def unanswered(account: Account, clips: Iterable[Clip], class_id: int) -> Iterator[Clip]:
    """Those that nobody has skipped, or answered for this class."""
    for clip in clips:
        if account.verdict(clip.stretch, class_id) is None and not account.is_skipped(clip.stretch, class_id):
            yield clip


def likeliest(workspace: Workspace, classifier: Classifier, label: str) -> Iterator[Clip]:
    """The windows that score highest for a class: enough that some are unanswered."""
    pool, column = workspace.pool, np.array([workspace.column(label)])
    scored = ((low, classifier.screen(pool, low, high, column)) for low, high in blocks(0, len(pool), 2**18))
    rows = highest_rows(scored, workspace.store.answers.count() + _SPARE_ROWS)[:, 0]
    return (
        clip for low, high in blocks(0, len(rows), 32) for clip in pool.clips(rows[low:high], "likeliest")
    )


class Lane(NamedTuple):
    label: str  # a class, or the label for sounds like none of the exclusive classes
    scores: Floats  # the highest in each equal part of the recording
    events: list[Event]


def lanes(workspace: Workspace, snapshot: Snapshot, recording_id: int, *, parts: int) -> list[Lane]:
    """A recording's scores and events, for each class that was taught: the most active first."""
    found = timeline(workspace, snapshot, recording_id)
    cuts = np.linspace(0, len(found.scores), min(parts, len(found.scores)), endpoint=False).astype(int)
    peaks = np.maximum.reduceat(found.scores, cuts)
    every = [
        Lane(name, peaks[:, column], [event for event in found.events if event.label == name])
        for column, name in enumerate(snapshot.class_names)
        if snapshot.taught[column]
    ]
    if unknown := [event for event in found.events if event.label == snapshot.unknown_label]:
        every.append(Lane(snapshot.unknown_label, np.zeros(1, np.float32), unknown))
    return sorted(every, key=lambda lane: (-len(lane.events), -lane.scores.max()))


def _scores(pool: StoredPool, classifier: Classifier, clips: Sequence[Clip]) -> Floats:
    rows = [row for clip in clips if (row := pool.row_of(clip.stretch)) is not None]
    return classifier.at(pool, np.array(rows, np.int64))
