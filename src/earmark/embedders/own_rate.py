"""EfficientAT's spectrogram, taken at a recording's own sample rate so that nothing is resampled.

The network was trained on frames of 25 ms, 10 ms apart, with bins 31.25 Hz apart, at 32 kHz. Longer
transforms give the same frames and bins at a higher rate. The mel weights make up for the change in
gain and pre-emphasis. At 32 kHz this is the publisher's front end exactly.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark.embedders.blueprint import Framing
from earmark.embedders.filters import Array, htk_filters
from earmark.embedders.runtime import Floats

# The publisher's front end. Lengths are in samples at `RATE_HZ`.
RATE_HZ = 32_000
FFT, TAPER, HOP = 1024, 800, 320
MELS, TOP_HZ = 128, 15_000
PRE_EMPHASIS = 0.97
OFFSET = 1e-5

RATES_HZ = (RATE_HZ, 44_100, 48_000)  # far higher, resampling costs less than the longer transforms
BAND_GROUPS = 16
BLOCK_FRAMES = 200  # at a time, so that a long window needs little memory


class OwnRateLogMel:
    """Turns rows of samples at one of `RATES_HZ` into log-mel spectrograms: windows by bands by frames."""

    def __init__(self, rate_hz: int) -> None:
        ratio = rate_hz / RATE_HZ
        self._fft = 32 * round(FFT * ratio / 32)  # a length with small factors is quick
        self._pre_emphasis = PRE_EMPHASIS ** (1 / ratio)
        self._taper = _symmetric_hann((TAPER - 1) * ratio)
        self.framing = Framing(round(HOP * ratio), len(self._taper), centred=True)

        hz = np.fft.rfftfreq(self._fft, 1 / rate_hz)
        emphasis = _power_gain(PRE_EMPHASIS, hz / RATE_HZ) / _power_gain(self._pre_emphasis, hz / rate_hz)
        bin_width = hz[1] / (RATE_HZ / FFT)
        scale = (self._fft / ratio) ** 2  # the transform is divided by its length, and sums more samples
        weights = htk_filters(MELS, 0, TOP_HZ, rate_hz, self._fft) * emphasis * bin_width * scale
        self._groups = _band_groups(weights.repeat(2, axis=1))  # for real and imaginary parts alike

    def __call__(self, rows: Floats) -> Floats:
        length, hop = self.framing.length, self.framing.hop
        count = 1 + (rows.shape[1] - 2) // hop
        padded = np.empty(rows.shape[1] - 1 + length, np.float32)
        frames = sliding_window_view(padded, length)[::hop][:count]
        tapered = np.zeros((min(count, BLOCK_FRAMES), self._fft), np.float32)
        bands = np.empty((count, MELS), np.float32)
        log_mels = np.empty((len(rows), MELS, count), np.float32)
        for samples, log_mel in zip(rows, log_mels, strict=True):  # these reuse the arrays above, in cache
            self._emphasise(samples, out=padded)
            for first in range(0, count, BLOCK_FRAMES):
                block = slice(first, first + BLOCK_FRAMES)
                self._mel_power(frames[block], tapered, out=bands[block])
            bands += OFFSET
            log_mel[:] = np.log(bands, out=bands).T
        return log_mels

    def _emphasise(self, samples: Floats, out: Floats) -> None:
        """Write the pre-emphasised samples, mirrored for half a frame at both ends."""
        margin = self.framing.length // 2
        emphasised = out[margin:-margin]
        np.multiply(samples[:-1], -self._pre_emphasis, out=emphasised)
        emphasised += samples[1:]
        out[:margin] = emphasised[margin:0:-1]
        out[-margin:] = emphasised[-2 : -margin - 2 : -1]

    def _mel_power(self, frames: Floats, tapered: Floats, out: Floats) -> None:
        """`tapered` is room for the frames, followed by the zeros that fill each one's transform."""
        tapered = tapered[: len(frames)]
        np.einsum("fs,s->fs", frames, self._taper, out=tapered[:, : self.framing.length])
        # NumPy is twice as quick if it need not pad, and with a `norm`, which keeps it in 32 bits.
        parts = np.fft.rfft(tapered, norm="forward").view(np.float32)
        np.square(parts, out=parts)
        for bands, columns, weights in self._groups:
            np.matmul(parts[:, columns], weights, out=out[:, bands])


def _symmetric_hann(width: float) -> Floats:
    """An even number of samples of a Hann window that reaches zero `width` samples apart."""
    half = math.ceil(width / 2)
    offsets = np.arange(-half, half) + 0.5
    return np.asarray(np.cos(np.pi * np.clip(offsets / width, -0.5, 0.5)) ** 2, np.float32)


def _power_gain(coefficient: float, cycles_per_sample: Array) -> Array:
    """Of the filter `x[n + 1] - coefficient * x[n]`."""
    gain: Array = np.abs(1 - coefficient * np.exp(-2j * np.pi * cycles_per_sample)) ** 2
    return gain


def _band_groups(weights: Array) -> list[tuple[slice, slice, Floats]]:
    """Neighbouring bands, the few columns of the spectrum that they read, and their weights there."""
    groups, size = [], len(weights) // BAND_GROUPS
    for first in range(0, len(weights), size):
        bands = slice(first, first + size)
        read = np.flatnonzero(weights[bands].any(axis=0))
        columns = slice(read[0], read[-1] + 1)
        groups.append((bands, columns, np.ascontiguousarray(weights[bands, columns].T, np.float32)))
    return groups
