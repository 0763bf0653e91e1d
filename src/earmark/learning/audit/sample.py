"""Which windows an audit asks about, and in what order."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.learning.pool import Floats, Rows

MAX_DRAWS = 2_000  # from each stratum

_STRATUM_WIDTH = 0.3  # in the log odds of rank, so each stratum is about a third larger than the last
_SMALLEST_STRATUM = 4


class Strata(NamedTuple):
    """Windows grouped by score, highest first. A `cut` is the number of strata that a threshold flags."""

    sizes: Rows
    floors: Floats  # each one's lowest score

    def cut(self, threshold: float) -> int:
        return int(np.count_nonzero(self.floors >= np.float32(threshold)))


class Sample(NamedTuple):
    """Windows drawn at random from each stratum. Any number of a stratum's first ones is a fair sample."""

    strata: Strata
    rows: Rows
    stratum: Rows  # of each row, ascending


def draw(scores: Floats, threshold: float, rng: np.random.Generator) -> Sample:
    """Split the windows by score, with one edge at the threshold. A score of NaN leaves a window out."""
    rows = np.flatnonzero(~np.isnan(scores))
    rows = rows[np.argsort(-scores[rows])]
    falling = scores[rows]
    odds = np.exp(np.arange(np.log(_SMALLEST_STRATUM / len(rows)), 2, _STRATUM_WIDTH))
    edges = np.append(falling[(len(rows) * odds / (1 + odds)).astype(int)], np.float32(threshold))
    # Equal scores stay together, so that every edge can be a threshold.
    bounds = np.unique(np.r_[0, np.searchsorted(-falling, -edges, side="right"), len(rows)])
    sizes = np.diff(bounds)
    picks = [rng.choice(size, min(size, MAX_DRAWS), replace=False) for size in sizes]
    stratum = np.repeat(np.arange(len(sizes)), np.minimum(sizes, MAX_DRAWS))
    return Sample(
        Strata(sizes, falling[bounds[1:] - 1]), rows[bounds[stratum] + np.concatenate(picks)], stratum
    )


def asking_order(strata: Strata, stratum: Rows, cut: int, rng: np.random.Generator) -> Rows:
    """The order in which to ask about a sample's windows. It never depends on an answer.

    Flagged windows are all equally likely, which suits precision. Below the threshold a stratum's share
    goes with the cube root of its size, as its rate tends to fall faster than it grows. Precision is cheap,
    so flagged windows get half of the first questions, 37 of 100, and 117 of 1,000.
    """
    share = np.where(np.arange(len(strata.sizes)) < cut, strata.sizes, np.cbrt(strata.sizes))
    place = np.arange(len(stratum)) - np.searchsorted(stratum, stratum)
    by_turn = np.argsort((place + rng.random(len(share))[stratum]) / share[stratum])
    flagged, others = by_turn[stratum[by_turn] < cut], by_turn[stratum[by_turn] >= cut]

    asked = np.arange(1.0, 2 * len(stratum) + 2)
    due_flagged = np.minimum(asked / 2, 3.7 * np.sqrt(asked))
    due: NDArray[np.float64] = np.r_[
        np.interp(np.arange(1, len(flagged) + 1), due_flagged, asked),
        np.interp(np.arange(1, len(others) + 1), asked - due_flagged, asked),
    ]
    # Jitter hides which side of the threshold a question is from.
    order: Rows = np.r_[flagged, others][np.argsort(due + rng.uniform(0, 8, len(due)))]
    return order
