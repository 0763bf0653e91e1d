"""Uncertainty herding (Bae et al.): ask about the window that speaks for most of what is in doubt."""

import numpy as np

from earmark.learning.candidates import highest
from earmark.learning.pool import Flags, Floats, Rows

WIDTH = 0.2


def likeness(cosines: Floats) -> Floats:
    cosines -= 1
    cosines /= WIDTH
    return np.exp(cosines, out=cosines)


def shortlist(weights: Floats, n: int, rng: np.random.Generator) -> tuple[Rows, Floats]:
    """A priority sample: `n` rows, drawn by weight, with new weights that stand for those left out."""
    priorities = weights / (1 - rng.random(len(weights), np.float32))
    drawn = highest(priorities, n + 1)
    if len(drawn) <= n:
        return drawn, weights[drawn]
    return drawn[:n], np.maximum(weights[drawn[:n]], priorities[drawn[n]])


def herd(sketches: Floats, weights: Floats, heard: Floats, eligible: Flags, lone: float) -> int:
    """The eligible row that most raises the weighted likeness of all rows to what has been heard.

    `lone` is extra credit for a row's own weight, over that of the rows that it speaks for.
    """
    covered = likeness((sketches @ heard.T).max(axis=1, initial=-1))
    kernel = likeness(sketches @ sketches.T)
    kernel -= covered
    gains = np.maximum(kernel, 0, out=kernel) @ weights + lone * weights * np.sqrt(np.maximum(1 - covered, 0))
    return int(np.where(eligible, gains, -1).argmax())
