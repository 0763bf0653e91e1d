"""Find the windows in which a recorder heard nothing, from the file's own samples before any resampling."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from earmark.audio.decoder import Samples

Faults = NDArray[np.uint8]  # a `Fault` for each window

_STEP_16_BIT, _STEP_24_BIT = 2.0**-15, 2.0**-23
_FLAT_STEPS = 2  # a signal that spans no more of its format's steps holds only rounding and dither
_LOWEST_RAIL = 0.45  # of full scale: an amplifier can clip before the converter does
_OVERSHOOT = 2.0  # a lossy codec's, past full scale; a float file that goes higher is on another scale
_NEAR_RAIL = 0.98
_HEAVY_SHARE = 0.25  # of a window's samples; a pure tone spends an eighth of its time this near its peaks
_CLIPPING_STRIDE = 7  # one sample in this many is enough to tell the share


class Fault(IntEnum):
    """What is wrong with a window, if anything."""

    NONE = 0
    SILENCE = 1
    FLAT_LINE = 2  # stuck at a value other than zero
    CLIPPING = 3

    @property
    def words(self) -> str:
        """The name that people see, such as "flat line"."""
        return self.name.lower().replace("_", " ")


def is_dead(faults: Faults) -> NDArray[np.bool_]:
    """Which windows hold no sound at all. A clipped window is not one: a loud call can clip."""
    return np.isin(faults, (Fault.SILENCE, Fault.FLAT_LINE))


class Meter:
    """Measures windows while their samples stream past. Windows are given in frames, in order of start.

    >>> meter = Meter(np.array([0, 100, 200]), np.array([100, 200, 300]))
    >>> meter.add(np.float32([0] * 100 + [0.2] * 100 + [1, -1] * 50), first=0)
    >>> [Fault(fault).words for fault in meter.faults()]
    ['silence', 'flat line', 'clipping']
    """

    def __init__(self, starts: NDArray[np.int64], stops: NDArray[np.int64]) -> None:
        self._starts, self._stops = starts, stops
        self._low, self._high = np.full(len(starts), np.inf), np.full(len(starts), -np.inf)
        self._clipped = np.zeros(len(starts))
        self._sums = np.zeros(len(starts), np.int64)

    def add(self, samples: Samples, first: int) -> None:
        """Take in mono samples that begin at frame `first`."""
        touched = range(
            self._stops.searchsorted(first, "right"), self._starts.searchsorted(first + len(samples))
        )
        for window in touched:
            part = samples[max(0, self._starts[window] - first) : self._stops[window] - first]
            if len(part):
                low, high = float(part.min()), float(part.max())
                self._low[window], self._high[window] = (
                    min(self._low[window], low),
                    max(self._high[window], high),
                )
                self._clipped[window] += len(part) * _clipped_share(part, low, high)
                self._sums[window] += part.view(np.uint32).sum(dtype=np.uint32)

    def faults(self) -> Faults:
        """The fault of each window."""
        low, high = np.nan_to_num(self._low, posinf=0), np.nan_to_num(self._high, neginf=0)
        # Half a step, since two channels may have been averaged.
        is_16_bit = (low % (_STEP_16_BIT / 2) == 0) & (high % (_STEP_16_BIT / 2) == 0)
        slack = _FLAT_STEPS * np.where(is_16_bit, _STEP_16_BIT, _STEP_24_BIT)
        is_flat = high - low <= slack
        is_zero = np.maximum(high, -low) <= slack
        is_clipped = self._clipped > _HEAVY_SHARE * (self._stops - self._starts)
        kinds = [Fault.SILENCE, Fault.FLAT_LINE, Fault.CLIPPING]
        return np.select([is_flat & is_zero, is_flat, is_clipped], kinds, Fault.NONE).astype(np.uint8)

    def checksums(self) -> bytes:
        """Four bytes for each window, which an edit to its samples would change."""
        return self._sums.astype("<u4").tobytes()


def _clipped_share(samples: Samples, low: float, high: float) -> float:
    some, clipped = samples[::_CLIPPING_STRIDE], 0
    for sign, peak in ((1, high), (-1, -low)):
        if peak >= _LOWEST_RAIL:
            rail = min(peak, 1.0) if peak < _OVERSHOOT else peak
            clipped += int(np.count_nonzero(sign * some >= _NEAR_RAIL * rail))
    return clipped / len(some)
