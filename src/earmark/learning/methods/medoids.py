"""Distances between clips, and k-medoids over them."""

import numpy as np
from numpy.typing import NDArray

from earmark.learning.pool import Floats, Rows

Gaussians = tuple[NDArray[np.float64], NDArray[np.float64]]  # means and covariances
MOST_ITERATIONS = 50
LEAST_VARIANCE = 1e-3  # along any axis, as a share of the pool's: a steady clip's covariance is singular


def as_gaussians(vectors: Floats) -> Gaussians | None:
    """Read each row as means, then the upper triangle of their covariance, if that is what the rows are."""
    size = round((np.sqrt(9 + 8 * vectors.shape[1]) - 3) / 2)
    if size * (size + 3) // 2 != vectors.shape[1]:
        return None
    layout = np.empty((size, size), np.int64)
    layout[np.triu_indices(size)] = layout.T[np.triu_indices(size)] = np.arange(size, vectors.shape[1])
    typical = vectors.mean(axis=0, dtype=np.float64)[layout]
    spreads = np.sqrt(abs(typical.diagonal())) + 1e-12
    units = np.outer(spreads, spreads)
    if np.linalg.eigvalsh(typical / units)[0] <= 0 or (vectors[:, layout.diagonal()] < 0).mean() > 0.05:
        return None
    return vectors[:, :size] / spreads, vectors[:, layout] / units


def symmetric_kl(gaussians: Gaussians) -> Floats:
    """KL(i, j) + KL(j, i) for every pair. The determinants cancel, and the rest is one matrix product."""
    means, covariances = gaussians
    n, size = means.shape
    means = means - means.mean(axis=0)
    variances, axes = np.linalg.eigh(covariances)
    variances = variances.clip(min=LEAST_VARIANCE)[:, None, :]
    moments = (axes * variances) @ axes.mT + means[:, :, None] * means[:, None, :]
    precisions = (axes / variances) @ axes.mT
    pulls = np.einsum("nij,nj->ni", precisions, means)
    sources = np.column_stack([moments.reshape(n, -1), means, np.ones(n)])
    targets = np.column_stack([precisions.reshape(n, -1), -2 * pulls, (pulls * means).sum(axis=1) - size])
    one_way = np.asarray(sources @ targets.T / 2, np.float32)
    return one_way + one_way.T


def cosine_distances(unit: Floats) -> Floats:
    distances = unit @ unit.T
    np.subtract(1, distances, out=distances)
    return distances


def k_medoids(distances: Floats, k: int, rng: np.random.Generator) -> tuple[Rows, Rows]:
    """The medoids, from a farthest-first start, and the cluster of each point."""
    medoids = np.empty(k, np.int64)
    gaps = np.full(len(distances), np.inf, np.float32)
    for index in range(k):
        medoids[index] = gaps.argmax() if index else rng.integers(len(distances))
        np.minimum(gaps, distances[medoids[index]], out=gaps)
        gaps[medoids[index]] = -np.inf
    for _ in range(MOST_ITERATIONS):
        clusters = distances[medoids].argmin(axis=0)
        clusters[medoids] = np.arange(k)
        before = medoids.copy()
        members = np.split(np.argsort(clusters, kind="stable"), np.bincount(clusters).cumsum()[:-1])
        for index, points in enumerate(members):
            if len(points) > 2:
                medoids[index] = points[distances[np.ix_(points, points)].sum(axis=1).argmin()]
        if np.array_equal(medoids, before):
            break
    return medoids, clusters
