"""Measure a call: its band, its peak frequency, its level, and how far it stands above its background."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.audio.decoder import Samples
from earmark.audio.spectra import ReadAudio, frame_length, power_spectra

Spectrum = NDArray[np.float64]
Flags = NDArray[np.bool_]
Hertz = tuple[float, float]

# In seconds as the embedder hears them.
BACKGROUND_BEFORE_S = 2.0
BACKGROUND_AFTER_S = 0.25
_BLOCK_S = 10.0  # a longer call is read a block at a time
_LONGEST_FRAME_S = 0.1

_BAND_DEPTH_DB = 20.0  # the band holds what is within this much of the peak
_SURE, _LIKELY = 1e-7, 0.025  # chances that noise alone makes a frequency stand out so far
_CLEAR_RATIO, _POOLED_HZ = 10.0, 250.0  # a call that is fainter than that ratio is judged in bands so wide
_LEAST_EXCESS = 0.2  # of an event's power; with less above the background, the background holds it too
_STRAY_SHARE = 0.01  # of a call's power: less than this, apart from the rest, does not widen its band
_BACKGROUND_FRAMES = 8  # are averaged, so that noise varies little and other calls can be told from it
_SILENCE = 1e-20


class Measurements(NamedTuple):
    """What was measured of one call. NaN is what could not be."""

    low_hz: float = math.nan
    high_hz: float = math.nan
    peak_hz: float = math.nan
    level_db: float = math.nan  # of the mean square in the band, with samples from -1 to 1
    snr_db: float = math.nan  # that level, less the background's in the same band


class CallMeter:
    """Measures the call that begins at `start_s`. However long it lasts, only its mean spectrum is kept.

    >>> time_s = np.arange(24_000) / 8000
    >>> noise = np.random.default_rng(0).normal(0, 0.001, len(time_s))
    >>> samples = (noise + 0.1 * np.sin(2 * np.pi * 1000 * time_s) * (time_s > 2)).astype(np.float32)
    >>> read = lambda start_s, end_s: (samples[round(start_s * 8000) : round(end_s * 8000)], 8000)
    >>> call = CallMeter(read, 2.0).measure(3.0)
    >>> round(call.peak_hz), round(call.level_db)
    (1000, -23)
    """

    def __init__(self, read: ReadAudio, start_s: float, speed: float = 1.0) -> None:
        self.start_s = start_s
        self._read, self._speed = read, speed
        self.measured_to_s = start_s
        self._length = 0  # of a frame, in samples; chosen at the first read
        self._rate_hz = 0
        self._sum: Spectrum = np.zeros(1)
        self._frames = 0
        self._background: list[NDArray[np.float32]] = []

    def advance(self, until_s: float) -> None:
        """Read the whole blocks of a call that is known to last at least until then."""
        block_s = _BLOCK_S * self._speed
        while self.measured_to_s + block_s < until_s:
            self._add(self.measured_to_s + block_s)

    def measure(self, end_s: float, band: Hertz | None = None, expected: Hertz | None = None) -> Measurements:
        """Measure the call up to `end_s`, in its own band or in the `band` that a person gave.

        `expected` is where its class is usually heard, so that other sounds at the same time are left out.
        """
        self.advance(end_s)
        self._add(end_s)
        self._add_background(end_s, end_s + BACKGROUND_AFTER_S * self._speed)
        if self._sum.sum() <= _SILENCE:
            return Measurements(*(band or ()))
        bin_hz = self._rate_hz / self._length
        spectrum = self._sum / self._frames
        background = _typical(np.concatenate(self._background))
        excess = spectrum if background is None else spectrum - background
        if band is None:
            usual = _bins(expected or (0, self._rate_hz / 2), bin_hz, len(spectrum))
            inside = _own_band(*self._standing_out(spectrum, background, usual), usual)
            band = max(0.0, (inside.start - 0.5) * bin_hz), min(inside.stop - 0.5, self._length / 2) * bin_hz
            band = round(band[0], 1), round(band[1], 1)
        else:
            inside = _bins(band, bin_hz, len(spectrum))
        began_earlier = excess[inside].sum() < _LEAST_EXCESS * spectrum[inside].sum()
        peak_hz = float(np.clip(_peak(spectrum if began_earlier else excess, inside) * bin_hz, *band))
        level_db = _decibels(spectrum[inside].sum())
        silent = background is None or background[inside].sum() <= _SILENCE
        snr_db = math.nan if background is None or silent else level_db - _decibels(background[inside].sum())
        return Measurements(*band, round(peak_hz, 1), round(level_db, 2), round(snr_db, 2))

    def _add(self, end_s: float) -> None:
        """Add the frames that are centred from the last one added up to `end_s`."""
        start_s = self.measured_to_s
        frame_s = _LONGEST_FRAME_S * self._speed
        if not self._length:
            _, self._rate_hz = self._read(max(0.0, start_s - BACKGROUND_BEFORE_S * self._speed), start_s)
            self._length = frame_length(min((end_s - start_s) / 4, frame_s) * self._rate_hz)
            self._add_background(max(0.0, start_s - BACKGROUND_BEFORE_S * self._speed), start_s)
        from_s = max(0.0, start_s - frame_s)
        samples, rate_hz = self._read(from_s, end_s + frame_s)
        first, stop = round((start_s - from_s) * rate_hz), round((end_s - from_s) * rate_hz)
        step = self._length // 4
        centres = np.arange(first + step // 2, min(stop, len(samples)), step)
        self._sum = self._sum + power_spectra(samples, centres, self._length).sum(axis=0, dtype=np.float64)
        self._frames += len(centres)
        self.measured_to_s = end_s

    def _add_background(self, start_s: float, end_s: float) -> None:
        samples: Samples = self._read(start_s, end_s)[0]
        centres = np.arange(self._length // 2, len(samples) - self._length // 2, self._length)
        self._background.append(power_spectra(samples, centres, self._length))

    def _standing_out(
        self, spectrum: Spectrum, background: Spectrum | None, usual: slice
    ) -> tuple[Spectrum, Flags, Flags]:
        """The power above the background, and the bins in which an F-test finds some likely, and sure.

        Where none is sure, the sound is faint or began earlier, and all of its class's usual bins count.
        """
        from scipy.special import fdtri

        if background is not None:
            pooled = 1
            if not (spectrum > _CLEAR_RATIO * background)[usual].any():
                pooled = min(
                    len(spectrum), math.ceil(_POOLED_HZ / self._speed * self._length / self._rate_hz)
                )
            call, noise = (np.convolve(each, np.ones(pooled), "same") for each in (spectrum, background))
            frames = np.array([max(2, self._frames) / 2, sum(map(len, self._background))])  # independent ones
            likely, sure = fdtri(*(frames * max(2, pooled)), [1 - _LIKELY, 1 - _SURE])
            if (call > sure * noise)[usual].any():
                return call - noise, call > likely * noise, call > sure * noise
        heard = np.zeros(len(spectrum), bool)
        heard[usual] = True
        return spectrum, heard, heard


def _typical(spectra: NDArray[np.float32]) -> Spectrum | None:
    """The mean of these frames, leaving out at each frequency the moments when something else sounds."""
    if len(spectra) < 2:
        return None
    groups = max(1, len(spectra) // _BACKGROUND_FRAMES)
    size = len(spectra) // groups
    means = spectra[-groups * size :].reshape(groups, size, -1).mean(axis=1, dtype=np.float64)
    quiet = means <= 3 * np.sort(means, axis=0)[groups // 4]
    typical: Spectrum = (means * quiet).sum(axis=0) / quiet.sum(axis=0)
    return typical


def _own_band(excess: Spectrum, likely: Flags, sure: Flags, usual: slice) -> slice:
    """The bins from the lowest to the highest that stand out of the noise and are near the call's peak."""
    peak = usual.start + int((excess * sure)[usual].argmax())
    loud = likely & (excess > excess[peak] * 10 ** (-_BAND_DEPTH_DB / 10))
    loud[peak] = True
    parts = np.cumsum(~loud)  # the same number along each run of loud bins
    own = loud & np.isin(parts, [parts[peak], *parts[usual][(loud & sure)[usual]]])
    shares = np.cumsum(excess * own) / (excess * own).sum()
    lowest, highest = parts[np.searchsorted(shares, [_STRAY_SHARE, 1 - _STRAY_SHARE])]
    kept = np.flatnonzero(own & (lowest <= parts) & (parts <= highest))
    return slice(int(kept[0]), int(kept[-1]) + 1)


def _bins(band: Hertz, bin_hz: float, count: int) -> slice:
    """The bins that a band reaches into; at least one."""
    first = min(round(band[0] / bin_hz), count - 1)
    return slice(first, max(first, round(band[1] / bin_hz)) + 1)


def _peak(spectrum: Spectrum, inside: slice) -> float:
    """The place of the highest bin, refined by a parabola through the logarithms of it and its neighbours."""
    peak: int = inside.start + int(spectrum[inside].argmax())
    around = spectrum[max(0, peak - 1) : peak + 2]
    if len(around) < 3 or around.min() <= 0 or around[1] <= max(around[0], around[2]):
        return peak
    below, top, above = np.log(around)
    return peak + float((below - above) / (2 * (below - 2 * top + above)))


def _decibels(power: float) -> float:
    return 10 * math.log10(max(power, _SILENCE))
