"""Windows ranked by score into strata, and a random sample of each for the audit to ask about."""

from typing import NamedTuple

import numpy as np

from earmark.learning.pool import Floats, Rows

MAX_DRAWS = 2_000  # from each stratum

_STRATUM_WIDTH = 0.3  # in the log odds of rank, so each stratum is about a third larger than the last
_SMALLEST_STRATUM = 4


class Strata(NamedTuple):
    """Windows grouped by score, highest first. A `cut` is the number of strata that a threshold flags."""

    sizes: Rows
    floors: Floats  # each one's lowest score

    @classmethod
    def of(cls, scores: Floats, threshold: float) -> "Strata":
        """Split windows by score, with one edge at the threshold. A score of NaN leaves a window out."""
        falling = -np.sort(-scores[~np.isnan(scores)])
        odds = np.exp(np.arange(np.log(_SMALLEST_STRATUM / len(falling)), 2, _STRATUM_WIDTH))
        edges = np.append(falling[(len(falling) * odds / (1 + odds)).astype(int)], np.float32(threshold))
        # Equal scores stay together, so that every edge can be a threshold.
        bounds = np.unique(np.r_[0, np.searchsorted(-falling, -edges, side="right"), len(falling)])
        return cls(np.diff(bounds), falling[bounds[1:] - 1])

    def cut(self, threshold: float) -> int:
        """The number of strata that a threshold flags."""
        return int(np.count_nonzero(self.floors >= np.float32(threshold)))

    def holding(self, scores: Floats) -> Rows:
        """The stratum of each score, or -1 for NaN."""
        stratum = np.searchsorted(-self.floors, -scores).clip(max=len(self.floors) - 1)
        return np.where(np.isnan(scores), -1, stratum)


def draw(stratum: Rows, rng: np.random.Generator) -> Rows:
    """Windows at random from each stratum in turn. Any number of a stratum's first ones is a fair sample."""
    members = (np.flatnonzero(stratum == each) for each in range(stratum.max() + 1))
    return np.concatenate([rng.choice(rows, min(len(rows), MAX_DRAWS), replace=False) for rows in members])
