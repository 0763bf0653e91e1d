"""A clip as people hear and see it: playable sound, and a spectrogram that shows faint sounds."""

import io
import wave
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from earmark import audio
from earmark.learning.pool import Floats
from earmark.project.clip import Clip

if TYPE_CHECKING:
    from earmark.project.project import Project

PLAYBACK_HZ = 48_000
LONGEST_S = 120.0  # as heard, or as drawn; the rest of a longer clip is left out

_LOUDNESS, _PEAK, _MOST_GAIN = 0.08, 0.9, 1000.0
_FADE_S = 0.004
_LINEAR_SHARE = 1 / 8  # of the band: the frequency axis is near linear below this, and logarithmic above
_FLATTENING = 0.8  # how much of the background's slope is taken out
_QUIETEST_DB = 60.0  # a band this far below the loudest is empty, and is not lifted
_BINS, _LEAST_FRAMES = 320, 24  # a frame is long enough for the one, if it can be short enough for the other
_TICK_GAP = 0.1
_RANGE_DB = 30.0, 60.0  # the least and the most that lie between background and full colour


@dataclass(frozen=True)
class Spectrogram:
    levels: NDArray[np.uint8]  # the highest frequency first; 0 is the background
    high_hz: float
    ticks: list[tuple[float, float]]  # round frequencies, each with its height from 0 to 1


def sound(project: "Project", clip: Clip, *, speed: float = 1.0, rate_hz: int = PLAYBACK_HZ) -> bytes:
    """A WAV file at an even loudness, played at `speed` times the speed that the embedder hears."""
    speed *= project.windowing.speed
    samples, _ = _read(project, clip, LONGEST_S * speed, rate_hz=rate_hz, speed=speed)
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
    project: "Project",
    clip: Clip,
    *,
    rows: int = 256,
    columns: int = 900,
    low_hz: float = 0.0,
    high_hz: float | None = None,
) -> Spectrogram:
    """Decibels above the clip's own background, between two frequencies as they were recorded."""
    samples, rate_hz = _read(project, clip, LONGEST_S * max(1.0, project.windowing.speed))
    high_hz = min(high_hz or rate_hz, rate_hz / 2)
    low_hz = low_hz if low_hz < high_hz else 0.0
    corner_hz = (high_hz - low_hz) * _LINEAR_SHARE
    edges_hz = low_hz + corner_hz * np.expm1(np.linspace(0, np.log1p(1 / _LINEAR_SHARE), rows + 1))
    decibels = 10 * np.log10(_power(samples, edges_hz / rate_hz, columns) + 1e-20)

    # The background is smooth across frequency, so that a steady tone is not taken for part of it.
    steady = np.pad(np.median(decibels[:, ::4], axis=1), rows // 10, "edge")
    background = np.median(sliding_window_view(steady, rows // 10 * 2 + 1), axis=1)
    background = np.maximum(background, max(background.max(), decibels.max() - 40) - _QUIETEST_DB)
    decibels -= (_FLATTENING * background + (1 - _FLATTENING) * np.median(background) - 2)[:, None]
    loudest = np.clip(np.percentile(decibels[:, ::2], 99.95), *_RANGE_DB)
    levels = np.clip(decibels[::-1] * (255 / loudest), 0, 255).astype(np.uint8)

    return Spectrogram(levels, high_hz, _ticks(edges_hz))


def _ticks(edges_hz: NDArray[np.float64]) -> list[tuple[float, float]]:
    """The roundest frequencies that leave room for each other."""
    low_hz, high_hz = edges_hz[0], edges_hz[-1] * (1 + 1e-9)
    decade = 10 ** np.ceil(np.log10(high_hz - low_hz))
    ticks: dict[float, float] = {}
    for step in decade / np.array([1, 2, 10, 20, 100]):
        for hz in (np.arange(np.ceil(low_hz / step), high_hz / step) * step).tolist():
            height = float(np.interp(hz, edges_hz, np.linspace(0, 1, len(edges_hz))))
            if all(abs(height - other) > _TICK_GAP for other in ticks.values()):
                ticks[hz] = height
    return sorted(ticks.items())


def _read(
    project: "Project", clip: Clip, longest_s: float, *, rate_hz: int | None = None, speed: float = 1.0
) -> tuple[Floats, int]:
    channel = project.windowing.channel if clip.recording.standing != "example" else None
    end_s = min(clip.end_s, clip.start_s + longest_s)
    samples, rate_hz = audio.read(
        clip.path,
        clip.start_s,
        end_s,
        rate_hz=rate_hz,
        channel=channel,
        speed=speed,
        cache=project.folder / "cache",
    )
    return (samples - samples.mean() if len(samples) else np.zeros(1, np.float32)), rate_hz


def _power(samples: Floats, edges: NDArray[np.float64], columns: int) -> Floats:
    """Mean power in each band (edges in cycles a sample) and column. No sample falls between frames."""
    wanted = min(_BINS / (edges[-1] - edges[0]), len(samples) / _LEAST_FRAMES + 1)
    length = 2 ** int(np.clip(np.round(np.log2(wanted)), 5, 15))
    each = int(np.ceil(2 * len(samples) / (columns * length)))
    starts = ((np.arange(columns * each) + 0.5) * (len(samples) / (columns * each))).astype(int)
    frames = sliding_window_view(np.pad(samples, length // 2, "reflect"), length)
    taper = np.hanning(length).astype(np.float32)

    # Each band is a mean of the bins under a triangle that is at least one bin wide.
    centres, widths = (edges[1:] + edges[:-1]) * (length / 2), np.maximum(np.diff(edges) * length, 1)
    used = slice(int(edges[0] * length), min(int(edges[-1] * length) + 2, length // 2 + 1))
    bands = np.maximum(0, 1 - np.abs(np.arange(used.start, used.stop)[:, None] - centres) / widths)
    bands = (bands / bands.sum(axis=0)).astype(np.float32)
    pieces = np.array_split(starts, len(starts) * length // 2**18 + 1)
    power = np.concatenate([np.abs(np.fft.rfft(frames[at] * taper)[:, used]) ** 2 @ bands for at in pieces])
    mean: Floats = power.reshape(columns, each, -1).mean(axis=1).T
    return mean
