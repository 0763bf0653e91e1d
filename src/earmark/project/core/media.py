"""A clip as people hear and see it: playable sound, and a spectrogram that shows faint sounds."""

import io
import wave
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from earmark import audio
from earmark.audio.windowing import Windowing
from earmark.learning.pool import Floats
from earmark.project.core.clip import Clip

PLAYBACK_HZ = 48_000
LONGEST_S = 120.0  # as heard, or as drawn; the rest of a longer clip is left out

_LOUDNESS, _PEAK, _MOST_GAIN = 0.08, 0.9, 1000.0
_FADE_S = 0.004
_LINEAR_SHARE = 1 / 8  # of the band: the frequency axis is near linear below this, and logarithmic above
_FLATTENING = 0.8  # how much of the background's slope is taken out
_QUIETEST_DB = 60.0  # a band this far below the loudest is empty, and is not lifted
_BINS, _LEAST_FRAMES = 320, 24  # a frame is long enough for the one, if it can be short enough for the other
_TICK_GAP = 0.1
_SCALE_STEPS = 48
_RANGE_DB = 30.0, 60.0  # the least and the most that lie between background and full colour


class MediaSettings(Protocol):
    """How recordings are read. A workspace is one."""

    @property
    def windowing(self) -> Windowing: ...

    @property
    def cache(self) -> Path: ...


@dataclass(frozen=True)
class Spectrogram:
    levels: NDArray[np.uint8]  # the highest frequency first; 0 is the background
    high_hz: float
    scale_hz: list[float]  # the frequencies at evenly spaced heights, from the bottom up
    ticks: list[tuple[float, float]]  # round frequencies, each with its height from 0 to 1


def sound(settings: MediaSettings, clip: Clip, *, speed: float = 1.0, rate_hz: int = PLAYBACK_HZ) -> bytes:
    """A WAV file at an even loudness, played at `speed` times the speed that the embedder hears."""
    speed *= settings.windowing.speed
    samples, _ = _read(settings, clip, LONGEST_S * speed, rate_hz=rate_hz, speed=speed)
    gain = _MOST_GAIN / max(
        1.0, _MOST_GAIN * samples.std() / _LOUDNESS, _MOST_GAIN * np.abs(samples).max() / _PEAK
    )
    fade = np.minimum(np.arange(len(samples), dtype=np.float32) / (_FADE_S * rate_hz), 1)
    written = io.BytesIO()
    with wave.open(written, "wb") as file:
        file.setparams((1, 2, rate_hz, 0, "NONE", ""))
        file.writeframes((samples * fade * fade[::-1] * (gain * 32767)).astype(np.int16).tobytes())
    return written.getvalue()


def spectrogram(
    settings: MediaSettings,
    clip: Clip,
    *,
    rows: int = 256,
    columns: int = 900,
    low_hz: float = 0.0,
    high_hz: float | None = None,
) -> Spectrogram:
    """Decibels above the clip's own background, between two frequencies as they were recorded."""
    samples, rate_hz = _read(settings, clip, LONGEST_S * max(1.0, settings.windowing.speed))
    high_hz = min(max(high_hz or rate_hz, 1), rate_hz / 2)
    low_hz = low_hz if low_hz < high_hz - 1 else 0.0
    axis = _Axis(low_hz, high_hz, rows)
    decibels = 10 * np.log10(_power(samples, rate_hz, axis, columns) + 1e-24)

    # The background is smooth across frequency, so that a steady tone is not taken for part of it.
    steady = np.pad(np.median(decibels[:, ::8], axis=1), rows // 10, "edge")
    background = np.median(sliding_window_view(steady, rows // 10 * 2 + 1), axis=1)
    background = np.maximum(background, max(background.max(), decibels.max() - 10) - _QUIETEST_DB)
    decibels -= (_FLATTENING * background + (1 - _FLATTENING) * np.median(background) - 2)[:, None]
    loudest = np.clip(np.percentile(decibels.max(axis=0), 99), *_RANGE_DB)
    levels = np.clip(decibels[::-1] * (255 / loudest), 0, 255).astype(np.uint8)
    return Spectrogram(levels, high_hz, axis._replace(rows=_SCALE_STEPS).edges_hz.tolist(), _ticks(axis))


class _Axis(NamedTuple):
    low_hz: float
    high_hz: float
    rows: int

    @property
    def edges_hz(self) -> NDArray[np.float64]:
        rise = np.expm1(np.linspace(0, np.log1p(1 / _LINEAR_SHARE), self.rows + 1)) * _LINEAR_SHARE
        return self.low_hz + (self.high_hz - self.low_hz) * rise


@lru_cache(maxsize=8)
def _ticks(axis: _Axis) -> list[tuple[float, float]]:
    """The roundest frequencies that leave room for each other."""
    decade = 10 ** np.ceil(np.log10(axis.high_hz - axis.low_hz))
    ticks: dict[float, float] = {}
    for step in decade / np.array([1, 2, 10, 20, 100]):
        round_hz = np.arange(np.ceil(axis.low_hz / step), axis.high_hz // step + 1) * step
        heights = np.interp(round_hz, axis.edges_hz, np.linspace(0, 1, axis.rows + 1))
        for hz, height in zip(round_hz.tolist(), heights.tolist(), strict=True):
            if all(abs(height - other) > _TICK_GAP for other in ticks.values()):
                ticks[hz] = height
    return sorted(ticks.items())


@lru_cache(maxsize=8)
def _bands(axis: _Axis, bin_hz: float) -> tuple[slice, Floats]:
    """The bins in use, and each row's weights for them: a triangle that is at least one bin wide."""
    edges = axis.edges_hz / bin_hz
    used = slice(int(edges[0]), int(np.ceil(edges[-1] - 1e-6)) + 1)
    distance = np.abs(np.arange(used.start, used.stop) - (edges[1:, None] + edges[:-1, None]) / 2)
    weights = np.maximum(0, 1 - distance / np.maximum(np.diff(edges), 1)[:, None])
    return used, (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def _read(
    settings: MediaSettings, clip: Clip, longest_s: float, *, rate_hz: int | None = None, speed: float = 1.0
) -> tuple[Floats, int]:
    channel = settings.windowing.channel if clip.recording.standing != "example" else None
    end_s = min(clip.end_s, clip.start_s + longest_s)
    samples, rate_hz = audio.read(
        clip.path,
        clip.start_s,
        end_s,
        rate_hz=rate_hz,
        channel=channel,
        speed=speed,
        cache=settings.cache,
    )
    return (samples - samples.mean() if len(samples) else np.zeros(1, np.float32)), rate_hz


def _power(samples: Floats, rate_hz: int, axis: _Axis, columns: int) -> Floats:
    """Mean power, rows by columns. However long the clip, no sample falls between frames."""
    wanted = min(_BINS * rate_hz / (axis.high_hz - axis.low_hz), len(samples) / _LEAST_FRAMES + 1)
    length = 2 ** int(np.clip(np.round(np.log2(wanted)), 5, 15))
    each = int(np.ceil(2 * len(samples) / (columns * length)))
    starts = ((np.arange(columns * each) + 0.5) * (len(samples) / (columns * each))).astype(int)
    frames = sliding_window_view(np.pad(samples, length // 2, "reflect"), length)
    taper = np.hanning(length).astype(np.float32)
    used, bands = _bands(axis, rate_hz / length)
    pieces = np.array_split(starts, len(starts) * length // 2**17 + 1)
    spectra = (np.fft.rfft(frames[at] * taper, norm="forward")[:, used] for at in pieces)
    power = np.hstack([bands @ (spectrum.real**2 + spectrum.imag**2).T for spectrum in spectra])
    mean = power if each == 1 else power.reshape(axis.rows, columns, each).mean(axis=2)
    return np.asarray(mean, np.float32)
