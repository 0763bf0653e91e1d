"""`spectral`: what fixed filters can tell of a sound, with no weights and whatever its level.

A vector holds the spectrogram's textures, its overall shape, its harmonics and tones, and its rhythms.
Most are the logarithm of a filter's energy, so a faint sound that is unlike the background stands out.
"""

import numpy as np

from earmark.embedders.blueprint import Blueprint
from earmark.embedders.filters import Array, hann, htk_filters
from earmark.embedders.front_end import LogMel
from earmark.embedders.graph import Tensor

MELS = 96
BINS = 256  # plain bins up to 8 kHz follow the mels, which are too wide to part harmonics
FILTERS = np.vstack([htk_filters(MELS, 30, 16_000, 32_000, fft=1024), np.eye(BINS, 513)])
FRONT_END = LogMel(32_000, hann(1024), 320, FILTERS, offset=1e-12)
RANGE = 16.0  # about 70 dB; anything further below the window's peak is silence

DIRECTIONS = 8
SCALES = {
    (1, 1): 10,
    (1, 4): 10,
    (2, 2): 8,
    (4, 4): 4,
}  # (mels, frames) taken as one: regions of the spectrum
BANDS = 32
PITCHES, PITCH_REGIONS = 15, 7
RATES, RATE_REGIONS = 14, 8


def build() -> Blueprint:
    """The embedder, which has no weights."""
    textures = 2 * DIRECTIONS * sum(SCALES.values())
    parts = [textures, 3 * BANDS, 2 * PITCHES * PITCH_REGIONS, BANDS, RATES * RATE_REGIONS]
    return FRONT_END.feeding(_features, parts, min_s=0.32)


def _features(spectrogram: Tensor) -> Tensor:
    spectrogram = (spectrogram - spectrogram.max(1, 2, keep=True)).op("Max", -RANGE)
    mels, bins = spectrogram.cut(1, 0, MELS), spectrogram.cut(1, MELS)
    held = bins.op("AveragePool", kernel_shape=[32], strides=[16], ceil_mode=1)  # a third of a second each
    textures = [part for scale, regions in SCALES.items() for part in _textures(mels, scale, regions)]
    parts = [*textures, *_shape(mels), *_harmonics(bins, held), _tones(held), _rhythms(mels)]
    return mels.graph.join([part.op("Flatten") for part in parts])


def _textures(mels: Tensor, scale: tuple[int, int], regions: int) -> list[Tensor]:
    """Ridges in each direction: steady tones, clicks, and sweeps up and down."""
    angles, steps = np.pi * np.arange(DIRECTIONS)[:, None, None] / DIRECTIONS, np.arange(-4, 5)
    cycles = (np.cos(angles) * steps[:, None] + np.sin(angles) * steps) / 4
    image = mels.op("Unsqueeze", [1])
    if scale != (1, 1):
        image = image.op("AveragePool", kernel_shape=scale, strides=scale)
    padded = image.op("Pad", [0, 0, 4, 4] * 2, mode="edge")
    energy = _energy(padded, np.outer(_bump(9), _bump(9)), cycles, strides=[2, 2])
    energy = _merging(MELS // scale[0] // 2, regions) @ energy
    return [_contrast(_log(energy.mean(3), 1e-3), 1), _log(energy.max(3), 1e-3)]


def _shape(mels: Tensor) -> list[Tensor]:
    """Each band's usual level, its mean power, and how much it varies."""
    bands = _merging(MELS, BANDS) @ mels
    power, swing = (_merging(MELS, BANDS) @ mels.op("Exp")).mean(2), _contrast(bands, 2)
    return [_contrast(bands.mean(2), 1), _contrast(power.op("Log"), 1), _log((swing * swing).mean(2), 0.01)]


def _harmonics(bins: Tensor, held: Tensor) -> list[Tensor]:
    """Evenly spaced peaks in each 2 kHz of the spectrum, for pitches from 62 to 670 Hz.

    First the clearest at any moment; then, more broadly, those that last through the window.
    """
    cycles = np.outer(np.arange(2 * PITCHES) + 3, np.arange(64) / 64)[..., None]
    passing, steady = (
        _energy(spectra.op("Unsqueeze", [1]), _bump(64)[:, None], cycles, strides=[32, 1]).transpose(
            0, 3, 2, 1
        )
        for spectra in (held, bins.mean(2, keep=True))
    )
    steady = _merging(PITCH_REGIONS, PITCH_REGIONS, reach=2.5) @ steady
    return [
        _log((passing @ _merging(2 * PITCHES, PITCHES).T).max(1), 1e-3),
        _log(steady @ _merging(2 * PITCHES, PITCHES, reach=5).T, 1e-3),
    ]


def _tones(held: Tensor) -> Tensor:
    """How far single bins stand above those around them."""
    excess = (held - _merging(BINS, BINS, reach=9) @ held).op("Relu")
    square = excess * excess
    return _log((_merging(BINS, BANDS) @ (square * square)).max(2), 0.01)


def _rhythms(mels: Tensor) -> Tensor:
    """Which rates, from 1.5 to 45 a second, each region's level pulses at."""
    envelopes = _contrast(_merging(MELS, RATE_REGIONS) @ mels, 2).op("Unsqueeze", [1])
    rates, frames = np.geomspace(1.5, 45, RATES)[:, None, None] / 100, np.arange(-48, 49)
    tapers = np.exp(-0.5 * (frames * np.maximum(rates, 0.05)) ** 2)
    energy = _energy(envelopes, tapers, rates * frames, strides=[1, 4], pads=[0, 48] * 2)
    return _contrast(_log(energy.mean(3), 1e-4), 1)


def _energy(image: Tensor, taper: Array, cycles: Array, **layout: list[int]) -> Tensor:
    """The squared response of Gabor filters, which is blind to phase and to a constant."""
    taper, waves = taper / taper.sum(axis=(-2, -1), keepdims=True), np.exp(2j * np.pi * cycles)
    kernels = (taper * (waves - (taper * waves).sum(axis=(1, 2), keepdims=True)))[:, None]
    real, imaginary = (image.op("Conv", part, **layout) for part in (kernels.real, kernels.imag))
    return real * real + imaginary * imaginary


def _merging(rows: int, into: int, reach: float | None = None) -> Array:
    """A matrix that averages rows under evenly spaced triangles."""
    distances = np.subtract.outer((np.arange(into) + 0.5) * rows / into, np.arange(rows) + 0.5)
    triangles = np.maximum(0, 1 - np.abs(distances) / (reach or rows / into))
    return np.asarray(triangles / triangles.sum(axis=1, keepdims=True))


def _bump(length: int) -> Array:
    return np.hanning(length + 2)[1:-1]


def _contrast(values: Tensor, axis: int) -> Tensor:
    return values - values.mean(axis, keep=True)


def _log(values: Tensor, floor: float) -> Tensor:
    return (values + floor).op("Log")
