"""The ratio of two rates of events, compared like for like."""

import numpy as np

from earmark.learning.audit.bins import Reals
from earmark.learning.audit.estimate import Figure
from earmark.learning.audit.posterior import DRAWS
from earmark.learning.pool import Rows

_TAIL = 0.025


def standard_weights(hours: Reals) -> Reals:
    """What one event adds to its side's rate, sides by groups, given the hours recorded in each.

    The groups are such as hours of the day. Both sides get the same mix of them, by Mantel and Haenszel's
    weights, so a group counts only where both sides were recorded in it.

    >>> standard_weights(np.array([[1.0, 3.0], [2.0, 0.0]])).tolist()
    [[1.0, 0.0], [0.5, 0.0]]
    """
    mix = hours.prod(axis=0) / hours.sum(axis=0).clip(1e-12)
    weights: Reals = mix / mix.sum() / hours.clip(1e-12)
    return weights


def dispersion(events: Reals, hours: Reals, group: Rows) -> float:
    """How many times more than by chance the counts of events vary within groups: Pearson's statistic."""
    rates = np.bincount(group, events) / np.bincount(group, hours).clip(1e-12)
    expected = rates[group] * hours
    telling = expected > 0
    freedom = telling.sum() - np.count_nonzero(rates)
    squares = (events - expected)[telling] ** 2 / expected[telling]
    return max(1.0, float(squares.sum()) / freedom) if freedom > 0 else 1.0


def rate_ratio(rates: Reals, counts: Reals, weights: Reals, spread: float) -> Figure:
    """The first side's rate over the second's, with its 95% interval.

    `rates` has each side's best estimate, and `counts` its possible true counts: readings by sides by groups
    by draws. The interval also allows for the chance that any count is subject to, whose variance is `spread`
    times its mean. The ratio is None where the second side has no events, and `high` may then be infinite.
    """
    rng = np.random.default_rng(0)
    counts = np.broadcast_to(counts, (*counts.shape[:-1], DRAWS))
    drawn = np.einsum("rsgd,sg->rsd", counts, weights)
    # A weighted sum of counts is close to a gamma variable (Fay and Feuer, 1997).
    typical = (weights**2).sum(axis=1) / weights.sum(axis=1)
    variance = np.einsum("rsgd,sg->rsd", counts, weights**2)
    scale = spread * (variance + typical[:, None] ** 2) / (drawn + typical[:, None])
    first, second = rng.gamma(drawn / scale + 0.5, scale).swapaxes(0, 1)
    low, high = np.quantile(first / second, [_TAIL, 1 - _TAIL], axis=1)
    low, high = low.min() if rates[0] else 0.0, high.max() if rates[1] else np.inf
    if not rates[1]:
        return Figure(None, float(low), float(high), bounded=False)
    value = rates[0] / rates[1]
    return Figure(float(value), float(min(low, value)), float(max(high, value)), bounded=True)
