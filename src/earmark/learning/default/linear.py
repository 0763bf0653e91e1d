"""The default classifier: one column of weights for each class, and nothing of the pool."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from earmark.learning.classifier import Classifier
from earmark.learning.default import context
from earmark.learning.default.calibration import sigmoid, softmax
from earmark.learning.default.lesson import Fit
from earmark.learning.default.space import Space
from earmark.learning.pool import Floats, Places, Pool, Rows, blocks

if TYPE_CHECKING:
    from onnx import ModelProto


class Linear(Classifier):
    """A window's logits are its scores, less `background` times its background's, plus the intercepts."""

    def __init__(
        self,
        centre: Floats,
        weights: Floats,
        intercepts: Floats,
        thresholds: Floats,
        *,
        background: float,
        exclusive: bool,
    ) -> None:
        super().__init__(thresholds, exclusive=bool(exclusive))
        self.centre, self.weights, self.intercepts = centre, weights, intercepts
        self.background = float(background)

    @classmethod
    def from_fit(cls, space: Space, fit: Fit, *, exclusive: bool) -> Self:
        intercepts = fit.intercepts + space.origin @ fit.weights
        weights = space.pull_back(fit.weights)
        centre, background = space.bands.centre, space.background
        return cls(centre, weights, intercepts, fit.thresholds, background=background, exclusive=exclusive)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        """The classifier that gave these from `to_arrays`. Projects store them, so their names are fixed."""
        return cls(**arrays)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        names = ("centre", "weights", "intercepts", "thresholds", "background", "exclusive")
        return {name: np.asarray(getattr(self, name)) for name in names}

    def predict_proba(self, vectors: Floats, places: Places | None = None) -> Floats:
        scores = vectors @ self.weights - self.centre @ self.weights
        if self.background and places is not None:
            scores -= self.background * context.background_of_run(scores, _edges(places))
        return self._chances(scores + self.intercepts)

    def scan(self, pool: Pool, start: int, stop: int) -> Floats:
        return self._chances(self._logits(pool, start, stop, slice(None)))

    def screen(self, pool: Pool, start: int, stop: int, classes: Rows) -> Floats:
        """Each exclusive class is set against the mean of the others, not against all of them."""
        if not self.exclusive:
            return sigmoid(self._logits(pool, start, stop, classes))
        weights = self.weights[:, classes] - self.weights.mean(axis=1, keepdims=True)
        scores = pool.dot(start, stop, weights) - self.centre @ weights
        seen = self.intercepts > self.intercepts.max() - 20
        lead = self.intercepts[classes] - self.intercepts[seen].mean() - np.log(seen.sum(), dtype=np.float32)
        return sigmoid(scores + lead)

    def at(self, pool: Pool, rows: Rows) -> Floats:
        def read(some: Rows) -> Floats:
            scores = np.empty((len(some), len(self.thresholds)), np.float32)
            for first, last in blocks(0, len(some), 128):
                scores[first:last] = pool.take(some[first:last]) @ self.weights
            return scores - self.centre @ self.weights

        scores = read(rows)
        if self.background and (places := pool.places(rows)) is not None:
            scores -= self.background * context.background(rows, places, read, scores.shape[1])
        return self._chances(scores + self.intercepts)

    def to_onnx(self) -> "ModelProto":
        from earmark.learning.default.graph import to_onnx

        return to_onnx(self.centre, self.weights, self.intercepts, self.background, exclusive=self.exclusive)

    def _logits(self, pool: Pool, start: int, stop: int, classes: Rows | slice) -> Floats:
        weights = self.weights[:, classes]
        if start == stop:
            return np.empty((0, weights.shape[1]), np.float32)
        reach = context.REACH if self.background else 0
        first, last = max(0, start - reach), min(len(pool), stop + reach)
        scores = pool.dot(first, last, weights) - self.centre @ weights
        if self.background:
            scores -= self.background * context.background_of_run(scores, _starts(pool, first, last))
        return scores[start - first : stop - first] + self.intercepts[classes]

    def _chances(self, logits: Floats) -> Floats:
        return softmax(logits) if self.exclusive else sigmoid(logits)


def _edges(places: Places) -> Rows:
    return np.flatnonzero(np.diff(places.recording)) + 1


def _starts(pool: Pool, first: int, last: int) -> Rows:
    """Where recordings start in a range of rows, counted from `first`.

    Every fourth row is enough: a recording that falls between them is too short to have a background.
    """
    places = pool.places(np.append(np.arange(first, last, context.OFFSETS[context.OFFSETS > 0][0]), last - 1))
    if places is None:
        return np.arange(last - first)
    edges = np.concatenate([places.first_row, places.stop_row]) - first
    return edges[(edges > 0) & (edges < last - first)]
