"""The order in which an audit asks about its sample.

Each question first picks a side of the threshold, then a stratum of scores, then a site. Every pick goes to
whichever is furthest behind its due share. The shares depend only on bins and on earlier answers, so they do
not bias the posterior.
"""

from collections.abc import Iterator

import numpy as np

from earmark.learning.audit.bins import Reals
from earmark.learning.audit.tally import Tally
from earmark.learning.pool import Flags, Rows

_FIRST_FLAGGED = 36  # questions, which bound precision to within about 0.17
_FLAGGED = 2.8  # the questions about flagged windows, over the root of all questions
# Below the threshold, a stratum's share is its size to a power, which rises as the questions add up.
_QUESTIONS, _SIZE_POWERS = (200, 1_000), (-0.15, 1 / 3)


def asking_order(tally: Tally, bins: Rows, waiting: Flags, cut: int, seed: int) -> Iterator[int]:
    """Places in a sample, in the order in which to ask about them.

    `bins` has the bin of each sampled window, in order of stratum, and `waiting` marks those that can
    still be asked about. The threshold flags the first `cut` strata.
    """
    stratum, site = tally.bins.stratum[bins], tally.bins.site[bins]
    n_strata, n_sites = len(tally.strata.sizes), int(tally.bins.site.max()) + 1
    starts = np.searchsorted(stratum, np.arange(n_strata + 1))
    below = np.arange(n_strata) >= cut
    site_shares = _site_shares(tally, cut)
    asked = tally.yes + tally.no + tally.unsure
    asked_in_stratum = tally.by_stratum(asked)
    asked_at_site = _by_side_and_site(tally, cut, asked)
    left, waiting = np.bincount(stratum[waiting], minlength=n_strata), waiting.copy()
    site_offsets = np.random.default_rng(seed).uniform(0.25, 0.75, n_sites)

    while left.any():
        questions = int(asked_in_stratum.sum())
        chance = np.random.default_rng([seed, questions])
        side = int(asked_in_stratum[:cut].sum() + chance.uniform(-2, 2) >= _due_flagged(questions))
        if not left[below == side].any():
            side = 1 - side
        open_strata = np.flatnonzero((below == side) & (left > 0))
        behind = (asked_in_stratum + chance.random(n_strata)) / _stratum_shares(tally, below, questions)
        turn = open_strata[np.argmin(behind[open_strata])]
        places = starts[turn] + np.flatnonzero(waiting[starts[turn] : starts[turn + 1]])
        behind = (asked_at_site[side] + site_offsets) / site_shares[side]
        place = int(places[np.argmin(behind[site[places]])])
        yield place
        waiting[place] = False
        left[turn] -= 1
        asked_in_stratum[turn] += 1
        asked_at_site[side, site[place]] += 1


def _due_flagged(questions: int) -> float:
    """Precision is cheap, so flagged windows get half of the first 72 questions, and only 89 of 1,000."""
    return min(questions / 2, max(_FIRST_FLAGGED, _FLAGGED * questions**0.5))


def _stratum_shares(tally: Tally, below: Flags, questions: int) -> Reals:
    """Flagged windows are all equally likely to be asked about, which suits precision.

    Most misses score just under the threshold, so the first questions go there and fix the count. Later ones
    go more and more to the large strata of low scores, where only many noes can bound what is missed.
    """
    power = np.where(below, np.interp(questions, _QUESTIONS, _SIZE_POWERS), 1)
    shares: Reals = tally.strata.sizes.astype(float) ** power
    return shares


def _site_shares(tally: Tally, cut: int) -> Reals:
    """The due share of each site, above the cut and below it.

    Below, it goes with the root of the site's size: halfway between what suits the total and its own rate.
    """
    at_site = _by_side_and_site(tally, cut, tally.bins.size)
    at_site[1] **= 0.5
    return at_site.clip(1e-9)


def _by_side_and_site(tally: Tally, cut: int, values: Reals | Rows) -> Reals:
    sites = int(tally.bins.site.max()) + 1
    cell = (tally.bins.stratum >= cut) * sites + tally.bins.site
    return np.bincount(cell, values, 2 * sites).reshape(2, sites).astype(float)
