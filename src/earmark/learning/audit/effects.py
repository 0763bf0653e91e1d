"""What a window's site and surroundings add to the log odds that its score gives.

This is a logistic regression with normal priors, so sites are partly pooled: one with few answers stays
near the rest, with an interval as wide as sites seem to differ. Its posterior is Laplace's approximation.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import scipy

from earmark.learning.audit.bins import ADJACENT, NEAR, Bins, Reals
from earmark.learning.audit.curve import rank_log_odds
from earmark.learning.pool import Floats, Rows

# Prior means and standard deviations: of being near a find, next to one, and of the activity around.
_ABOVE = (0.3, 0.7), (1.0, 1.0), (0.1, 0.4)
_BELOW = (0.2, 0.5), (1.8, 0.9), (0.3, 0.3)
# How much sites differ, with the prior chance of each. The answers choose among them.
_SITE_SPREADS = {0.4: 0.45, 0.9: 0.4, 2.0: 0.15}
_SITE_CORRELATION = 0.5  # between a site's effect above the threshold and below it
_NEWTON_STEPS = 30


class Effects(NamedTuple):
    """The log odds of each bin at the best fit, and what it owes to site and surroundings."""

    log_odds: Reals
    offset: Reals
    design: scipy.sparse.csr_array  # bins by terms: the strata's levels, then the effects
    fits: list[_LaplaceFit]

    def deviations(self, draws: int, rng: np.random.Generator) -> Floats:
        """How far each bin's log odds may be from `offset`, bins by draws, given the curve's own doubt."""
        shares = scipy.special.softmax([fit.log_evidence for fit in self.fits])
        centre = shares @ [fit.terms for fit in self.fits]
        parts = []
        for fit, count in zip(self.fits, rng.multinomial(draws, shares), strict=True):
            noise = rng.standard_normal((len(centre), count))
            # The levels come first, so without their noise each is its mean given the effects.
            noise[: fit.levels] = 0
            parts.append((fit.terms - centre)[:, None] + scipy.linalg.solve_triangular(fit.root, noise))
        deviations: Floats = self.design.astype(np.float32) @ np.hstack(parts, dtype=np.float32)
        return deviations


class _LaplaceFit(NamedTuple):
    terms: Reals
    root: Reals  # upper Cholesky factor of the posterior precision
    levels: int
    log_evidence: float


def fit_effects(bins: Bins, cut: int, yes: Reals | Rows, no: Reals | Rows) -> Effects:
    """Fit the answers in each bin. The first `cut` strata are those that the model flags."""
    sizes = np.bincount(bins.stratum, bins.size).astype(int)
    design, sites = _design(bins, cut), int(bins.site.max()) + 1
    heard = np.flatnonzero(yes + no)
    fits: list[_LaplaceFit] = []
    for spread, chance in _SITE_SPREADS.items():
        mean, precision = _prior(sizes, sites, spread if sites > 1 else 1e-3)
        start = fits[-1].terms if fits else mean
        terms, root, log_evidence = _laplace(
            design[heard].toarray(), yes[heard], no[heard], mean, precision, start
        )
        fits.append(_LaplaceFit(terms, root, len(sizes), log_evidence + np.log(chance)))
    terms = scipy.special.softmax([fit.log_evidence for fit in fits]) @ [fit.terms for fit in fits]
    log_odds = design @ terms
    return Effects(log_odds, log_odds - terms[bins.stratum], design, fits)


def answer_log_likelihood(log_odds: Reals, yes: Reals | Rows, no: Reals | Rows) -> Reals:
    """The log of the chance of so many yeses and noes."""
    each: Reals = yes * scipy.special.log_expit(log_odds) + no * scipy.special.log_expit(-log_odds)
    return each


def _design(bins: Bins, cut: int) -> scipy.sparse.csr_array:
    below = bins.stratum >= cut
    surroundings = np.column_stack([bins.closeness == NEAR, bins.closeness == ADJACENT, bins.activity])
    both_sides = np.hstack([surroundings * ~below[:, None], surroundings * below[:, None]])
    site_and_side = _one_hot(2 * bins.site + below, 2 * int(bins.site.max()) + 2)
    levels = _one_hot(bins.stratum, int(bins.stratum.max()) + 1)
    return scipy.sparse.hstack([levels, scipy.sparse.csr_array(both_sides), site_and_side], format="csr")


def _one_hot(column: Rows, width: int) -> scipy.sparse.csr_array:
    ones, rows = np.ones(len(column)), np.arange(len(column))
    return scipy.sparse.csr_array((ones, (rows, column)), (len(column), width))


def _prior(sizes: Rows, sites: int, spread: float) -> tuple[Reals, Reals]:
    """The terms' mean and precision. A random walk that drifts down stands in for the curve's prior."""
    depth = rank_log_odds(sizes)
    depth -= depth[0]
    walk = 16 + np.outer(depth, depth) + 2 * np.minimum.outer(depth, depth)
    means, deviations = np.transpose([*_ABOVE, *_BELOW])
    site = spread**2 * np.array([[1, _SITE_CORRELATION], [_SITE_CORRELATION, 1]])
    precision = scipy.linalg.block_diag(
        np.linalg.inv(walk), np.diag(deviations**-2), np.kron(np.eye(sites), np.linalg.inv(site))
    )
    return np.r_[2 - 1.2 * depth, means, np.zeros(2 * sites)], precision


def _laplace(
    design: Reals, yes: Reals | Rows, no: Reals | Rows, mean: Reals, precision: Reals, terms: Reals
) -> tuple[Reals, Reals, float]:
    """Newton's method from `terms`: the mode, the root of the precision there, and the log evidence."""

    def log_posterior(terms: Reals) -> float:
        away = terms - mean
        return float(answer_log_likelihood(design @ terms, yes, no).sum() - away @ precision @ away / 2)

    for _ in range(_NEWTON_STEPS):
        chance = scipy.special.expit(design @ terms)
        gradient = design.T @ (yes - (yes + no) * chance) - precision @ (terms - mean)
        curvature = (design.T * ((yes + no) * chance * (1 - chance))) @ design + precision
        root, _ = scipy.linalg.cho_factor(curvature)
        step = scipy.linalg.cho_solve((root, False), gradient)
        if gradient @ step < 1e-6:
            break
        while log_posterior(terms + step) < log_posterior(terms) - 1e-9:
            step /= 2
        terms = terms + step
    log_volume = np.linalg.slogdet(precision)[1] / 2 - np.log(np.diag(root)).sum()
    return terms, np.triu(root), log_posterior(terms) + float(log_volume)
