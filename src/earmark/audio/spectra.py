"""A recording's power over time in broad bands, from which the edges of calls are found.

Times and frequencies are as the embedder hears them, after any change of speed. The bands are the same at
every sample rate, so what is learned from one recorder applies to another.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from earmark.audio.decoder import Samples

ReadAudio = Callable[[float, float], tuple[Samples, int]]
"""Gives mono samples from a start to an end in seconds, fewer if the audio ends first, and their rate."""

FRAME_STEP_S = 0.01
BAND_EDGES_HZ = 700 * np.expm1(0.087 * np.arange(65))  # even on the mel scale; 40 bands lie below 22 kHz

_FRAME_S = 0.02
_SHORTEST_FRAME = 16  # samples
_USABLE_SHARE = 0.93  # of half the sample rate; above it lie the artefacts of filters and codecs
_FRAMES_AT_ONCE = 3000


class BandPowers(NamedTuple):
    """A spectrogram in broad bands."""

    power: NDArray[np.float32]  # frames by bands
    bins: NDArray[np.intp]  # the number of Fourier bins in each band


def band_powers(read: ReadAudio, first: int, stop: int, speed: float = 1.0) -> BandPowers:
    """The power of a recording from frame `first` to `stop`, or to its end.

    Frame `k` covers `FRAME_STEP_S * speed` seconds from `k` times that. Bands that lie above half the sample
    rate are left out.
    """
    step_s = FRAME_STEP_S * speed
    parts = []
    for low in range(first, max(stop, first + 1), _FRAMES_AT_ONCE):
        samples, rate_hz = read(low * step_s, min(stop, low + _FRAMES_AT_ONCE) * step_s)
        parts.append(_band_powers(samples, rate_hz * speed))
    return BandPowers(np.concatenate([part.power for part in parts]), parts[0].bins)


def frame_length(samples: float) -> int:
    """An even length of about so many samples, or a little more, that is quick to transform."""
    import scipy.fft

    return 2 * int(scipy.fft.next_fast_len(round(max(_SHORTEST_FRAME, samples) / 2), real=True))


def power_spectra(samples: Samples, centres: NDArray[np.intp], length: int) -> NDArray[np.float32]:
    """The spectrum of a Hann frame of `length` samples at each centre, frames by bins.

    A frame's bins add up to its mean square, less any constant offset. The ends are mirrored.
    """
    import scipy.fft  # slow to import, but four times as fast as NumPy's

    if not len(centres):
        return np.empty((0, length // 2 + 1), np.float32)
    padded = np.pad(samples - samples.mean(), (length // 2, length), mode="reflect")
    taper = np.hanning(length + 1)[:-1].astype(np.float32)
    taper *= np.sqrt(2 / (length * np.sum(taper**2)))
    spectra = scipy.fft.rfft(sliding_window_view(padded, length)[centres] * taper)
    powers: NDArray[np.float32] = spectra.real**2 + spectra.imag**2
    return powers


def _band_powers(samples: Samples, heard_hz: float) -> BandPowers:
    length = frame_length(_FRAME_S * heard_hz)
    step = FRAME_STEP_S * heard_hz
    centres = ((np.arange(round(len(samples) / step)) + 0.5) * step).astype(np.intp)
    edges = np.ceil(BAND_EDGES_HZ * length / heard_hz).astype(np.intp)
    top = int(_USABLE_SHARE * length / 2)
    bands = min(int(np.count_nonzero(edges < top)), len(edges) - 1)
    edges = np.minimum(edges[: bands + 1], top)
    spectra = power_spectra(samples, centres, length)[:, : edges[-1]]
    return BandPowers(np.add.reduceat(spectra, edges[:-1], axis=1), np.maximum(1, np.diff(edges)))
