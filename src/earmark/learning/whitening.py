"""Whitened coordinates for a pool's vectors, in which cosines and distances say how alike two windows are."""

from dataclasses import dataclass

from earmark.learning.default.parts import FITTED_ROWS, PartPCA, second_moments
from earmark.learning.default.space import FeatureSpace, lengths, unit
from earmark.learning.default.weighting import prior_part_weights
from earmark.learning.pool import Floats

__all__ = ["FITTED_ROWS", "Whitening", "lengths", "unit"]


@dataclass(frozen=True, eq=False)
class Whitening:
    """A linear map to a few hundred coordinates, uncorrelated on a sample, with a mean square length of 1."""

    space: FeatureSpace

    @classmethod
    def fit(cls, sample: Floats, parts: tuple[int, ...] | None = None) -> "Whitening":
        """Fit to a sample of up to `FITTED_ROWS` vectors, whose parts have these widths if that is known."""
        pca = PartPCA.fit(sample, parts)
        components = pca.transform(sample)
        weights = prior_part_weights(pca, exclusive=False)
        return cls(FeatureSpace.fit(pca, second_moments(components), weights, exclusive=False))

    def transform(self, vectors: Floats) -> Floats:
        """The coordinates of these vectors."""
        return self.space.transform(self.space.pca.transform(vectors))

    def pull_back(self, weights: Floats) -> Floats:
        """From weights on coordinates to weights on vectors that give the same scores, less a constant."""
        return self.space.pull_back(weights)
