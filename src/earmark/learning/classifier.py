"""What a method has learned: a snapshot that later answers never change."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from earmark.errors import EarmarkError
from earmark.learning.pool import Flags, Floats, Places, Pool, Rows, blocks

if TYPE_CHECKING:
    from onnx import ModelProto


class Classifier(ABC):
    """A subclass gives `predict_proba`, and the rest follows."""

    def __init__(self, thresholds: Floats, *, exclusive: bool) -> None:
        self.thresholds = thresholds
        self.exclusive = exclusive

    @abstractmethod
    def predict_proba(self, vectors: Floats, places: Places | None = None) -> Floats:
        """Rows by classes."""

    def scan(self, pool: Pool, start: int, stop: int) -> Floats:
        """The probabilities of a range of the pool's rows."""
        probabilities = np.empty((stop - start, len(self.thresholds)), np.float32)
        for first, last in blocks(start, stop, 4096):
            probabilities[first - start : last - start] = self.predict_proba(
                pool.take(np.arange(first, last))
            )
        return probabilities

    def at(self, pool: Pool, rows: Rows) -> Floats:
        """What `scan` gives, for scattered rows."""
        parts = [
            self.predict_proba(pool.take(rows[first:last])) for first, last in blocks(0, len(rows), 4096)
        ]
        return np.concatenate([np.empty((0, len(self.thresholds)), np.float32), *parts])

    def screen(self, pool: Pool, start: int, stop: int, classes: Rows) -> Floats:
        """Like `scan` for a few classes, where speed matters more than exact figures."""
        return self.scan(pool, start, stop)[:, classes]

    def decide(self, probabilities: Floats) -> Flags:
        """Which classes each row holds: the likeliest if exclusive, else those at their threshold."""
        if self.exclusive:
            likeliest: Flags = np.arange(len(self.thresholds)) == probabilities.argmax(axis=1)[:, None]
            return likeliest
        return probabilities >= self.thresholds

    def to_arrays(self) -> dict[str, NDArray[Any]] | None:
        """All that `Linear.from_arrays` needs to make this classifier again, or None if it is not linear."""
        return None

    def to_onnx(self) -> "ModelProto":
        """A graph from the "vectors" of windows to their "probabilities"."""
        raise EarmarkError("Only the default method's classifier can be exported. Use --method default.")
