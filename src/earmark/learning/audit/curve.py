"""What the answers say of the number of positives in each stratum.

From one stratum to the next, the log odds of a positive fall at some slope, wander a little, and now
and then change slope. One of the slopes is zero, because a model can be blind to some kind of its
sound, which then lies evenly through the low scores. On a grid this is a hidden Markov chain, so its
posterior is sampled exactly: filter from the top stratum down, then draw from the bottom up.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.learning.pool import Rows

Reals = NDArray[np.float64]

_DRAWS = 2_000
_LOG_ODDS = np.arange(-16, 7.01, 0.25)
_RATES = 1 / (1 + np.exp(-_LOG_ODDS))
_SLOPES = np.array([0, 1, 2.5, 5, 12])  # for each unit of the log odds of rank
_SLOPE_ODDS = np.array([0.25, 0.25, 0.25, 0.15, 0.1])
_SLOPE_CHANGES = 1.0  # in each unit
_FIRST = np.exp(_LOG_ODDS / 8)  # the top stratum's level
_WANDER = 1.0  # in one unit
_CAUTION = 0.35


class Positives(NamedTuple):
    """Possible counts of positives, draws by strata, under two priors.

    `cautious` weighs each curve by a power of its lowest rate (Jeffreys's prior would take 0.5). So it
    allows about as many positives among the low scores as the answers fail to rule out, whatever the trend.
    """

    likely: Rows
    cautious: Rows


def possible_positives(sizes: Rows, asked: NDArray[np.number], found: NDArray[np.number]) -> Positives:
    """Draw from the posterior, the same way each time."""
    rng = np.random.default_rng(0)
    rank = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
    steps = [_step(distance) for distance in np.diff(np.log(rank / (1 - rank))).round(1).clip(0.1).tolist()]
    fit = np.outer(found, np.log(_RATES)) + np.outer(asked - found, np.log1p(-_RATES))
    fit = np.exp(fit - fit.max(axis=1, keepdims=True)) + 1e-100

    beliefs = [np.outer(_SLOPE_ODDS, _FIRST * fit[0])]  # slopes by levels
    for step, likelihood in zip(steps, fit[1:], strict=True):
        belief = np.einsum("sl,slm->sm", step.turn.T @ beliefs[-1], step.fall) * likelihood
        beliefs.append(belief / belief.sum())

    lowest = np.stack([beliefs[-1].ravel(), (beliefs[-1] * _RATES**_CAUTION).ravel()])
    slope, level = np.divmod(_pick(lowest, np.repeat([0, 1], _DRAWS), rng), len(_RATES))
    levels = [level]
    for step, belief in zip(steps[::-1], beliefs[-2::-1], strict=True):
        level = _pick((step.turn.T @ belief)[:, None] * step.fall.mT, slope * len(_RATES) + level, rng)
        slope = _pick(step.turn.T[:, None] * belief.T, slope * len(_RATES) + level, rng)
        levels.append(level)

    unheard = rng.binomial(np.rint(sizes - asked).astype(int), _RATES[np.column_stack(levels[::-1])])
    return Positives(*np.split(np.rint(found).astype(int) + unheard, 2))


class _Step(NamedTuple):
    turn: Reals  # from slope to slope
    fall: Reals  # at each slope, from level to level


@cache
def _step(distance: float) -> _Step:
    stay = np.exp(-_SLOPE_CHANGES * distance)
    aim = (_LOG_ODDS - _SLOPES[:, None] * distance).clip(_LOG_ODDS[0])
    # Heavy tails let the answers overrule the trend, as when the top scores are all one impostor.
    fall = (1 + (_LOG_ODDS - aim[..., None]) ** 2 / (2 * _WANDER**2 * distance)) ** -2.5
    return _Step(stay * np.eye(len(_SLOPES)) + (1 - stay) * _SLOPE_ODDS, fall / fall.sum(2, keepdims=True))


def _pick(weights: Reals, which: Rows, rng: np.random.Generator) -> Rows:
    """For each of `which`, a column drawn by the weights in that row. Leading axes count as rows."""
    columns, order = weights.shape[-1], np.argsort(which.astype(np.int16), kind="stable")
    totals = np.cumsum(weights.reshape(-1, columns) + 1e-300, axis=1)
    ladder = totals / totals[:, -1:] + np.arange(len(totals))[:, None]
    picked: Rows = np.empty_like(which)
    picked[order] = np.searchsorted(ladder.ravel(), which[order] + rng.random(len(which)), side="right")
    picked %= columns
    return picked
