"""Recognise a call by how its window differs from the windows around it, whatever the background."""

from dataclasses import dataclass

import numpy as np

from earmark.learning.pool import Flags, Floats, Rows

SPAN = 16  # windows that show a background: up to the one judged, or a recording's first so many
LEAST_RISE = 0.2  # of the class's usual difference; a louder background masks the rest
LEAST_COSINE = 0.2
SURE_COSINE = 0.45  # enough to report a call that the classifier passed over
DISTINCT = 1.5  # times the difference that an ordinary window shows


def spans(positions: Rows, lengths: Rows | int) -> tuple[Rows, Rows]:
    """Where each window's background starts and stops, in recordings of these `lengths`. It is inside.

    >>> [each.tolist() for each in spans(np.array([3, 20]), 30)]
    [[0, 5], [16, 21]]
    """
    return np.maximum(0, positions + 1 - SPAN), np.minimum(lengths, np.maximum(positions + 1, SPAN))


def span_sums(values: np.ndarray) -> tuple[np.ndarray, Rows]:
    """For one recording's consecutive windows, the sum of `values` over each one's span, and its size."""
    starts, stops = spans(np.arange(len(values)), len(values))
    totals = np.zeros((len(values) + 1, *values.shape[1:]))
    np.cumsum(values, axis=0, out=totals[1:])
    return totals[stops] - totals[starts], stops - starts


@dataclass(frozen=True, eq=False)
class Contrast:
    """For each class, the usual difference between a window that holds it and that window's background."""

    usual: Floats  # the pool's mean vector: the background of a window that has no neighbours
    scale: Floats  # for each number, one over its spread on sounds in general
    templates: Floats  # numbers by classes
    cosines: Floats  # the least cosine to each template that counts as a match
    distinct: Floats  # 1 for a class that stands out from its background so clearly that a match is enough

    @classmethod
    def fit(cls, usual: Floats, scale: Floats, examples: list[Floats], ordinary: Floats) -> "Contrast":
        """Learn from the scaled differences of each class's examples, and of some `ordinary` windows."""
        templates = np.stack([each.sum(axis=0) / max(1, len(each)) for each in examples], axis=1)
        cosines = np.array([max(LEAST_COSINE, _agreement(each) / 2) for each in examples], np.float32)
        distinct = np.linalg.norm(templates, axis=0) > DISTINCT * np.median(np.linalg.norm(ordinary, axis=1))
        return cls(usual, scale, templates, cosines, distinct.astype(np.float32))

    def match(self, vectors: Floats) -> tuple[Floats, Flags]:
        """Windows by classes, for one recording's consecutive windows: the cosines, and which match."""
        points = (vectors - self.usual) * self.scale
        sums, sizes = span_sums(points)
        differences = points - ((sums - points) / np.maximum(1, sizes - 1)[:, None]).astype(np.float32)
        products = differences @ self.templates
        lengths = np.linalg.norm(self.templates, axis=0) + 1e-6
        cosines = products / lengths / (np.linalg.norm(differences, axis=1, keepdims=True) + 1e-6)
        return cosines, (cosines >= self.cosines) & (products >= LEAST_RISE * np.square(lengths))


def _agreement(differences: Floats) -> float:
    """The median cosine of each difference to the sum of the others."""
    if len(differences) < 2:
        return 2 * LEAST_COSINE
    others = differences.sum(axis=0) - differences
    lengths = np.linalg.norm(differences, axis=1) * np.linalg.norm(others, axis=1) + 1e-6
    return float(np.median(np.einsum("ij,ij->i", differences, others) / lengths))
