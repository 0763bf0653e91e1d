"""How far the labelling has come: the project's size, how fast predictions still change, and what to do."""

import threading
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from earmark.learning.candidates import sample_rows
from earmark.learning.engine import Engine
from earmark.learning.pool import Flags
from earmark.project.model.evidence import LABELS, evidence, lesson
from earmark.project.results.status import Tally
from earmark.store.recordings import Totals

if TYPE_CHECKING:
    from earmark.project.project import Project

SETTLED = 0.1  # the share of detections that may change in a step, once the model has settled

_ENOUGH_EXAMPLES = 5
_PATIENCE = 30  # answers without an example before a search is advised
_LEAST_STEP, _MOST_STEPS = 5, 10
_RUNS, _RUN_ROWS = 200, 100  # the windows whose predictions are followed; runs are quick to score


class Size:
    """The project's totals, counted again only when indexing has changed them."""

    def __init__(self, project: "Project") -> None:
        self._project = project
        self._counted: tuple[object, Totals, int] | None = None

    def __call__(self, *, indexing: bool) -> tuple[Totals, int]:
        """The totals, and the number of skipped files."""
        store = self._project.store
        revision = store.vectors.revision, indexing, store.state.get("indexing_complete")
        if self._counted is None or self._counted[0] != revision:
            self._counted = revision, store.recordings.totals(), len(store.recordings.skipped())
        return self._counted[1:]


class Step(NamedTuple):
    """Of the detections before or after the answers from `after` to `answers`, the share that changed."""

    after: int
    answers: int
    changed: float | None  # None where nothing was detected


class Settling:
    """Replays the answers a step at a time, so the curve is the same however and wherever they were given."""

    def __init__(self, project: "Project") -> None:
        self._project = project
        self._lock = threading.Lock()
        self._setting: object = None
        self._detected: dict[int, Flags] = {}

    def steps(self) -> list[Step]:
        project, pool = self._project, self._project.pool
        with project.labelling.ledger() as ledger:
            ids = [class_id for class_id, _ in ledger.classes]
            taught = [
                (stretch, tuple(LABELS[verdicts.get(each, "unsure")] for each in ids))
                for stretch, verdicts in ledger.settled.items()
                if pool.rows_of(stretch.recording_id)
            ]
        step = _LEAST_STEP
        while len(taught) > step * (_MOST_STEPS + 1):
            step *= 2
        counts = range(step, len(taught) + 1, step)
        if len(counts) < 2 or not ids:
            return []
        with self._lock:
            setting = pool, len(pool), project.exclusive, project.method
            known = self._detected if setting == self._setting else {}
            keys = [hash(tuple(taught[:n])) for n in counts]
            if missing := [(n, key) for n, key in zip(counts, keys, strict=True) if key not in known]:
                engine = Engine(pool, len(ids), exclusive=project.exclusive, method=project.method)
                lessons = [lesson(pool, stretch, np.array(labels, np.int8)) for stretch, labels in taught]
                for n, key in missing:
                    engine.teach(evidence(lessons[:n], len(ids)))
                    known[key] = _detections(engine)
            self._setting, self._detected = setting, {key: known[key] for key in keys}
            changes = [_changed(known[before], known[after]) for before, after in pairwise(keys)]
        return [Step(n - step, n, changed) for n, changed in zip(counts[1:], changes, strict=True)]


def _detections(engine: Engine) -> Flags:
    classifier, size = engine.classifier(), len(engine.pool)
    starts = sample_rows(-(-size // _RUN_ROWS), _RUNS, 0) * _RUN_ROWS
    scores = [classifier.scan(engine.pool, start, min(start + _RUN_ROWS, size)) for start in starts.tolist()]
    return classifier.decide(np.concatenate(scores))


def _changed(before: Flags, after: Flags) -> float | None:
    detected = int((before | after).any(axis=1).sum())
    return int((before != after).any(axis=1).sum()) / detected if detected else None


@dataclass(frozen=True)
class Advice:
    action: Literal["search", "label", "audit"]
    label: str | None
    text: str


def advice(tallies: list[Tally], steps: list[Step]) -> Advice:
    """What to do next, short of the audit, which gives its own advice."""
    poorest = min(tallies, key=lambda tally: tally.yes)
    if not poorest.yes and poorest.no >= _PATIENCE:
        text = "It has not turned up yet. A search by name or from a file finds a rare sound sooner."
        return Advice("search", poorest.name, text)
    if poorest.yes < _ENOUGH_EXAMPLES:
        text = f"It has {poorest.yes} of the {_ENOUGH_EXAMPLES} or so examples that make a fair start."
        return Advice("label", poorest.name, text)
    recent = [step.changed for step in steps[-2:]]
    if len(recent) < 2 or any(changed is None or changed > SETTLED for changed in recent):
        return Advice(
            "label", None, "Your answers are still changing what the model finds, so each one counts."
        )
    return Advice("audit", None, "The model has settled. Only an audit can tell you how good it is.")


def people(project: "Project") -> dict[str, int]:
    """How many answers each person has given, the busiest first."""
    with project.labelling.ledger() as ledger:
        given = Counter(answer.person for answer in ledger.answers.values() if answer.purpose != "skip")
    return dict(given.most_common())
