"""What stands above the background in and around one window."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

Levels = NDArray[np.float32]

BEFORE_FRAMES = 400  # before a window, from which its background is also judged
REACH_FRAMES = 50  # by which a call may reach out of its window, on either side

_BACKGROUND_QUANTILE = 0.15
_SMOOTHING_FRAMES = 3
_MARGIN_DEVIATIONS = 2.5  # of steady noise, by which the foreground lies above that quantile
_DEEPEST_BAND_DB = 15.0  # below the median band: a codec leaves bands empty, and then fills them for a moment
_DYNAMIC_RANGE_DB = 70.0  # below the loudest moment: digital silence is no background
_BLOCK_FRAMES = 10  # are averaged for a sustained level, so that a flutter is no gap
_LOUD_NORM = 3.0  # a frame's features are never longer than this
_SILENCE = 1e-20


@dataclass(frozen=True)
class Foreground:
    """A window and the frames within reach of it. Both arrays are frames by bands."""

    ratio: Levels  # of power to the background's
    above_db: Levels  # that ratio, smoothed, where it is more than noise would give; else 0
    window: slice  # the window's own frames
    first: int  # the place of frame 0 in the recording
    background_db: Levels  # for each band

    @classmethod
    def of(cls, power: Levels, bins: NDArray[np.intp], origin: int, start: int, stop: int) -> Self:
        """For the window from frame `start` to `stop` of a recording.

        `power` is its spectrogram from frame `origin` on, and each band sums so many `bins`.
        """
        start, stop = min(start - origin, len(power) - 1), stop - origin
        level_db = 10 * np.log10(np.maximum(_smoothed(power), _SILENCE))
        sample = np.sort(level_db[::2], axis=0)
        background_db = sample[int(len(sample) * _BACKGROUND_QUANTILE)]
        floor_db = max(np.median(background_db) - _DEEPEST_BAND_DB, level_db.max() - _DYNAMIC_RANGE_DB)
        background_db = np.maximum(background_db, floor_db)

        first = max(0, start - REACH_FRAMES)
        near = slice(first, stop + REACH_FRAMES)
        above_db = (level_db[near] - background_db - _MARGIN_DEVIATIONS * _noise_deviation_db(bins)).clip(0)
        ratio = power[near] / 10 ** (background_db / 10)
        window = slice(start - first, min(stop, len(power)) - first)
        return cls(ratio, above_db.astype(np.float32), window, origin + first, background_db)

    @property
    def bands(self) -> int:
        return int(self.ratio.shape[1])

    @cached_property
    def features(self) -> Levels:
        """What the frame classifier sees: the shape of each frame's spectrum, and less of its level."""
        roots = np.sqrt(self.above_db + 1) - 1
        return np.asarray(roots / np.sqrt(1 + (roots**2).sum(axis=1, keepdims=True) / _LOUD_NORM**2))

    @property
    def sustained_db(self) -> Levels:
        """The level that each band keeps through three quarters of the window."""
        ratio = self.ratio[self.window]
        size = min(len(ratio), _BLOCK_FRAMES)
        blocks = ratio[: len(ratio) // size * size].reshape(-1, size, self.bands).mean(axis=1)
        sustained = np.sort(blocks, axis=0)[len(blocks) // 4]
        return np.asarray(self.background_db + 10 * np.log10(sustained.clip(1)), np.float32)

    @property
    def peak_db(self) -> Levels:
        """How far each band rises above its sustained level, for more than a moment."""
        smoothed = _smoothed(self.ratio)[self.window]
        peak = np.sort(smoothed, axis=0)[-_SMOOTHING_FRAMES:][0]
        return np.asarray(self.background_db + 10 * np.log10(peak.clip(1)) - self.sustained_db, np.float32)


def _smoothed(power: Levels) -> Levels:
    padded = np.concatenate([power[:1], power, power[-1:]])
    return np.asarray((padded[:-2] + padded[1:-1] + padded[2:]) / _SMOOTHING_FRAMES)


def _noise_deviation_db(bins: NDArray[np.intp]) -> NDArray[np.float64]:
    """How much the smoothed level of steady noise varies. Nearby bins and frames are not independent."""
    independent = (bins / 1.5 + 0.6) * (_SMOOTHING_FRAMES * 0.85)
    deviation: NDArray[np.float64] = 10 / np.log(10) / np.sqrt(independent)
    return deviation
