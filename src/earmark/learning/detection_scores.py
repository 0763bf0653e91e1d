"""Precision, recall, F1 and average precision of a detector, with 95% intervals.

Mistakes come in clusters, so the intervals are from a bootstrap of whole groups, such as recordings.
A bootstrap is too narrow for small counts, so each is widened to hold Wilson's interval too.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Numbers = NDArray[np.float64]

OUTCOME = np.dtype([("group", np.int64), ("score", np.float32), ("flagged", np.bool_), ("true", np.bool_)])
Outcomes = NDArray[Any]  # of `OUTCOME`; a true item that the detector never ranked scores minus infinity

_DRAWS = 1000
_MOST_GROUPS = 1000  # more are pooled, which leaves them independent
_MOST_LEVELS = 500  # of score, in the bootstrap of average precision
_Z = 1.959964


class Proportion(NamedTuple):
    """A figure from 0 to 1, with its 95% interval."""

    value: float
    low: float
    high: float


class DetectionScores(NamedTuple):
    """Counts of items, and the figures from them. A figure is None where it would be 0 out of 0."""

    true: int
    found: int
    right: int
    precision: Proportion | None
    recall: Proportion | None
    f1: Proportion | None
    average_precision: Proportion | None


def outcomes(group: ArrayLike, score: ArrayLike, flagged: ArrayLike, true: ArrayLike) -> Outcomes:
    """`OUTCOME` records. Any argument may be one value for all."""
    columns = np.broadcast_arrays(*map(np.atleast_1d, (group, score, flagged, true)))
    records = np.zeros(len(columns[0]), OUTCOME)
    for name, column in zip(("group", "score", "flagged", "true"), columns, strict=True):
        records[name] = column
    return records


def detection_scores(items: Outcomes) -> DetectionScores:
    """Score the items that are true, flagged or ranked.

    >>> scores = detection_scores(outcomes([0, 1, 2], [0.9, 0.8, 0.1], [1, 1, 0], [1, 0, 1]))
    >>> scores.f1.value, round(scores.average_precision.value, 3)
    (0.5, 0.833)
    """
    group, weights = _resampled(items["group"])
    true, found, right = (
        weights @ np.bincount(group, flags, weights.shape[1])
        for flags in (items["true"], items["flagged"], items["true"] & items["flagged"])
    )
    f1 = None
    if share := _proportion(right, true + found - right):  # F1 rises with this share, which is binomial
        f1 = Proportion(*(2 * each / (1 + each) for each in share))
    f1 = f1 and f1._replace(value=float(2 * right[0] / (true[0] + found[0])))
    return DetectionScores(
        *(int(true[0]), int(found[0]), int(right[0])),
        *(_proportion(right, found), _proportion(right, true), f1),
        _average_precision(items, group, weights),
    )


def share_right(groups: NDArray[np.int64], right: NDArray[np.bool_]) -> Proportion | None:
    """The share of items that are right."""
    group, weights = _resampled(groups)
    counts = (weights @ np.bincount(group, each, weights.shape[1]) for each in (right, None))
    return _proportion(*counts)


def _resampled(groups: NDArray[np.int64]) -> tuple[NDArray[np.intp], Numbers]:
    """Each item's group, and how often each group is in each draw. The first draw is the data as it is."""
    group = np.unique(groups, return_inverse=True)[1] % _MOST_GROUPS
    count = int(group.max(initial=0)) + 1
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _DRAWS)
    return group, np.vstack([np.ones(count), draws])


def _proportion(part: Numbers, whole: Numbers) -> Proportion | None:
    if not whole[0]:
        return None
    shares = part[whole > 0] / whole[whole > 0]
    return _with_interval(float(shares[0]), shares, float(whole[0]))


def _with_interval(value: float, resampled: Numbers, count: float) -> Proportion:
    centre = (value + _Z**2 / (2 * count)) / (1 + _Z**2 / count)
    margin = _Z * np.sqrt(value * (1 - value) / count + _Z**2 / (4 * count**2)) / (1 + _Z**2 / count)
    low, high = np.quantile(resampled, [0.025, 0.975])
    return Proportion(
        value, float(np.clip(centre - margin, 0, low)), float(np.clip(centre + margin, high, 1))
    )


def _average_precision(items: Outcomes, group: NDArray[np.intp], weights: Numbers) -> Proportion | None:
    """The mean, over true items, of the precision among the items that score at least as high."""
    from scipy.sparse import csr_array

    true_count = int(items["true"].sum())
    if not true_count:
        return None
    levels = np.unique(items["score"][items["true"] & np.isfinite(items["score"])])

    def by_draw(levels: NDArray[np.float32], weights: Numbers) -> Numbers:
        rank = len(levels) - np.searchsorted(levels, items["score"], side="right")  # the last is below all
        hits, ranked = (
            weights @ csr_array((counted, (group, rank)), shape=(weights.shape[1], len(levels) + 1))
            for counted in (items["true"].astype(np.float64), np.ones(len(items)))
        )
        precision = hits.cumsum(axis=1) / ranked.cumsum(axis=1).clip(1)
        some = hits.sum(axis=1) > 0
        return np.asarray((hits * precision)[some, :-1].sum(axis=1) / hits[some].sum(axis=1))

    value = float(by_draw(levels, weights[:1])[0])
    resampled = by_draw(levels[:: len(levels) // _MOST_LEVELS + 1], weights)
    return _with_interval(value, (resampled + value - resampled[0]).clip(0, 1), true_count)
