"""Shorten a long vector by a fixed random projection that costs one pass over it."""

import hashlib

import numpy as np

from earmark.embedders.filters import Array
from earmark.embedders.graph import Tensor


def count_sketch(rows: Tensor, length: int, width: int, seed: str) -> Tensor:
    """Project rows of `length` numbers to `width`, nearly keeping the distances between them.

    Each number gets a random sign, and those `width` apart are added (Charikar, Chen and Farach-Colton,
    2002).
    """
    folds = -(-length // width)
    signed: Tensor = rows * (random_signs(length, seed) / np.sqrt(folds))
    padded = signed.op("Pad", [0, 0, 0, folds * width - length])
    return padded.reshape(0, folds, width).op("ReduceSum", [1], keepdims=0)


def random_signs(length: int, seed: str) -> Array:
    """Ones and minus ones from a hash of `seed`, as stored vectors must outlive NumPy's generators."""
    bits = np.frombuffer(hashlib.shake_128(seed.encode()).digest(length), np.uint8) & 1
    return np.where(bits, 1.0, -1.0)
