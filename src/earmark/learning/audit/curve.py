"""How the chance that a window holds the class falls with its score.

From one stratum to the next, the log odds of a positive fall at some slope, wander a little, and now
and then change slope. One of the slopes is zero, because a model can be blind to some kind of its
sound, which then lies evenly through the low scores. On a grid this is a hidden Markov chain, so its
posterior is sampled exactly: filter from the top stratum down, then draw from the bottom up.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import scipy

from earmark.learning.audit.bins import Reals
from earmark.learning.pool import Rows

LOG_ODDS = np.arange(-16, 7.01, 0.25)

_SLOPES = np.array([0, 0.75, 1.25, 1.75, 2.5, 5, 12])  # for each unit of the log odds of rank
_SLOPE_ODDS = np.array([0.08, 0.2, 0.27, 0.2, 0.12, 0.08, 0.05])
_SLOPE_CHANGES = 0.4  # in each unit
_FIRST = np.exp(LOG_ODDS / 8)  # the top stratum's level
_WANDER = 0.5  # in one unit
_CAUTION = 0.35  # the cautious prior favours each level of the lowest stratum by its rate to this power


def rank_log_odds(sizes: Rows) -> Reals:
    """The log odds of the share of windows that score above the middle of each stratum."""
    rank = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
    log_odds: Reals = np.log(rank / (1 - rank))
    return log_odds


def draw_curves(sizes: Rows, log_likelihood: Reals, draws: int, rng: np.random.Generator) -> Reals:
    """Log odds from the posterior under a plain prior and a cautious one: 2 by draws by strata.

    `log_likelihood` is strata by `LOG_ODDS`.
    """
    distances = np.diff(rank_log_odds(sizes)).round(1).clip(0.1)
    steps = [_step(distance) for distance in distances.tolist()]
    fit = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True)) + 1e-100

    beliefs = [np.outer(_SLOPE_ODDS, _FIRST * fit[0])]  # slopes by levels
    for step, likelihood in zip(steps, fit[1:], strict=True):
        belief = np.einsum("sl,slm->sm", step.turn.T @ beliefs[-1], step.fall) * likelihood
        beliefs.append(belief / belief.sum())

    cautious = beliefs[-1] * scipy.special.expit(LOG_ODDS) ** _CAUTION
    lowest = np.stack([beliefs[-1].ravel(), cautious.ravel()])
    slope, level = np.divmod(pick(lowest, np.repeat([[0], [1]], draws, axis=1), rng), len(LOG_ODDS))
    levels = [level]
    for step, belief in zip(steps[::-1], beliefs[-2::-1], strict=True):
        level = pick((step.turn.T @ belief)[:, None] * step.fall.mT, slope * len(LOG_ODDS) + level, rng)
        slope = pick(step.turn.T[:, None] * belief.T, slope * len(LOG_ODDS) + level, rng)
        levels.append(level)
    curves: Reals = LOG_ODDS[np.stack(levels[::-1], axis=-1)]
    return curves


def pick(weights: Reals, which: Rows, rng: np.random.Generator) -> Rows:
    """For each of `which`, a column drawn by the weights in that row. Leading axes count as rows."""
    columns = weights.shape[-1]
    rows, row_of = np.unique(which, return_inverse=True)
    totals = np.cumsum(weights.reshape(-1, columns)[rows] + 1e-300, axis=1)
    # Each row's shares rise from its own number to the next, so that one search serves all rows.
    ladder = totals / totals[:, -1:] + np.arange(len(rows))[:, None]
    picked: Rows = np.searchsorted(ladder.ravel(), row_of + rng.random(which.shape), side="right") % columns
    return picked


class _Transition(NamedTuple):
    turn: Reals  # from slope to slope
    fall: Reals  # at each slope, from level to level


@cache
def _step(distance: float) -> _Transition:
    stay = np.exp(-_SLOPE_CHANGES * distance)
    aim = (LOG_ODDS - _SLOPES[:, None] * distance).clip(LOG_ODDS[0])
    # Heavy tails let the answers overrule the trend, as when the top scores are all one impostor.
    fall = (1 + (LOG_ODDS - aim[..., None]) ** 2 / (2 * _WANDER**2 * distance)) ** -2.5
    return _Transition(
        stay * np.eye(len(_SLOPES)) + (1 - stay) * _SLOPE_ODDS, fall / fall.sum(2, keepdims=True)
    )
