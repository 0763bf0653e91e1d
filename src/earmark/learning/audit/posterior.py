"""The chance that an unheard window holds the class, in each bin, given the answers.

It has three parts: a curve over the scores, the effects of site and surroundings, and a floor for any
site at which the model is deaf. There the sound is about as common as at other sites, or several times
more or less so, but scores like anything else. Only the site's own answers can rule that out.
"""

import numpy as np
import scipy

from earmark.learning.audit.bins import Bins, Reals
from earmark.learning.audit.curve import LOG_ODDS, draw_curves, pick
from earmark.learning.audit.effects import answer_log_likelihood, fit_effects
from earmark.learning.pool import Floats, Rows

DRAWS = 1_000

_DEAF_CHANCE = 0.25  # before any answer, of a site where nothing is found
_DEAF_FALL = 2.0  # in the log of that chance, at a site with the mean rate of finds
_LOG_RATIOS = np.arange(-2, 5.1, 0.5)  # of a deaf site's true rate to the mean rate
_RATIO_ODDS = (1 + _LOG_RATIOS**2 / 4) ** -2.5  # Student's t
_ROUNDS = 2


def draw_chances(bins: Bins, cut: int, yes: Rows, no: Rows, taught_yes: Rows) -> Floats:
    """Draws from the posterior, the same each time: the plain and the cautious prior by bins by draws.

    `yes` and `no` count each bin's sampled answers, the first `cut` strata are those that the model
    flags, and `taught_yes` counts the windows at each site that it was taught to hold the class.
    """
    rng = np.random.default_rng(0)
    explained = yes.astype(float)  # the yeses that are not owed to deafness
    for _ in range(_ROUNDS):
        effects = fit_effects(bins, cut, explained, no.astype(float))
        chance = scipy.special.expit(effects.log_odds)
        floors, shares = _deafness(bins, chance, yes, no, taught_yes)
        with_floor = chance[:, None] + (1 - chance[:, None]) * floors[bins.site]
        explained = yes * (shares[bins.site] * chance[:, None] / with_floor).sum(axis=1)

    sizes = np.bincount(bins.stratum, bins.size).astype(int)
    heard = np.flatnonzero(yes + no)
    log_odds = effects.offset[heard, None] + LOG_ODDS
    log_likelihood = np.zeros((len(sizes), len(LOG_ODDS)))
    each = answer_log_likelihood(log_odds, explained[heard, None], no[heard, None])
    np.add.at(log_likelihood, bins.stratum[heard], each)
    curves = draw_curves(sizes, log_likelihood, DRAWS, rng).mT.astype(np.float32)

    drawn = effects.deviations(DRAWS, rng)
    drawn += effects.offset[:, None].astype(np.float32)
    chances: Floats = scipy.special.expit(curves[:, bins.stratum] + drawn)
    site = np.repeat(np.arange(len(floors)), DRAWS).reshape(-1, DRAWS)
    floor = floors[site, pick(shares, site, rng)].astype(np.float32)
    chances += (1 - chances) * floor[bins.site]
    return chances


def _deafness(bins: Bins, chance: Reals, yes: Rows, no: Rows, taught_yes: Rows) -> tuple[Reals, Reals]:
    """Possible floors and the posterior share of each, sites by floors. The first floor is 0."""
    windows = np.bincount(bins.site, bins.size)
    expected = np.bincount(bins.site, bins.size * chance)
    positives = expected + taught_yes[: len(windows)]
    found = expected / windows.clip(1) / (expected.sum() / windows.sum())
    rates = positives.sum() / windows.sum() * np.exp(_LOG_RATIOS)
    floors = (rates - (positives / windows.clip(1))[:, None]).clip(0, 0.9) * (np.count_nonzero(windows) > 1)
    floors = np.pad(floors, [(0, 0), (1, 0)])

    heard = np.flatnonzero(yes + no)
    absent = (1 - chance[heard, None]) * (1 - floors[bins.site[heard]])
    absent = absent.clip(1e-12, 1 - 1e-12)
    # The more that is found at a site, the less likely it is that the model is deaf there.
    deaf = _DEAF_CHANCE * np.exp(-_DEAF_FALL * found.clip(max=10))[:, None]
    log_shares = np.log(np.hstack([1 - deaf, deaf * _RATIO_ODDS / _RATIO_ODDS.sum()]))
    each = yes[heard, None] * np.log1p(-absent) + no[heard, None] * np.log(absent)
    np.add.at(log_shares, bins.site[heard], each)
    return floors, scipy.special.softmax(log_shares, axis=1)
