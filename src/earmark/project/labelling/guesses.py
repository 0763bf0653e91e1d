"""What the model makes of particular clips, and the clips that it is surest of."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from earmark.learning.candidates import highest_rows
from earmark.learning.pool import Floats, blocks
from earmark.project.core.clip import Clip

if TYPE_CHECKING:
    from earmark.formats import Event
    from earmark.project.project import Project

_SPARE_ROWS = 500  # beyond those that are answered, for those that other people hold


def about(project: "Project", clip: Clip) -> list[tuple[str, float]]:
    """Each class with its probability, the likeliest first."""
    scores = _scores(project, [clip])
    pairs = zip(project.classes, scores[0].tolist(), strict=True) if len(scores) else ()
    return sorted(pairs, key=lambda pair: -pair[1])


def mostly(project: "Project", clips: Sequence[Clip], label: str) -> bool:
    """Whether the model finds the class in more than half of these clips."""
    if not clips or not has_example(project, label):
        return False
    found = project.classifier().decide(_scores(project, clips))[:, project.column(label)]
    return bool(found.sum() > len(clips) / 2)


def has_example(project: "Project", label: str) -> bool:
    (class_id,) = project.store.classes.ids([label])
    with project.labelling.ledger() as ledger:
        return any(verdicts.get(class_id) == "yes" for verdicts in ledger.settled.values())


def unanswered(project: "Project", clips: Iterable[Clip], label: str) -> Iterator[Clip]:
    """Those that nobody has skipped, or answered for this class."""
    (class_id,) = project.store.classes.ids([label])
    for clip in clips:
        with project.labelling.ledger() as ledger:
            said = ledger.in_force.get(clip.stretch, {})
            known = class_id in said or (project.exclusive and "yes" in said.values())
            done = known or clip.stretch in ledger.untaught
        if not done:
            yield clip


def likeliest(project: "Project", label: str) -> Iterator[Clip]:
    """The unanswered windows that score highest for a class, from a scan of the whole pool."""
    pool, column = project.pool, np.array([project.column(label)])
    if not len(pool):
        return iter(())
    classifier = project.classifier()
    scored = ((low, classifier.screen(pool, low, high, column)) for low, high in blocks(0, len(pool), 2**18))
    rows = highest_rows(scored, project.store.answers.count() + _SPARE_ROWS)[:, 0]
    clips = (
        clip for low, high in blocks(0, len(rows), 32) for clip in pool.clips(rows[low:high], "likeliest")
    )
    return unanswered(project, clips, label)


class Lane(NamedTuple):
    label: str
    scores: Floats  # the highest in each equal part of the recording
    events: "list[Event]"


def lanes(project: "Project", recording_id: int, *, most: int, parts: int) -> list[Lane]:
    """A recording's scores and events, for the classes with the most to show there."""
    from earmark.project.results.detecting import timeline

    taught = [(column, name) for column, name in enumerate(project.classes) if has_example(project, name)]
    if not taught or not project.pool.rows_of(recording_id):
        return []
    found = timeline(project, recording_id)
    cuts = np.linspace(0, len(found.scores), min(parts, len(found.scores)), endpoint=False).astype(int)
    peaks = np.maximum.reduceat(found.scores, cuts)
    each = [Lane(name, peaks[:, at], [e for e in found.events if e.label == name]) for at, name in taught]
    shown = sorted(range(len(each)), key=lambda at: (-len(each[at].events), -each[at].scores.max()))[:most]
    return [each[at] for at in sorted(shown)]


def _scores(project: "Project", clips: Sequence[Clip]) -> Floats:
    pool = project.pool
    rows = [row for clip in clips if (row := pool.row_of(clip.stretch)) is not None]
    return project.classifier().at(pool, np.array(rows, np.int64))
