"""The default method's feature space. It is linear in the vectors, so the classifier is too.

    coordinates = (components * sqrt(part weights)) @ axes * gains + origin

The axes are principal components of the pool. For overlapping classes the gains are
`(variance + SHRINKAGE * mean variance) ** -0.5`: regularised whitening, which shrinks the strong directions
that backgrounds vary along. Exclusive classes differ along those very directions, so they are not
whitened, and get a constant coordinate to carry a bias.
"""

from dataclasses import dataclass

import numpy as np

from earmark.learning.default.parts import PartPCA, principal_axes
from earmark.learning.pool import Floats

DIMENSIONS = 512
SHRINKAGE = 2.0
BIAS = 0.5  # the constant coordinate


def lengths(points: Floats) -> Floats:
    """Each row's length, which is never quite zero."""
    norms: Floats = np.sqrt(np.einsum("ij,ij->i", points, points)) + 1e-9
    return norms


def unit(points: Floats) -> Floats:
    """Each row scaled to a length of 1."""
    scaled: Floats = points / lengths(points)[:, None]
    return scaled


@dataclass(frozen=True, eq=False)
class FeatureSpace:
    """A linear map from components to coordinates, whose mean square distance from `origin` is 1."""

    pca: PartPCA
    rotation: Floats  # components by coordinates
    origin: Floats  # where the pool's mean lies

    @classmethod
    def fit(cls, pca: PartPCA, covariance: Floats, weights: Floats, *, exclusive: bool) -> "FeatureSpace":
        """Fit to the covariance of a pool's components, with these weights for the parts."""
        scale = np.sqrt(weights)[pca.part_of_component]
        variances, axes = principal_axes(covariance * np.outer(scale, scale), DIMENSIONS)
        gains = np.ones_like(variances) if exclusive else (variances + SHRINKAGE * variances.mean()) ** -0.5
        gains /= np.sqrt(max(np.square(gains) @ variances, np.float32(1e-3)))
        rotation = scale[:, None] * axes * gains
        origin = np.zeros_like(gains)
        if exclusive:
            rotation = np.insert(rotation, 0, 0, axis=1)
            origin = np.insert(origin, 0, BIAS)
        return cls(pca, rotation.astype(np.float32), origin.astype(np.float32))

    def transform(self, components: Floats) -> Floats:
        """The coordinates of windows with these components."""
        return components @ self.rotation + self.origin

    def pull_back(self, weights: Floats) -> Floats:
        """From weights on coordinates to weights on centred vectors."""
        return self.pca.pull_back(self.rotation @ weights)
