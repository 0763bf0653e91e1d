"""Ridge regression that takes in new points without starting again."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark.learning.pool import Floats


@dataclass(frozen=True, eq=False)
class Ridge:
    """The inverse of `penalty + points.T @ points`, which serves any targets on those points."""

    penalty: NDArray[np.float64]
    points: Floats
    inverse: NDArray[np.float64]
    leverage: NDArray[np.float64]  # how much of each point's fitted value is its own target

    @classmethod
    def start(cls, penalty: NDArray[np.float64], points: Floats | None = None) -> "Ridge":
        points = np.empty((0, len(penalty)), np.float32) if points is None else points
        exact = points.astype(np.float64)
        inverse = np.linalg.inv(penalty + exact.T @ exact).astype(np.float64)
        return cls(penalty, points, inverse, np.einsum("ij,ij->i", exact @ inverse, exact))

    def on(self, points: Floats) -> "Ridge":
        """The ridge of these points: quick if they are the last ones with a few added."""
        n = len(self.points)
        if len(points) - n > len(self.penalty) // 2 or not np.array_equal(points[:n], self.points):
            return Ridge.start(self.penalty, points)
        if len(points) == n:
            return self
        new = points[n:].astype(np.float64)
        shifts = self.inverse @ new.T
        root = np.linalg.cholesky(np.eye(len(new)) + new @ shifts)
        update = np.linalg.solve(root, shifts.T)
        before = np.concatenate([self.leverage, np.einsum("ij,ji->i", new, shifts)])
        leverage = before - np.square(points @ update.T.astype(np.float32)).sum(axis=1)
        return Ridge(self.penalty, points, self.inverse - update.T @ update, leverage)

    def solve(self, moments: Floats) -> Floats:
        """The weights, given `points.T @ targets` and whatever else pulls on them."""
        return (self.inverse @ moments).astype(np.float32)

    def left_out(self, fitted: Floats, targets: Floats) -> Floats:
        """What each point's fitted values would be, had it been left out."""
        leverage = self.leverage.clip(0, 0.999).astype(np.float32)[:, None]
        return ((fitted - leverage * targets) / (1 - leverage)).astype(np.float32)
