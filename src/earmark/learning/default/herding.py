"""Uncertainty herding (Bae et al. 2025): ask about the window that best covers those still in doubt.

gain(x) = sum over windows z of  weight(z) * max(0, k(x, z) - max over answered a of k(a, z))
k(x, z) = exp((cosine(x, z) - 1) / width)
"""

import numpy as np

from earmark.learning.candidates import highest
from earmark.learning.pool import Floats, Rows


def priority_sample(weights: Floats, n: int, rng: np.random.Generator) -> tuple[Rows, Floats]:
    """`n` rows drawn by weight, with new weights that stand for those left out (Duffield et al. 2007)."""
    priorities = weights / (1 - rng.random(len(weights), np.float32))
    drawn = highest(priorities, n + 1)
    if len(drawn) <= n:
        return drawn, weights[drawn]
    return drawn[:n], np.maximum(weights[drawn[:n]], priorities[drawn[n]])


def coverage_gains(sketches: Floats, weights: Floats, answered: Floats, width: float) -> Floats:
    """The gain of asking about each of the windows with these sketches and weights."""
    covered = _kernel((sketches @ answered.T).max(axis=1, initial=-1), width)
    coverage = _kernel(sketches @ sketches.T.copy(), width)
    coverage -= covered
    gains: Floats = np.maximum(coverage, 0, out=coverage) @ weights
    return gains


def _kernel(cosines: Floats, width: float) -> Floats:
    cosines -= 1
    cosines /= width
    return np.exp(cosines, out=cosines)
