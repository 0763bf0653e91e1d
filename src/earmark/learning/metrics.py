"""Scores of a classifier against the truth, and their spread over runs."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from earmark.learning.pool import Flags, Floats

Numbers = NDArray[np.float64]
THRESHOLDS = np.arange(1, 100, dtype=np.float32) / 100


def f_measure(predicted: Flags, truth: Flags) -> Numbers:
    """F1 along the last axis."""
    total = predicted.sum(axis=-1) + truth.sum(axis=-1)
    return np.asarray(2 * (predicted & truth).sum(axis=-1) / np.maximum(total, 1))


def average_precision(scores: Floats, truth: Flags) -> float:
    """The mean, over positives, of the precision among the rows that score at least as high."""
    positives = np.sort(scores[truth])
    found = len(positives) - np.searchsorted(positives, positives)
    flagged = len(scores) - np.searchsorted(np.sort(scores), positives)
    return float(np.mean(found / flagged))


def best_threshold(scores: Iterable[Floats], truths: Iterable[Flags]) -> float:
    """The hundredth with the best mean F1 over some runs; the middle one of a tie."""
    runs = zip(scores, truths, strict=True)
    means = np.mean([f_measure(run >= THRESHOLDS[:, None], truth) for run, truth in runs], axis=0)
    tied = np.flatnonzero(means >= means.max() - 1e-12)
    return round(float(THRESHOLDS[tied[len(tied) // 2]]), 2)


def score(
    chances: Floats, decided: Flags, truth: Flags, counted: Flags, *, exclusive: bool
) -> dict[str, float]:
    """The main score first. All are rows by classes, and a class with no counted positive is left out."""
    classes = np.flatnonzero((truth & counted).any(axis=0))
    if exclusive:
        hits, sizes = (decided & truth & counted).sum(axis=0), (truth & counted).sum(axis=0)
        return {
            "macro_recall": float(np.mean(hits[classes] / sizes[classes])),
            "accuracy": float(hits.sum() / sizes.sum()),
        }
    cells = [(counted[:, c], c) for c in classes]
    return {
        "average_precision": float(np.mean([average_precision(chances[at], truth[at]) for at in cells])),
        "f1": float(np.mean([f_measure(decided[at], truth[at]) for at in cells])),
    }


def mean_and_margin(runs: Numbers) -> tuple[Numbers, Numbers]:
    """The mean over the first axis, and half the width of its 95% Student's t interval (NaN for one run)."""
    from scipy.special import stdtrit

    mean = runs.mean(axis=0)
    if len(runs) < 2:
        return mean, np.full_like(mean, np.nan)
    return mean, stdtrit(len(runs) - 1, 0.975) * runs.std(axis=0, ddof=1) / np.sqrt(len(runs))
