"""Make recordings of different sample rates sound alike to an embedder.

A file holds nothing above half its rate. To a network that empty band is as striking as any call, so a
model taught at one rate would flag all of another, or none of it.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import soxr

from earmark.audio.decoder import Samples

_SAME_BAND = 0.02  # a smaller difference is lost in a resampler's roll-off
_FRAME = 512  # samples in each spectrum from which the noise floor is measured
_FLOOR_BAND = 0.6, 0.85  # of the file's own band: near its top, but below where codecs and filters cut
_ROLL_OFF = 0.93, 0.98  # of the file's own band: where the resampler fades it out


class Band(NamedTuple):
    """The frequencies that a project or a model listens to, as its embedder hears them."""

    taught_hz: float  # the top of the band that the project's recordings hold
    top_hz: float  # the top of the band that the embedder hears

    def suits(self, heard_rate_hz: float) -> bool:
        """Whether audio of this rate already holds this band, and no more that the embedder would hear."""
        held_hz, wanted_hz = min(heard_rate_hz / 2, self.top_hz), min(self.taught_hz, self.top_hz)
        return math.isclose(held_hz, wanted_hz, rel_tol=_SAME_BAND)

    def match(self, window: Samples, rate_hz: int, heard_rate_hz: float) -> Samples:
        """A window as a recorder with this band would have made it.

        The window is at `rate_hz`, resampled from `heard_rate_hz`. Sound above the band is filtered out.
        A part of the band that the file lacks is filled with steady noise at the level of the file's own.
        """
        if self._replace(top_hz=min(self.top_hz, rate_hz / 2)).suits(heard_rate_hz):
            return window
        if heard_rate_hz / 2 > min(self.taught_hz, self.top_hz):
            narrow = soxr.resample(np.pad(window, _FRAME, "reflect"), rate_hz, 2 * self.taught_hz)
            filtered: Samples = soxr.resample(narrow, 2 * self.taught_hz, rate_hz)
            return filtered[_FRAME : _FRAME + len(window)]
        own = heard_rate_hz / rate_hz
        wanted = 1.0 if self.taught_hz >= self.top_hz else 2 * self.taught_hz / rate_hz
        return window + np.float32(_noise_floor(window, own)) * _noise(len(window), own, wanted)


def _noise_floor(window: Samples, own: float) -> float:
    """The amplitude of white noise as strong as the background near the top of a window's own band.

    Here and below, frequencies are fractions of half the window's rate.
    """
    frames = np.resize(window, (max(1, len(window) // _FRAME), _FRAME))
    taper = np.hanning(_FRAME).astype(np.float32)
    low, high = (round(share * own * _FRAME / 2) for share in _FLOOR_BAND)
    power = np.abs(np.fft.rfft(frames * taper)[:, low : high + 1]) ** 2
    # The median passes over calls. For noise it is ln 2 times the mean.
    return float(np.sqrt(np.median(power) / np.log(2) / (taper @ taper)))


@lru_cache(maxsize=8)
def _noise(length: int, own: float, wanted: float) -> Samples:
    """White noise of unit amplitude, less all but the band from `own` to `wanted`. Always the same noise."""
    frequencies = 2 * np.fft.rfftfreq(length)
    power_gain = np.interp(frequencies / own, _ROLL_OFF, (0, 1)) * np.interp(
        frequencies / wanted, _ROLL_OFF, (1, 0)
    )
    white = np.random.default_rng(0).standard_normal(length)
    return np.fft.irfft(np.fft.rfft(white) * np.sqrt(power_gain), length).astype(np.float32)
