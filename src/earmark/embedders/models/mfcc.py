"""`mfcc`: a window as one Gaussian over its MFCCs, for medoid-based active learning (Zhao et al.).

A vector is the means, then the covariance matrix's upper triangle, row by row.
"""

import numpy as np

from earmark.embedders.blueprint import Blueprint
from earmark.embedders.filters import hann, slaney_filters
from earmark.embedders.front_end import LogMel
from earmark.embedders.graph import Tensor

BANDS, COEFFICIENTS = 40, 20
FRONT_END = LogMel(22_050, hann(512), 256, slaney_filters(BANDS, 0, 11_025, 22_050, fft=512), floor=1e-10)
TRIANGLE = np.flatnonzero(np.triu(np.ones((COEFFICIENTS, COEFFICIENTS))))


def build() -> Blueprint:
    """The embedder, which has no weights."""
    return FRONT_END.feeding(_gaussian, [COEFFICIENTS, len(TRIANGLE)])


def _gaussian(log_mel: Tensor) -> Tensor:
    cosines = np.cos(np.pi * np.outer(np.arange(COEFFICIENTS), np.arange(BANDS) + 0.5) / BANDS)
    mfccs = (cosines / np.linalg.norm(cosines, axis=1, keepdims=True)) @ log_mel
    centred = mfccs - mfccs.mean(2, keep=True)
    covariance = centred @ centred.transpose(0, 2, 1) / mfccs.length(2).op("CastLike", 1.0)
    return log_mel.graph.join([mfccs.mean(2), covariance.op("Flatten").op("Gather", TRIANGLE, axis=1)])
