"""Choose how much each part of the vector counts.

The part weights `w` maximise the marginal likelihood of the answers under a Gaussian process whose kernel
is `sum(w[p] * K[p]) + NOISE * I`, where `K[p]` holds the dot products of part `p`. That is automatic
relevance determination, by the fixed-point updates of MacKay (1992), with the prior weights counting as
`PRIOR_ANSWERS` answers.
"""

import math

import numpy as np

from earmark.learning.default.parts import PartPCA
from earmark.learning.default.space import unit
from earmark.learning.evidence import NO, YES, Labels
from earmark.learning.pool import Floats

PRIOR_ANSWERS = 10.0
NOISE = 0.2
UPDATES = 8
STEP = 3.0  # weights move from the prior by whole factors of this, as each change means new principal axes
LAST_LAYER = 3.0  # exclusive classes give this many times the weight to a vector's first part
EARLY_LAST_LAYER = 18.0  # and this many while the answers are too few to weigh the parts


def prior_part_weights(pca: PartPCA, *, exclusive: bool, few_answers: bool = False) -> Floats:
    """The weights that owe nothing to the answers: each part counts for its width."""
    weights = pca.widths.astype(np.float32)
    if exclusive:
        weights[0] *= EARLY_LAST_LAYER if few_answers else LAST_LAYER
    return np.asarray(weights / weights.sum(), np.float32)


def fit_part_weights(pca: PartPCA, prior: Floats, components: Floats, labels: Labels) -> Floats:
    """The weights that best explain the labels of these windows."""
    labels = labels[:, (labels == YES).any(axis=0) & (labels == NO).any(axis=0)]
    if not labels.size:
        return prior
    yes, no = labels == YES, labels == NO
    rates = yes.sum(axis=0) / (yes | no).sum(axis=0)
    targets = (yes * (1 - rates) - no * rates).astype(np.float32)
    kernels = _kernels(pca, prior, components)
    noise = NOISE * np.eye(len(targets), dtype=np.float32)
    weights = prior
    for _ in range(UPDATES):
        inverse = np.linalg.inv(np.tensordot(weights, kernels, 1) + noise)
        duals = inverse @ targets
        variance = (duals * targets).mean()
        explained = weights * np.tensordot(kernels, duals @ duals.T) / variance
        expected = weights * np.tensordot(kernels, inverse) * targets.shape[1]
        weights = (weights * explained + PRIOR_ANSWERS * prior) / (expected + PRIOR_ANSWERS)
        weights /= weights.sum()
    rounded: Floats = prior * STEP ** np.round(np.log(weights / prior) / math.log(STEP))
    return prior if np.array_equal(rounded, prior) else rounded / rounded.sum()


def _kernels(pca: PartPCA, prior: Floats, components: Floats) -> Floats:
    """Each part's dot products, with windows scaled to a length of 1 under the prior weights."""
    part = pca.part_of_component
    scale = np.sqrt(prior)[part]
    scaled = unit(components * scale) / scale
    parts = [scaled[:, part == index] for index in range(len(prior))]
    return np.stack([values @ values.T for values in parts])
