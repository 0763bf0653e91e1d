"""The default classifier: one column of weights for each class, and nothing of the pool."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from earmark.learning.classifier import Classifier
from earmark.learning.default.calibration import sigmoid, softmax
from earmark.learning.default.space import FeatureSpace
from earmark.learning.default.training import Fit
from earmark.learning.pool import Floats, Places, Pool, Rows

if TYPE_CHECKING:
    from onnx import ModelProto


class Linear(Classifier):
    """A window's logits are `(vector - centre) @ weights + intercepts`."""

    def __init__(
        self, centre: Floats, weights: Floats, intercepts: Floats, thresholds: Floats, *, exclusive: bool
    ) -> None:
        super().__init__(thresholds, exclusive=bool(exclusive))
        self.centre = centre
        self.weights = weights
        self.intercepts = intercepts

    @classmethod
    def from_fit(cls, space: FeatureSpace, fit: Fit, *, exclusive: bool) -> Self:
        """The classifier of vectors that gives what `fit` gives of their coordinates."""
        intercepts = fit.intercepts + space.origin @ fit.weights
        return cls(
            space.pca.centre, space.pull_back(fit.weights), intercepts, fit.thresholds, exclusive=exclusive
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        """The classifier that gave these from `to_arrays`. Projects store them, so their names are fixed."""
        return cls(**arrays)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        names = ("centre", "weights", "intercepts", "thresholds", "exclusive")
        return {name: np.asarray(getattr(self, name)) for name in names}

    def predict_proba(self, vectors: Floats, places: Places | None = None) -> Floats:
        return self._chances((vectors - self.centre) @ self.weights + self.intercepts)

    def scan(self, pool: Pool, start: int, stop: int) -> Floats:
        return self._chances(self._scores(pool, start, stop, self.weights) + self.intercepts)

    def screen(self, pool: Pool, start: int, stop: int, classes: Rows) -> Floats:
        """Each exclusive class is set against the mean of the others, not against all of them."""
        weights, intercepts = self.weights[:, classes], self.intercepts[classes]
        if self.exclusive:
            seen = self.weights.any(axis=0)
            weights -= self.weights.mean(axis=1, keepdims=True)
            intercepts -= self.intercepts[seen].mean() + np.log(seen.sum()) if seen.any() else 0
        return sigmoid(self._scores(pool, start, stop, weights) + intercepts)

    def to_onnx(self) -> "ModelProto":
        from earmark.learning.default.graph import to_onnx

        return to_onnx(self.centre, self.weights, self.intercepts, exclusive=self.exclusive)

    def _scores(self, pool: Pool, start: int, stop: int, weights: Floats) -> Floats:
        if start == stop:
            return np.empty((0, weights.shape[1]), np.float32)
        return pool.dot(start, stop, weights) - self.centre @ weights

    def _chances(self, logits: Floats) -> Floats:
        return softmax(logits) if self.exclusive else sigmoid(logits)
