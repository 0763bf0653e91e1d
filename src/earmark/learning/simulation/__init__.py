"""Compare methods on labelled vectors, with a simulated annotator."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earmark.errors import UsageError
from earmark.learning.learner import as_vectors
from earmark.learning.pool import ArrayPool, Flags
from earmark.learning.simulation.dataset import Dataset
from earmark.learning.simulation.jobs import OnProgress
from earmark.learning.simulation.plan import Plan
from earmark.learning.simulation.results import Simulation
from earmark.learning.simulation.running import compare


def simulate(
    vectors: ArrayLike,
    labels: Any,
    methods: str | Sequence[str] = ("default", "random"),
    budget: int = 100,
    *,
    classes: Sequence[str] | None = None,
    exclusive: bool | None = None,
    folds: int | ArrayLike | None = None,
    groups: ArrayLike | None = None,
    test_folds: Iterable[object] | None = None,
    repeats: int = 1,
    start: int | Sequence[int] = 0,
    error_rate: float = 0.0,
    at: Iterable[int] | None = None,
    seed: int = 0,
    workers: int | None = None,
    on_progress: OnProgress | None = None,
) -> Simulation:
    """Run each method to `budget` labels, with each fold in turn held out to score it.

    `labels` gives each row a name, a list of names, or booleans (one, or one for each class). `folds` is
    each row's fold, or how many to make (five), keeping each of `groups` whole. `start` is how many
    examples of each class to begin with, or their rows. `at` is the numbers of labels at which to score.

    >>> vectors = np.repeat([[0.0, 1.0], [1.0, 0.0]], 10, axis=0)
    >>> result = simulate(vectors, ["dog"] * 10 + ["cat"] * 10, "margin", budget=4, start=1, workers=1)
    >>> result.mean("margin")[4]
    1.0
    """
    table = as_vectors(vectors, "vectors")
    names, truth = _as_truth(labels, classes)
    columns = {
        "labels": truth,
        "folds": None if isinstance(folds, int | np.integer | None) else np.asarray(folds),
        "groups": None if groups is None else np.asarray(groups),
    }
    for name, column in columns.items():
        if column is not None and column.shape[:1] != (len(table),):
            raise UsageError(f"{name} must have an entry for each of the {len(table):,} vectors.")
    plan = Plan(
        methods=(methods,) if isinstance(methods, str) else tuple(methods),
        budget=budget,
        n_folds=int(folds) if isinstance(folds, int | np.integer) else None,
        test_folds=None if test_folds is None else tuple(map(str, test_folds)),
        repeats=repeats,
        start=int(start) if isinstance(start, int | np.integer) else tuple(map(int, start)),
        error_rate=error_rate,
        at=None if at is None else tuple(at),
        seed=seed,
    )
    with TemporaryDirectory(prefix="earmark-", ignore_cleanup_errors=True) as folder:
        source = SavedVectors(Path(folder) / "vectors.npy")
        np.save(source.path, table)
        rows, sure = np.arange(len(table)), np.ones_like(truth)
        dataset = Dataset.of(source, rows, names, truth, sure, columns["folds"], columns["groups"], exclusive)
        return compare(dataset, plan, workers=workers, on_progress=on_progress)


@dataclass(frozen=True)
class SavedVectors:
    """Vectors in a file that all workers map, so that memory holds them once."""

    path: Path

    def __call__(self) -> ArrayPool:
        return ArrayPool(np.load(self.path, mmap_mode="r"))


def _as_truth(labels: Any, classes: Sequence[str] | None) -> tuple[list[str], Flags]:
    entries = labels if isinstance(labels, np.ndarray) else list(labels)
    flags = _as_flags(entries)
    if flags is not None:
        names = [str(name) for name in (range(flags.shape[1]) if classes is None else classes)]
        if len(names) != flags.shape[1]:
            raise UsageError(f"labels has {flags.shape[1]} columns, but classes names {len(names)}.")
        return names, flags
    lone = (isinstance(entry, str) or not isinstance(entry, Iterable) for entry in entries)
    listed = ([entry] if alone else entry for entry, alone in zip(entries, lone, strict=True))
    held = [{str(name) for name in entry if name is not None and name != ""} for entry in listed]
    names = sorted(set().union(*held)) if classes is None else [str(name) for name in classes]
    truth = np.array([[name in entry for name in names] for entry in held], bool)
    return names, truth.reshape(len(held), len(names))


def _as_flags(entries: Any) -> Flags | None:
    """Rows by classes, if the labels are a column of booleans or a table of zeros and ones."""
    if not len(entries) or len({np.size(entry) for entry in entries}) > 1:
        return None
    table: NDArray[Any] = np.asarray(entries)
    if table.dtype == bool or (
        table.ndim == 2 and table.size and table.dtype.kind in "iuf" and np.isin(table, (0, 1)).all()
    ):
        return table.astype(bool).reshape(len(table), -1)
    return None
