"""A vector as a few bands of neighbouring numbers, each standardised and compressed by itself.

An embedder that joins several depths of a network lays them side by side, so bands stand in for depths
without being told where they are, and the answers can weigh them.
"""

from dataclasses import dataclass

import numpy as np

from earmark.learning.pool import Floats, Rows

BANDS = 5
NARROWEST, WIDEST = 32, 512
COMPONENTS = 800  # over all bands
FITTED_ROWS = 3072


def principal_axes(points: Floats, n: int) -> tuple[Floats, Floats]:
    """The largest variances about the origin, up to `n` of them and none that is zero, and their axes."""
    variances, axes = np.linalg.eigh(points.T @ points / len(points))
    n = min(n, max(1, int((variances > 1e-5 * variances[-1]).sum())))
    return np.maximum(variances[::-1][:n], 1e-12), np.ascontiguousarray(axes[:, ::-1][:, :n])


@dataclass(frozen=True, eq=False)
class Bands:
    centre: Floats
    bases: list[Floats]  # from each band's numbers to its components, whose variances sum to 1
    spreads: Floats  # each band's typical spread before it was standardised

    @classmethod
    def fit(cls, sample: Floats) -> "Bands":
        sample = sample[:: -(-len(sample) // FITTED_ROWS)]
        width = sample.shape[1]
        count = max(min(BANDS, width // NARROWEST), -(-width // WIDEST))
        centre = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
        bases, spreads = [], []
        for band in np.array_split(sample - centre, count, axis=1):
            spread = band.std(axis=0, dtype=np.float64)
            spreads.append(np.median(spread[spread > 0]) if spread.any() else 1.0)
            # The floor keeps numbers that hardly vary from being blown up into noise.
            scale = (1 / (spread + 0.05 * spreads[-1])).astype(np.float32)
            variances, axes = principal_axes(band * scale, max(1, COMPONENTS // count))
            bases.append(scale[:, None] * axes / np.sqrt(max(variances.sum(), np.float32(1e-3))))
        return cls(centre, bases, np.array(spreads, np.float32))

    @property
    def of_component(self) -> Rows:
        """The band that each component belongs to."""
        return np.repeat(np.arange(len(self.bases)), [basis.shape[1] for basis in self.bases])

    def project(self, offsets: Floats) -> Floats:
        """From vectors less `centre` to components."""
        bands = np.array_split(offsets, len(self.bases), axis=1)
        return np.hstack([band @ basis for band, basis in zip(bands, self.bases, strict=True)])

    def pull_back(self, weights: Floats) -> Floats:
        """From weights on components to the weights on vectors that give the same sums."""
        band = self.of_component
        return np.vstack([basis @ weights[band == index] for index, basis in enumerate(self.bases)])
