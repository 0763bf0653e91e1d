"""Lets the answers choose which bands matter, and whether backgrounds do, by their marginal likelihood."""

import numpy as np

from earmark.learning.default.bands import Bands
from earmark.learning.default.space import Emphasis, Sounds, unit
from earmark.learning.evidence import NO, YES, Labels
from earmark.learning.pool import Floats

BACKGROUND = 0.6
VETO_LOG_ODDS = 3.0
PRIOR_ANSWERS = 10.0  # the weight of the first guess at the bands
NOISE = 0.2


def first_guess(bands: Bands, sample: Sounds, *, exclusive: bool) -> Emphasis:
    """Exclusive classes lean toward the bands that the embedder itself made loudest."""
    weights = (bands.spreads / np.median(bands.spreads)).clip(0.5, 2) ** (2 if exclusive else 0)
    return Emphasis(weights / weights.sum(), BACKGROUND if sample.background.any() else 0.0)


def choose(bands: Bands, guess: Emphasis, answered: Sounds, labels: Labels) -> Emphasis:
    labels = labels[:, (labels == YES).any(axis=0) & (labels == NO).any(axis=0)]
    if not labels.size:
        return guess
    rates = (labels == YES).sum(axis=0) / ((labels == YES) | (labels == NO)).sum(axis=0)
    targets = ((labels == YES) * (1 - rates) - (labels == NO) * rates).astype(np.float32)
    weights, evidence = _weigh(_kernels(bands, guess, answered.own), targets, guess.bands)
    if guess.background:
        cleared = _weigh(_kernels(bands, guess, answered.less(guess.background)), targets, guess.bands)
        # A steady sound is its own background, and loses far more than a brief one gains: it has a veto.
        if (evidence - cleared[1]).max() < VETO_LOG_ODDS:
            return Emphasis(cleared[0], guess.background)
    return Emphasis(weights, 0.0)


def _kernels(bands: Bands, guess: Emphasis, components: Floats) -> Floats:
    band = bands.of_component
    scale = np.sqrt(guess.bands)[band]
    points = unit(components * scale) / scale
    return np.stack([part @ part.T for part in (points[:, band == b] for b in range(len(guess.bands)))])


def _weigh(kernels: Floats, targets: Floats, prior: Floats) -> tuple[Floats, Floats]:
    """MacKay's fixed point for the weights of a sum of kernels, and each class's log marginal likelihood."""
    n, n_classes = targets.shape
    weights = prior
    for _ in range(6):
        kernel = np.tensordot(weights, kernels, 1) + NOISE * np.eye(n, dtype=np.float32)
        inverse = np.linalg.inv(kernel)
        duals = inverse @ targets
        variance = (duals * targets).mean()
        explained = weights * np.tensordot(kernels, duals @ duals.T) / variance
        expected = weights * np.tensordot(kernels, inverse) * n_classes
        weights = (
            weights * ((explained + PRIOR_ANSWERS * prior / weights) / (expected + PRIOR_ANSWERS)) ** 1.5
        )
        weights /= weights.sum()
    misfits = np.log((duals * targets).mean(axis=0))
    return weights, -0.5 * (n * misfits + np.linalg.slogdet(kernel).logabsdet)
