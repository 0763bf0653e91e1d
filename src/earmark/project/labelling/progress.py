"""How far the labelling has come: the project's size, how fast predictions still change, and what to do."""

import threading
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from earmark.learning.candidates import sample_rows
from earmark.learning.classifier import Classifier
from earmark.learning.pool import Flags
from earmark.project.answers.account import Account
from earmark.project.core.pool import StoredPool
from earmark.project.core.workspace import Workspace
from earmark.project.model.training import Trainer
from earmark.project.results.status import ClassCount
from earmark.store.recordings import Totals

SETTLED = 0.1  # the share of detections that may change in a step, once the model has settled

_ENOUGH_EXAMPLES = 5
_PATIENCE = 30  # answers without an example before a search is advised
_LEAST_STEP, _MOST_STEPS = 5, 10
_RUNS, _RUN_ROWS = 200, 100  # the windows whose predictions are followed; runs are quick to score


class Size(NamedTuple):
    totals: Totals
    skipped: int  # files
    noted: int  # recordings with a note
    partial: bool


class SizeCounter:
    """The project's totals, counted again only when indexing has changed them."""

    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store
        self._counted: tuple[object, Size] | None = None

    def count(self, *, indexing: bool) -> Size:
        store = self._store
        complete = store.state.get("indexing_complete", True)
        revision = store.vectors.revision, indexing, complete
        if self._counted is None or self._counted[0] != revision:
            totals = store.recordings.totals()
            partial = totals.waiting > 0 or not complete
            skipped, noted = store.recordings.skipped(), store.recordings.with_notes()
            self._counted = revision, Size(totals, len(skipped), len(noted), partial)
        return self._counted[1]


class Step(NamedTuple):
    """Of the detections before or after the answers from `after` to `answers`, the share that changed."""

    after: int
    answers: int
    changed: float | None  # None where nothing was detected


class Settling:
    """Replays the answers a step at a time, so the curve is the same however and wherever they were given."""

    def __init__(self, trainer: Trainer) -> None:
        self._trainer = trainer
        self._lock = threading.Lock()
        self._detected: dict[str, Flags] = {}  # by the model's fingerprint

    def steps(self, pool: StoredPool, account: Account) -> list[Step]:
        """Each step's model is the one that the project would have had with only those answers."""
        answer_ids = [statement.answer.id for statement in account.teaching.statements]
        step = _LEAST_STEP
        while len(answer_ids) > step * (_MOST_STEPS + 1):
            step *= 2
        counts = range(step, len(answer_ids) + 1, step)
        if len(counts) < 2 or not account.classes or not len(pool):
            return []
        with self._lock:
            plans = [self._trainer.plan(pool, account.until(answer_ids[n - 1])) for n in counts]
            known = {key: self._detected[key] for key, _ in plans if key in self._detected}
            for fingerprint, fit in plans:
                if fingerprint not in known:
                    known[fingerprint] = _detections(pool, fit())
            self._detected = known
        changes = [_changed(known[before], known[after]) for (before, _), (after, _) in pairwise(plans)]
        return [Step(n - step, n, changed) for n, changed in zip(counts[1:], changes, strict=True)]


def _detections(pool: StoredPool, classifier: Classifier) -> Flags:
    starts = sample_rows(-(-len(pool) // _RUN_ROWS), _RUNS, 0) * _RUN_ROWS
    scores = [classifier.scan(pool, start, min(start + _RUN_ROWS, len(pool))) for start in starts.tolist()]
    return classifier.decide(np.concatenate(scores))


def _changed(before: Flags, after: Flags) -> float | None:
    detected = int((before | after).any(axis=1).sum())
    return int((before != after).any(axis=1).sum()) / detected if detected else None


@dataclass(frozen=True)
class NextStep:
    action: Literal["search", "label", "audit", "results"]
    label: str | None
    text: str


def first_step(tallies: list[ClassCount], windows: int) -> NextStep | None:
    """What to do next, where the counts of answers in a pool of so many `windows` are enough to say."""
    unfinished = [tally for tally in tallies if tally.yes + tally.no + tally.unsure < max(windows, 1)]
    if not unfinished:
        return NextStep("results", None, "Every window has been answered, so there is nothing left to teach.")
    poorest = min(unfinished, key=lambda tally: tally.yes)
    if not poorest.yes and poorest.no >= _PATIENCE:
        text = (
            "It has not turned up yet. A search by name or from a file finds a rare sound sooner. "
            "If it may not be here at all, remove it under Start."
        )
        return NextStep("search", poorest.name, text)
    if poorest.yes < _ENOUGH_EXAMPLES:
        text = f"It has {poorest.yes} of the {_ENOUGH_EXAMPLES} or so examples that make a fair start."
        return NextStep("label", poorest.name, text)
    return None


def next_step(tallies: list[ClassCount], steps: list[Step], windows: int) -> NextStep:
    """What to do next, short of the audit, which gives its own advice."""
    if advice := first_step(tallies, windows):
        return advice
    recent = [step.changed for step in steps[-2:]]
    if len(recent) < 2 or any(changed is None or changed > SETTLED for changed in recent):
        return NextStep(
            "label", None, "Your answers are still changing what the model finds, so each one counts."
        )
    return NextStep("audit", None, "The model has settled. Only an audit can tell you how good it is.")


def people(account: Account) -> dict[str, int]:
    """How many answers each person has given, the busiest first."""
    answers = (statement.answer for statement in account.statements)
    return dict(Counter(answer.person for answer in answers if answer.purpose != "skip").most_common())
