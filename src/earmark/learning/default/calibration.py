"""From scores to probabilities and thresholds. Every fit here is to leave-one-out scores."""

import numpy as np
from numpy.typing import NDArray

from earmark.learning.pool import Flags, Floats

SLIP_RATE = 0.04  # how often an answer is taken to be wrong, before anything is known about it

USUAL_INVERSE_TEMPERATURE = 10.0
USUAL_INTERCEPT, INTERCEPT_PRECISION = -4.0, 0.15  # a Gaussian prior
SLOPE_PRECISION = 18.0  # of a prior on the slope as a multiple of the usual one
STEEPEST, FLATTENING = 4.0, 0.45  # the usual slope is STEEPEST / sqrt(1 + FLATTENING * boundary ** 2)
NEWTON_STEPS = 8
LOWEST_THRESHOLD = 0.2


def sigmoid(logits: Floats) -> Floats:
    """The logistic function."""
    chances: Floats = 1 / (1 + np.exp(-logits.clip(-30, 30)))
    return chances


def softmax(logits: Floats) -> Floats:
    """Each row's logits as probabilities that sum to 1."""
    odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True, initial=-np.inf), -40))
    chances: Floats = odds / odds.sum(axis=1, keepdims=True)
    return chances


def slip_chance(agreeing: Floats, alternatives: float = 1) -> Floats:
    """By Bayes' rule, the chance that an answer is wrong, given the probability that the others give it.

    A slip could have been any of `alternatives` wrong answers.
    """
    slipped = SLIP_RATE / alternatives * (1 - agreeing)
    chances: Floats = slipped / (slipped + (1 - SLIP_RATE) * agreeing)
    return chances


def inverse_temperature(scores: Floats, targets: Floats, *, precision: float) -> float:
    """Temperature scaling: the factor on the scores whose softmax best fits the targets, under a prior."""
    factor = USUAL_INVERSE_TEMPERATURE
    for _ in range(NEWTON_STEPS // 2):
        chances = softmax(factor * scores)
        means = (chances * scores).sum(axis=1, keepdims=True)
        curvature = float((chances * np.square(scores - means)).sum()) + precision
        gradient = float(((targets - chances) * scores).sum())
        gradient += precision * (USUAL_INVERSE_TEMPERATURE - factor)
        factor = float(np.clip(factor + gradient / curvature, factor / 1.4, factor * 1.4))
    return factor


def usual_slope(boundary: Floats) -> Floats:
    """The slope to expect of a class that begins at this score: the further out, the gentler."""
    slope: Floats = STEEPEST / np.sqrt(1 + FLATTENING * np.square(boundary).clip(max=100))
    return slope


def platt_scaling(scores: Floats, positive: Flags, known: Flags) -> tuple[Floats, Floats]:
    """A logistic curve's slope and intercept for each column of scores, in the pool's standard deviations.

    Questions are chosen by score alone, so they show fairly where a class begins. But they cluster there and
    say little about the slope, which therefore leans on `usual_slope`.
    """
    slopes: Floats = np.full(scores.shape[1], 1.2, np.float32)
    intercepts = np.full_like(slopes, USUAL_INTERCEPT)
    usual = slopes
    precision: NDArray[np.floating] = np.full_like(slopes, 2.0)
    truth, counted = positive.astype(np.float32), known.astype(np.float32)
    for step in range(NEWTON_STEPS):
        if step >= 3:  # by now the boundary is roughly right
            usual = usual_slope(intercepts / slopes)
            precision = SLOPE_PRECISION / np.square(usual)
        chances = sigmoid(scores * slopes + intercepts)
        errors = (truth - chances) * counted
        slope_gradient = np.einsum("ij,ij->j", errors, scores) + precision * (usual - slopes)
        intercept_gradient = errors.sum(axis=0) + INTERCEPT_PRECISION * (USUAL_INTERCEPT - intercepts)
        curvature = (chances * (1 - chances) + 0.02) * counted  # the constant damps Newton's steps
        weighted = curvature * scores
        a = np.einsum("ij,ij->j", weighted, scores) + precision  # the Hessian is [[a, b], [b, c]]
        b = weighted.sum(axis=0)
        c = curvature.sum(axis=0) + INTERCEPT_PRECISION
        determinant = a * c - b * b
        slopes = np.maximum(slopes + (c * slope_gradient - b * intercept_gradient) / determinant, 0.2)
        intercepts = intercepts + ((a * intercept_gradient - b * slope_gradient) / determinant).clip(-3, 3)
    return slopes, intercepts


def best_thresholds(chances: Floats) -> Floats:
    """The thresholds with the best expected F1 on a sample of the pool.

    The best threshold is half of the F1 that it gives (Lipton et al. 2014), which is iterated here.
    """
    thresholds = np.full(chances.shape[1], 0.3, np.float32)
    total = chances.sum(axis=0)
    for _ in range(2):
        flagged = sigmoid(30 * (chances - thresholds))  # a soft step, so that small samples vary smoothly
        half_f1 = (flagged * chances).sum(axis=0) / (flagged.sum(axis=0) + total)
        thresholds = half_f1.clip(LOWEST_THRESHOLD, 0.5)
    return thresholds
