"""The space that the default learner works in, fitted to a sample of the pool."""

from dataclasses import dataclass

import numpy as np

from earmark.learning.pool import Floats

COMPONENTS = 384


@dataclass(frozen=True)
class Space:
    centre: Floats
    projection: Floats

    @classmethod
    def fit(cls, sample: Floats) -> "Space":
        sample = sample[:: len(sample) // 2048 + 1]
        centre, spread = sample.mean(axis=0), sample.std(axis=0)
        scale = 1 / np.maximum(spread, 1e-3 * spread.mean() + 1e-12)
        standard = (sample - centre) * scale
        start = np.random.default_rng(0).standard_normal(
            (len(sample), min(COMPONENTS, len(sample))), np.float32
        )
        basis = np.linalg.qr(standard.T @ (standard @ (standard.T @ start))).Q
        return cls(centre, scale[:, None] * basis)

    def __call__(self, vectors: Floats) -> Floats:
        points = (vectors - self.centre) @ self.projection
        unit: Floats = points / (np.linalg.norm(points, axis=1, keepdims=True) + 1e-12)
        return unit
