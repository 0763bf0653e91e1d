"""From scores to probabilities and thresholds."""

import numpy as np

from earmark.learning.pool import Flags, Floats

SLIP = 0.04  # how often an answer is taken to be wrong, before anything is known about it
USUAL_SHARPNESS = 10.0
USUAL_INTERCEPT, INTERCEPT_TRUST = -4.0, 0.15  # a prior's mean and precision
SLOPE_TRUST = 18.0


def sigmoid(logits: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-logits.clip(-30, 30)))
    return chances


def softmax(logits: Floats) -> Floats:
    odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True, initial=-np.inf), -40))
    chances: Floats = odds / odds.sum(axis=1, keepdims=True)
    return chances


def slip_chance(agreeing: Floats, alternatives: float = 1) -> Floats:
    """The chance that an answer is wrong, given the probability that the other answers give it."""
    slipped = SLIP / alternatives * (1 - agreeing)
    chances: Floats = slipped / (slipped + (1 - SLIP) * agreeing)
    return chances


def sharpness(scores: Floats, targets: Floats, *, trust: float) -> float:
    """The factor on the scores whose softmax best fits the targets, under a prior of this precision."""
    factor = USUAL_SHARPNESS
    for _ in range(4):
        chances = softmax(factor * scores)
        means = (chances * scores).sum(axis=1, keepdims=True)
        curvature = float((chances * np.square(scores - means)).sum()) + trust
        slope = float(((targets - chances) * scores).sum()) + trust * (USUAL_SHARPNESS - factor)
        factor = float(np.clip(factor + slope / curvature, factor / 1.4, factor * 1.4))
    return factor


def logistic_curves(scores: Floats, positive: Flags, known: Flags) -> tuple[Floats, Floats]:
    """A slope and an intercept for each column of left-out scores, given in spreads from the pool's mean.

    Questions are chosen by score alone, so they show fairly where a class begins. But they cluster there and
    say little about the slope, which leans on a prior: the further out a class begins, the gentler it is.
    """
    slopes = np.full(scores.shape[1], 1.2, np.float32)
    intercepts = np.full_like(slopes, USUAL_INTERCEPT)
    usual, trust = slopes, np.full_like(slopes, 2.0)
    truth, counted = positive.astype(np.float32), known.astype(np.float32)
    for step in range(8):
        if step >= 3:
            usual = 4 / np.sqrt(1 + 0.45 * np.square(intercepts / slopes).clip(max=100))
            trust = SLOPE_TRUST / np.square(usual)
        chances = sigmoid(scores * slopes + intercepts)
        errors = (truth - chances) * counted
        pull_slope = np.einsum("ij,ij->j", errors, scores) + trust * (usual - slopes)
        pull_intercept = errors.sum(axis=0) + INTERCEPT_TRUST * (USUAL_INTERCEPT - intercepts)
        curvature = (chances * (1 - chances) + 0.02) * counted  # the constant damps Newton's steps
        leaning = curvature * scores
        a, b = np.einsum("ij,ij->j", leaning, scores) + trust, leaning.sum(axis=0)
        c = curvature.sum(axis=0) + INTERCEPT_TRUST
        slopes = np.maximum(slopes + (c * pull_slope - b * pull_intercept) / (a * c - b * b), 0.2)
        intercepts = intercepts + ((a * pull_intercept - b * pull_slope) / (a * c - b * b)).clip(-3, 3)
    return slopes, intercepts


def best_thresholds(chances: Floats) -> Floats:
    """The thresholds with the best expected F1 on a sample of the pool. Each is half of that F1."""
    thresholds = np.full(chances.shape[1], 0.3, np.float32)
    total = chances.sum(axis=0)
    for _ in range(2):
        flagged = sigmoid(30 * (chances - thresholds))
        thresholds = ((flagged * chances).sum(axis=0) / (flagged.sum(axis=0) + total)).clip(0.2, 0.5)
    return thresholds
