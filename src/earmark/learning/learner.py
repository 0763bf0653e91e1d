"""Active learning on plain arrays."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from earmark.errors import EarmarkError, UsageError
from earmark.learning.engine import Engine
from earmark.learning.evidence import Evidence
from earmark.learning.pool import ArrayPool, Flags, Floats


class Learner:
    """Picks the rows most worth labelling, and learns from each answer.

    With `exclusive`, each row holds exactly one class; otherwise any number, none included. `validation`
    is vectors with their labels (lists of names, or booleans of rows by classes), for methods that need it.
    `parts` is the widths of a vector's runs of numbers of one kind, such as a network's layers, which the
    answers then weigh.

    >>> learner = Learner([[0.0, 1.0], [0.1, 0.9], [1.0, 0.0], [0.9, 0.1]], ["dog", "cat"], exclusive=True)
    >>> learner.tell(0, ["dog"])
    >>> learner.tell(2, ["cat"])
    >>> learner.predict([[0.2, 0.8]]).tolist()
    [[True, False]]
    """

    def __init__(
        self,
        vectors: ArrayLike,
        classes: Iterable[str],
        exclusive: bool = False,
        method: str = "default",
        seed: int = 0,
        validation: tuple[ArrayLike, Any] | None = None,
        *,
        parts: Iterable[int] | None = None,
    ) -> None:
        self.classes = _as_list(classes)
        if not self.classes or len(set(self.classes)) < len(self.classes):
            raise UsageError(f"classes must name at least one class, each once, not {self.classes}.")
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise UsageError(f"seed must be a whole number from 0 up, not {seed!r}.")
        self.exclusive = exclusive
        table = as_vectors(vectors, "vectors")
        self._pool = ArrayPool(table, parts=None if parts is None else _as_parts(parts, table.shape[1]))
        if not len(self._pool):
            raise UsageError("vectors has no rows, so there is nothing to ask about.")
        self._told: dict[int, Flags] = {}
        self._taught = True
        self._engine = Engine(
            self._pool,
            len(self.classes),
            exclusive=exclusive,
            method=method,
            seed=seed,
            validation=None if validation is None else self._validation(*validation),
        )

    def ask(self) -> int:
        """The row to label next; never one that has been answered."""
        queries = self._current().propose()
        if not queries:
            raise EarmarkError(f"All {len(self._pool)} rows have been answered.")
        return int(queries[0].row)

    def tell(self, row: int, present: Iterable[str]) -> None:
        """Say which classes a row holds; the others are absent. Telling a row again corrects it."""
        if not isinstance(row, int | np.integer) or not 0 <= row < len(self._pool):
            raise UsageError(f"row must be a whole number from 0 to {len(self._pool) - 1}, not {row!r}.")
        self._told[operator.index(row)] = self._flags(present)
        self._taught = False

    def doubted(self, n: int = 5) -> list[int]:
        """Up to `n` answered rows whose answers look wrong, the most doubted first."""
        return [int(row) for row in self._current().doubted(n)]

    def predict_proba(self, other: ArrayLike) -> Floats:
        """Probabilities, rows by classes."""
        return self._current().classifier().predict_proba(as_vectors(other, "other", self._pool.width))

    def predict(self, other: ArrayLike) -> Flags:
        """Booleans, rows by classes, at thresholds that the learner chose."""
        return self._current().classifier().decide(self.predict_proba(other))

    def _current(self) -> Engine:
        if not self._taught:
            labels = np.array(list(self._told.values()), np.int8)
            self._engine.teach(Evidence(np.fromiter(self._told, np.int64), labels))
            self._taught = True
        return self._engine

    def _flags(self, present: Iterable[str]) -> Flags:
        names = _as_list(present)
        if unknown := [name for name in names if name not in self.classes]:
            raise UsageError(
                f"{unknown[0]!r} is not one of the classes: {', '.join(map(str, self.classes))}."
            )
        if self.exclusive and len(set(names)) != 1:
            raise UsageError(f"The classes are exclusive, so name exactly one, not {names}.")
        return np.array([name in names for name in self.classes])

    def _validation(self, vectors: ArrayLike, labels: Any) -> tuple[Floats, Flags]:
        checked = as_vectors(vectors, "validation", self._pool.width)
        entries = [_as_list(entry) for entry in labels]
        if len(entries) != len(checked):
            raise UsageError(f"validation has {len(checked)} vectors but {len(entries)} labels.")
        if all(
            len(entry) == len(self.classes) and set(entry) <= {0, 1} - set(self.classes) for entry in entries
        ):
            return checked, np.array(entries, bool).reshape(len(checked), len(self.classes))
        return checked, np.array([self._flags(entry) for entry in entries])


def as_vectors(vectors: ArrayLike, name: str, width: int | None = None) -> Floats:
    """Check that this is a table of finite numbers, and give it as float32."""
    try:
        with np.errstate(over="ignore"):
            table = np.asarray(vectors, dtype=np.float32)
    except (TypeError, ValueError) as error:
        raise UsageError(f"{name} must be a table of numbers, a row for each clip: {error}") from None
    if table.ndim != 2 or not table.shape[1]:
        raise UsageError(f"{name} must be a table with a row for each clip, not of shape {table.shape}.")
    if width is not None and table.shape[1] != width:
        raise UsageError(
            f"{name} has {table.shape[1]} numbers a row, but the learner's vectors have {width}."
        )
    if table.size and not np.isfinite([table.min(), table.max()]).all():
        row = np.isfinite(table).all(axis=1).argmin()
        raise UsageError(f"Row {row} of {name} holds NaN or infinity. Remove or mend it.")
    return table


def _as_parts(parts: Iterable[int], width: int) -> tuple[int, ...]:
    widths = tuple(_as_list(parts))
    if not all(isinstance(each, int | np.integer) and each > 0 for each in widths) or sum(widths) != width:
        raise UsageError(f"parts must be whole numbers above 0 that sum to {width}, not {list(widths)}.")
    return widths


def _as_list(names: Any) -> Sequence[Any]:
    """One name stands for a list of it, rather than for its letters."""
    return [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)
