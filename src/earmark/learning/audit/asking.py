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

_FLAGGED = 3.7


def asking_order(tally: Tally, bins: Rows, waiting: Flags, cut: int, seed: int) -> Iterator[int]:
    """Places in a sample, in the order in which to ask about them.

    `bins` has the bin of each sampled window, in order of stratum, and `waiting` marks those that can
    still be asked about. The threshold flags the first `cut` strata.
    """
    stratum, site = tally.bins.stratum[bins], tally.bins.site[bins]
    n_strata, n_sites = len(tally.strata.sizes), int(tally.bins.site.max()) + 1
    starts = np.searchsorted(stratum, np.arange(n_strata + 1))
    below = np.arange(n_strata) >= cut
    stratum_shares, site_shares = _shares(tally, cut)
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
        behind = (asked_in_stratum + chance.random(n_strata)) / stratum_shares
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
    """Precision is cheap, so flagged windows get half of the first questions, 37 of 100, and 117 of 1,000."""
    return min(questions / 2, _FLAGGED * questions**0.5)


def _shares(tally: Tally, cut: int) -> tuple[Reals, Reals]:
    """The due share of each stratum, and of each site above the cut and below it.

    Flagged windows are all equally likely to be asked about, which suits precision. Below the cut a stratum's
    share goes with the cube root of its size, as its rate tends to fall faster than it grows. A site's share
    there goes with the root of its size, halfway between what suits the total and each site's own rate.
    """
    sizes = tally.strata.sizes
    at_site = _by_side_and_site(tally, cut, tally.bins.size)
    at_site[1] **= 0.5
    return np.where(np.arange(len(sizes)) < cut, sizes, np.cbrt(sizes)), at_site.clip(1e-9)


def _by_side_and_site(tally: Tally, cut: int, values: Reals | Rows) -> Reals:
    sites = int(tally.bins.site.max()) + 1
    cell = (tally.bins.stratum >= cut) * sites + tally.bins.site
    return np.bincount(cell, values, 2 * sites).reshape(2, sites).astype(float)
