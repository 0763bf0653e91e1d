"""Learning from positive and unlabelled examples, as when a table marks only what was heard."""

import numpy as np

from earmark.learning.default.calibration import sigmoid
from earmark.learning.default.points import Points
from earmark.learning.evidence import NO, UNKNOWN, YES, Labels
from earmark.learning.pool import Flags, Floats, Rows

RESEMBLING = 0.5  # of the score of a class's usual example
LEAST_SPREAD = 0.25  # of the positives' scores, as a share of their mean
TOLERANCE = 0.9
STEPS = 32  # between the boundaries that are tried, from 0 to the positives' mean score


def presume_absent(points: Points, labels: Labels, classes: Rows) -> Labels:
    """The labels of these classes, with NO in place of UNKNOWN in examples of other classes unlike them.

    Resemblance is the score against a class's mean direction, as a share of its own examples' scores.
    An example that resembles its own class more lacks the other too, if the two were never heard together.
    """
    positive, wanted = labels == YES, labels[:, classes]
    open_to_presume = (wanted == UNKNOWN) & positive.any(axis=1, keepdims=True) & (wanted == YES).any(axis=0)
    if not open_to_presume.any():
        return wanted
    owners, examples = np.nonzero(positive.T)
    counts = np.bincount(owners, minlength=labels.shape[1])
    sums = np.zeros((len(counts), points.direction.shape[1]), np.float32)
    sums[counts > 0] = np.add.reduceat(points.direction[examples], (counts.cumsum() - counts)[counts > 0])
    own_scores = (np.einsum("ij,ij->i", points.direction[examples], sums[owners]) - 1) / (
        counts[owners] - 1
    ).clip(1)
    usual = np.where(
        counts > 1, np.bincount(owners, own_scores, len(counts)) / counts.clip(1), RESEMBLING
    ).clip(1e-6)
    to_own_class = np.full(len(labels), -np.inf)
    np.maximum.at(to_own_class, examples, own_scores / usual[owners])
    resemblance = points.direction @ sums[classes].T / (counts.clip(1) * usual)[classes]

    marks = positive.astype(np.float32)
    heard_together = marks @ (marks.T @ marks[:, classes]) > 0
    absent = (resemblance < RESEMBLING) | ((resemblance < to_own_class[:, None]) & ~heard_together)
    return np.where(open_to_presume & absent, NO, wanted).astype(np.int8)


def lowest_boundaries(left_out: Floats, positive: Flags, pool_scores: Floats) -> Floats:
    """For each class, the lowest score at which it can begin, going by its positives and the pool alone.

    Precision times recall is proportional to `recall ** 2 / share of the pool flagged` (Lee and Liu 2003),
    which needs no negatives. This is the lowest score at which that is within `TOLERANCE` of its best.
    Recall comes from a bell curve fitted to the positives' leave-one-out scores.
    """
    counts = np.maximum(positive.sum(axis=0, dtype=np.float32), 1)
    means = (left_out * positive).sum(axis=0) / counts
    spreads = np.sqrt((np.square(left_out - means) * positive).sum(axis=0) / counts)
    spreads = np.maximum(spreads, LEAST_SPREAD * np.abs(means) + 1e-6)
    step = np.maximum(means, 1e-3) / STEPS
    boundaries = np.arange(STEPS + 1, dtype=np.float32)[:, None] * step
    recall = sigmoid(1.7 * (means - boundaries) / spreads)  # close to the normal distribution function
    merit = np.square(recall) / (_counts_above(pool_scores / step) + 1)
    lowest: Floats = np.where(merit >= TOLERANCE * merit.max(axis=0), boundaries, np.inf).min(axis=0)
    return lowest


def _counts_above(steps: Floats) -> Rows:
    """For each whole number from 0 to `STEPS`, how many of each column's values reach it."""
    n_bins, n_columns = STEPS + 2, steps.shape[1]
    bins = (steps + 1).clip(0, n_bins - 1).astype(np.int64) * n_columns + np.arange(n_columns)
    counts = np.bincount(bins.ravel(), minlength=n_bins * n_columns).reshape(n_bins, n_columns)
    return counts[:0:-1].cumsum(axis=0)[::-1]
