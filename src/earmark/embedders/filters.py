"""Tapers and mel filter banks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def hann(length: int, *, periodic: bool = True) -> Array:
    """A Hann window, periodic or symmetric."""
    return np.hanning(length + periodic)[:length]


def htk_filters(count: int, low_hz: float, high_hz: float, rate_hz: int, fft: int) -> Array:
    """Triangles of height one, evenly spaced and straight-sided in mels: bands by bins."""
    low, high, *bins = np.log1p(np.r_[low_hz, high_hz, np.fft.rfftfreq(fft, 1 / rate_hz)] / 700)
    return _triangles(np.linspace(low, high, count + 2), np.array(bins))


def slaney_filters(count: int, low_hz: float, high_hz: float, rate_hz: int, fft: int) -> Array:
    """Triangles of equal area, spaced linearly below 1 kHz and logarithmically above."""
    step = np.log(6.4) / 27
    low, high = (hz * 0.015 if hz < 1000 else 15 + np.log(hz / 1000) / step for hz in (low_hz, high_hz))
    mels = np.linspace(low, high, count + 2)
    corners = np.where(mels < 15, mels / 0.015, 1000 * np.exp((mels - 15) * step))
    heights: Array = 2 / (corners[2:] - corners[:-2])
    filters: Array = _triangles(corners, np.fft.rfftfreq(fft, 1 / rate_hz)) * heights[:, None]
    return filters


def _triangles(corners: Array, bins: Array) -> Array:
    return np.array([np.interp(bins, corners[i : i + 3], [0, 1, 0]) for i in range(len(corners) - 2)])
