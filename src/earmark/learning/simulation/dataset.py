"""Labelled rows of a pool, and their division into what a learner sees and what scores it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from earmark.errors import UsageError
from earmark.learning.evidence import no_rows
from earmark.learning.pool import Flags, Pool, Rows
from earmark.learning.simulation.plan import Plan

Source: TypeAlias = Callable[[], Pool]  # picklable and hashable, so that a worker opens the pool itself
DEFAULT_FOLDS = 5


class Part(NamedTuple):
    """Ascending rows of a pool with their labels, which are `sure` except where an event barely touches."""

    rows: Rows
    truth: Flags
    sure: Flags

    def at(self, index: Rows | Flags) -> "Part":
        return Part(self.rows[index], self.truth[index], self.sure[index])


class Split(NamedTuple):
    fold: str
    pool: Part
    validation: Part
    test: Part


@dataclass(frozen=True)
class Dataset:
    source: Source
    classes: list[str]
    exclusive: bool
    whole: Part
    folds: NDArray[np.str_] | None
    groups: Rows
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        source: Source,
        rows: Rows,
        classes: list[str],
        truth: Flags,
        sure: Flags,
        folds: NDArray[Any] | None = None,
        groups: NDArray[Any] | None = None,
        exclusive: bool | None = None,
    ) -> "Dataset":
        """Unless told, classes are exclusive if there are several and every row has exactly one."""
        if not classes or not truth.any(axis=0).all():
            missing = f"the class {classes[truth.any(axis=0).argmin()]!r}" if classes else "any class"
            raise UsageError(f"The truth has no example of {missing}, so there is nothing to learn.")
        misfits = np.count_nonzero(truth.sum(axis=1) != 1)
        if exclusive and (misfits or len(classes) < 2):
            raise UsageError(
                f"Exclusive classes need at least two, and exactly one in each clip, but {misfits:,} clips "
                "have none or several. Leave that option out."
            )
        return cls(
            source,
            classes,
            (len(classes) > 1 and not misfits) if exclusive is None else exclusive,
            Part(rows, truth, sure),
            None if folds is None else folds.astype(str),
            np.arange(len(rows)) if groups is None else np.unique(groups.astype(str), return_inverse=True)[1],
        )

    def splits(self, plan: Plan, *, validation: bool) -> list[Split]:
        """Hold out each fold in turn and, for `validation`, a fold of what remains.

        A row whose fold is blank is never held out.
        """
        rng = np.random.default_rng(plan.seed)
        folds = self.folds
        if folds is None or plan.n_folds is not None:
            folds = (1 + deal(self.groups, self.whole.truth, plan.n_folds, rng)).astype(str)
        names = sorted(set(np.unique(folds).tolist()) - {""}, key=lambda name: (len(name), name))
        if not names or len(np.unique(folds)) < 2:
            raise UsageError("The truth has only one fold. Give at least two, or a number of folds to make.")
        if unknown := set(plan.test_folds or ()) - set(names):
            raise UsageError(f"There is no fold {min(unknown)!r}. The folds are: {', '.join(names)}.")
        splits = []
        for name in names:
            rest, aside = np.flatnonzero(folds != name), no_rows()
            if validation:
                aside = rest[deal(self.groups[rest], self.whole.truth[rest], None, rng) == 0]
            if name in (plan.test_folds or names):
                parts = np.setdiff1d(rest, aside), aside, folds == name
                splits.append(Split(name, *map(self.whole.at, parts)))
        return splits


def deal(groups: Rows, truth: Flags, n: int | None, rng: np.random.Generator) -> Rows:
    """Each row's fold. Whole groups are dealt like cards, by their rarest class, so all folds share each."""
    names, group = np.unique(groups, return_inverse=True)
    n = n or min(DEFAULT_FOLDS, max(2, len(names)))
    if len(names) < n:
        raise UsageError(
            f"{n} folds need {n} groups, and there are only {len(names)}. Make fewer folds or smaller groups."
        )
    rank = truth.sum(axis=0).argsort().argsort()
    rarest = np.full(len(names), len(rank))
    rows, classes = np.nonzero(truth)
    np.minimum.at(rarest, group[rows], rank[classes])
    order = np.lexsort([rng.random(len(names)), rarest])
    return np.asarray(order.argsort()[group] % n)
