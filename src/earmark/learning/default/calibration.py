"""From scores to probabilities and thresholds."""

import numpy as np

from earmark.learning.pool import Flags, Floats

SLIP = 0.03  # how often an answer is taken to be wrong, before anything is known about it
SLOPE_TRUST = 25.0
B0,BP=-4.0,0.1


def sigmoid(logits: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-logits.clip(-60, 60)))
    return chances


def softmax(logits: Floats) -> Floats:
    odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -60))
    chances: Floats = odds / odds.sum(axis=1, keepdims=True)
    return chances


def slip_chance(agreeing: Floats, others: int = 1) -> Floats:
    """The chance that an answer is wrong, given the probability that the other answers give it."""
    slipped = SLIP / others * (1 - agreeing)
    return slipped / (slipped + (1 - SLIP) * agreeing)


def logistic_curves(scores: Floats, positive: Flags, known: Flags) -> tuple[Floats, Floats]:
    """A slope and an intercept for each column of left-out scores, in spreads from the pool's mean.

    Questions are chosen by score alone, so they show where a class begins. They cluster there, and say
    little about the slope, which leans on a prior: the further out a class begins, the gentler it is.
    """
    slopes = np.full(scores.shape[1], 1.2, np.float32)
    intercepts = np.full_like(slopes, B0)
    expected, trust = slopes, np.full_like(slopes, 2.0)
    for step in range(8):
        if step >= 3:
            expected = 4 / np.sqrt(1 + 0.45 * np.square(intercepts / slopes).clip(max=100))
            trust = SLOPE_TRUST / np.square(expected)
        chances = sigmoid(scores * slopes + intercepts)
        errors = (positive - chances) * known
        curvature = (chances * (1 - chances) + 0.02) * known  # the constant damps Newton's steps
        leaning = curvature * scores
        aa, ab = (leaning * scores).sum(axis=0) + trust, leaning.sum(axis=0)
        bb = curvature.sum(axis=0) + BP
        pull_a = (errors * scores).sum(axis=0) + trust * (expected - slopes)
        pull_b = errors.sum(axis=0) + BP * (B0 - intercepts)
        determinant = aa * bb - ab * ab
        slopes = np.maximum(slopes + (bb * pull_a - ab * pull_b) / determinant, 0.2)
        intercepts = intercepts + ((aa * pull_b - ab * pull_a) / determinant).clip(-3, 3)
    return slopes, intercepts


def best_thresholds(chances: Floats) -> Floats:
    """The thresholds with the best expected F1 on a sample: each is half of that F1 (Lipton et al. 2014)."""
    thresholds = np.full(chances.shape[1], 0.3, np.float32)
    total = chances.sum(axis=0)
    for _ in range(3):
        flagged = sigmoid(30 * (chances - thresholds))
        thresholds = ((flagged * chances).sum(axis=0) / (flagged.sum(axis=0) + total + 1e-9)).clip(0.25, 0.5)
    return thresholds
