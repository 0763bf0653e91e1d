"""Runs every method on every fold."""

from dataclasses import dataclass

import numpy as np

from earmark.errors import UsageError
from earmark.learning import metrics
from earmark.learning.engine import Engine
from earmark.learning.evidence import Evidence
from earmark.learning.method import Task
from earmark.learning.methods import make_method, method_type
from earmark.learning.pool import Flags, Floats, Rows
from earmark.learning.simulation.dataset import Dataset, Source, Split
from earmark.learning.simulation.jobs import OnProgress, run_jobs
from earmark.learning.simulation.plan import Plan
from earmark.learning.simulation.results import SimulatedRun, Simulation
from earmark.learning.simulation.subset import Subset, open_subset
from earmark.learning.trial import Annotator, play, starting_rows


def compare(
    dataset: Dataset, plan: Plan, *, workers: int | None = None, on_progress: OnProgress | None = None
) -> Simulation:
    validating = any(getattr(method_type(method), "needs_validation", False) for method in plan.methods)
    splits = dataset.splits(plan, validation=validating)
    empty = [split.fold for split in splits if not (split.test.truth & split.test.sure).any()]
    scorable = [split for split in splits if split.fold not in empty]
    if not scorable:
        raise UsageError("No held-out fold has an example of any class, so nothing can be scored.")
    smallest = min(len(split.pool.rows) for split in scorable)
    if plan.budget > smallest:
        raise UsageError(
            f"The budget of {plan.budget:,} is more than a pool of {smallest:,} clips. Lower it."
        )
    pool = dataset.source()
    validation = _validation(Subset(pool, scorable[0].pool.rows), scorable[0])
    for method in plan.methods:  # refuse before any work is done
        make_method(method, Task(len(dataset.classes), dataset.exclusive, validation=validation))

    starts = []
    for split in scorable:
        for repeat in range(plan.repeats):
            rng = np.random.default_rng([plan.seed, repeat, *split.fold.encode()])
            starts.append((split, repeat, int(rng.integers(2**31)), _start(dataset, plan, split, rng)))
    at = plan.checkpoints(max(len(rows) for *_, rows in starts))
    jobs = [
        _Job(dataset.source, dataset.exclusive, plan.error_rate, at, method, *start)
        for start in starts
        for method in plan.methods
    ]
    runs = run_jobs(jobs, (smallest, pool.width), workers, on_progress)
    notes = [f"Fold {fold} has no example to score on, so it was not held out." for fold in empty]
    if validating:
        notes.append("Part of each pool was set aside as validation labels, which the budget does not count.")
    return Simulation(plan, dataset.classes, dataset.exclusive, at, runs, [*dataset.notes, *notes])


@dataclass(frozen=True)
class _Job:
    source: Source
    exclusive: bool
    error_rate: float
    at: list[int]
    method: str
    split: Split
    repeat: int
    seed: int
    start: Rows

    def __call__(self) -> SimulatedRun:
        fold, seen, _, test = self.split
        pool = open_subset(self.source, seen.rows)
        engine = Engine(
            pool,
            seen.truth.shape[1],
            exclusive=self.exclusive,
            method=self.method,
            seed=self.seed,
            validation=_validation(pool, self.split),
        )
        annotator = Annotator(seen.truth, self.exclusive, self.error_rate, self.seed)
        start = Evidence(self.start, seen.truth[self.start].astype(np.int8))
        scores: dict[str, list[float]] = {}
        for evidence, classifier in play(engine, annotator, start, self.at):
            chances = classifier.scan(pool.part(test.rows), 0, len(test.rows))
            decided = classifier.decide(chances)
            now = metrics.score(chances, decided, test.truth, test.sure, exclusive=self.exclusive)
            if not self.exclusive:
                now["positives_found"] = float(seen.truth[evidence.rows].any(axis=1).sum())
            for name, value in now.items():
                scores.setdefault(name, []).append(value)
        return SimulatedRun(
            self.method, fold, self.repeat, scores, seen.rows[evidence.rows].tolist(), engine.bounded
        )


def _validation(pool: Subset, split: Split) -> tuple[Floats, Flags] | None:
    rows, truth, _ = split.validation.at(np.all(split.validation.sure, axis=1))
    return (pool.part(rows).take(np.arange(len(rows))), truth) if len(rows) else None


def _start(dataset: Dataset, plan: Plan, split: Split, rng: np.random.Generator) -> Rows:
    """The starting examples, as rows of the split's pool."""
    rows, truth, sure = split.pool
    if not isinstance(plan.start, tuple):
        return starting_rows(truth, plan.start, rng, exclusive=dataset.exclusive, clear=np.all(sure, axis=1))
    if outside := np.setdiff1d(plan.start, rows).tolist():
        raise UsageError(
            f"The starting row {outside[0]} is not in the pool when fold {split.fold} is held out. "
            "Leave the fold of each starting row out of test_folds."
        )
    return rows.searchsorted(list(dict.fromkeys(plan.start)))
