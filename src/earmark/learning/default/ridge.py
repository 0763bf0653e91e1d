"""Ridge regression with leave-one-out scores. One inverse serves any number of targets on the same points."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from earmark.learning.pool import Floats, Rows

Exact: TypeAlias = NDArray[np.float64]

FEW_POINTS = 200  # up to here, the points' own Gram matrix is quicker to invert than any update


@dataclass(frozen=True, eq=False)
class DualRidge:
    """For few points: the inverse of `penalty * I + points @ points.T`."""

    penalty: float
    points: Floats
    inverse: Exact
    leverage: Exact  # how much of each point's fitted value is its own target

    @classmethod
    def of(cls, penalty: float, points: Floats) -> "DualRidge":
        """The ridge of these points."""
        inverse = np.linalg.inv(points @ points.T + penalty * np.eye(len(points))).astype(np.float64)
        return cls(penalty, points, inverse, 1 - penalty * inverse.diagonal())

    def solve(self, moments: Floats) -> Floats:
        """The weights, given `points.T @ targets` and whatever else pulls on them."""
        duals = (self.inverse @ (self.points @ moments)).astype(np.float32)
        return np.asarray((moments - self.points.T @ duals) / self.penalty, np.float32)


@dataclass(frozen=True, eq=False)
class PrimalRidge:
    """For many points, or a matrix of penalties: the inverse of `penalty + points.T @ points`."""

    penalty: Exact
    points: Floats
    inverse: Exact
    leverage: Exact

    @classmethod
    def of(cls, penalty: Exact, points: Floats) -> "PrimalRidge":
        """The ridge of these points."""
        exact = points.astype(np.float64)
        inverse = np.linalg.inv(penalty + exact.T @ exact).astype(np.float64)
        return cls(penalty, points, inverse, np.einsum("ij,ij->i", exact @ inverse, exact))

    def on(self, points: Floats) -> "PrimalRidge":
        """The ridge of other points. If they only add a few, the Woodbury identity updates the inverse."""
        n = len(self.points)
        if len(points) - n > len(self.penalty) // 2 or not np.array_equal(points[:n], self.points):
            return PrimalRidge.of(self.penalty, points)
        if len(points) == n:
            return self
        new = points[n:].astype(np.float64)
        shifts = self.inverse @ new.T
        root = np.linalg.cholesky(np.eye(len(new)) + new @ shifts)
        update = np.linalg.solve(root, shifts.T)
        before = np.concatenate([self.leverage, np.einsum("ij,ji->i", new, shifts)])
        leverage = before - np.square(points @ update.T.astype(np.float32)).sum(axis=1)
        return PrimalRidge(self.penalty, points, self.inverse - np.dot(update.T.copy(), update), leverage)

    def solve(self, moments: Floats) -> Floats:
        """The weights, given `points.T @ targets` and whatever else pulls on them."""
        return (self.inverse @ moments).astype(np.float32)


Ridge: TypeAlias = DualRidge | PrimalRidge


def ridge_on(points: Floats, penalty: float, earlier: Ridge | None = None) -> Ridge:
    """The ridge of these points. An `earlier` one with the same penalty is updated, if that is quicker."""
    if len(points) <= FEW_POINTS:
        return DualRidge.of(penalty, points)
    if isinstance(earlier, PrimalRidge):
        return earlier.on(points)
    return PrimalRidge.of(penalty * np.eye(points.shape[1]), points)


def left_out(fitted: Floats, targets: Floats, leverage: Exact | Floats) -> Floats:
    """What each fitted value would be, had its point been left out: `(fitted - h * target) / (1 - h)`."""
    own_share = leverage.clip(0, 0.999).astype(np.float32)
    return np.asarray((fitted - own_share * targets) / (1 - own_share), np.float32)


class Folds(NamedTuple):
    """Runs of points that are left out together, because each would vouch for the others.

    A fold's mean residual has the leverage of its mean point counted once for each member. That is exact
    if its points are the same, and a fold of one point is plain leave-one-out.
    """

    starts: Rows
    sizes: Rows
    leverage: Exact  # of each point
    joint_leverage: Exact  # of each fold

    @classmethod
    def of(cls, ridge: Ridge, fold: Rows) -> "Folds":
        """`fold` is an ascending number for each of the ridge's points."""
        _, starts, sizes = np.unique(fold, return_index=True, return_counts=True)
        joint = ridge.leverage[starts]
        if (long := sizes > 1).any():
            sums = np.add.reduceat(ridge.points, starts)[long]
            joint[long] = np.einsum("ij,ji->i", sums, ridge.solve(sums.T)) / sizes[long]
        return cls(starts, sizes, ridge.leverage, joint)

    def left_out(self, fitted: Floats, targets: Floats) -> Floats:
        """What each fitted value would be, had its fold been left out."""
        alone = left_out(fitted, targets, self.leverage[:, None])
        if len(self.starts) == len(fitted):
            return alone
        together = left_out(self._means(fitted), self._means(targets), self.joint_leverage[:, None])
        return alone + np.repeat(together - self._means(alone), self.sizes, axis=0)

    def _means(self, values: Floats) -> Floats:
        return np.asarray(np.add.reduceat(values, self.starts) / self.sizes[:, None], np.float32)
