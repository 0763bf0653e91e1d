"""Cut a recording into stretches of windows that can be read apart from one another.

The cuts depend only on the windowing, so the samples are the same however the stretches are shared out.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from earmark.audio.bandwidth import Band
from earmark.audio.decoder import Samples, SeekTable
from earmark.audio.errors import AudioError
from earmark.audio.faults import Meter
from earmark.audio.opening import open_audio
from earmark.audio.probing import AudioInfo
from earmark.audio.reading import mono_blocks, read_from
from earmark.audio.windowing import DEFAULT_WINDOW_S, Windowing

Windows = tuple[Samples, NDArray[np.int64], int]  # samples, where each window starts in them, and its length

# In seconds as the embedder hears them.
_STRETCH_S = 60.0
_STRETCH_WINDOWS_S = 240.0  # the summed length of a stretch's windows, where they overlap
_WHOLE_FILE_PIECE_S = 30.0
_SLACK_S = 0.25  # by which decoding after a seek may fall short of the length that was measured


@dataclass(frozen=True)
class AudioStretch:
    """Some consecutive windows of a recording."""

    path: Path
    duration_s: float  # of the whole recording
    rate_hz: int  # the file's own
    windowing: Windowing  # in the file's own seconds
    windows: range
    seek_table: SeekTable | None = None
    band: Band | None = None  # that its windows are matched to when they are read

    @property
    def heard_rate_hz(self) -> float:
        """The file's rate after the change of speed."""
        return self.rate_hz * self.windowing.speed

    @property
    def is_matched(self) -> bool:
        """Whether its windows have to be changed to hold the `band`."""
        return self.band is not None and not self.band.suits(self.heard_rate_hz)

    @property
    def is_last(self) -> bool:
        """Whether the recording ends with these windows."""
        return bool(self.windows.stop == self.windowing.count(self.duration_s))

    @property
    def share(self) -> float:
        """How much of the recording's windows these are."""
        return float(len(self.windows) / self.windowing.count(self.duration_s))

    @property
    def heard_s(self) -> float:
        """The sound that the embedder will hear, in seconds: a measure of the work."""
        window_s = self.windowing.window_s or self.duration_s
        return len(self.windows) * window_s / self.windowing.speed

    def bounds(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The windows' starts and ends, in seconds."""
        return self.windowing.bounds(np.array(self.windows), self.duration_s)

    def meter(self) -> Meter:
        """A new meter for these windows, to give to `read` or `measure`."""
        starts, stops = (np.round(times_s * self.rate_hz).astype(np.int64) for times_s in self.bounds())
        return Meter(starts, stops)

    def measure(self, meter: Meter) -> None:
        """Show the samples to a meter, which is quicker than `read` as nothing is resampled."""
        starts_s, ends_s = self.bounds()
        start, stop = round(starts_s[0] * self.rate_hz), round(ends_s[-1] * self.rate_hz)
        with open_audio(self.path, self.seek_table) as (decoder, _):
            for first, block in mono_blocks(decoder, start, stop, self.windowing.channel):
                meter.add(block, first)

    def read(self, rate_hz: int, *, meter: Meter | None = None) -> Windows:
        """Give the samples, where each window starts in them, and the windows' length."""
        return self.read_at([rate_hz], meter=meter)[rate_hz]

    def read_at(self, rates_hz: Sequence[int], *, meter: Meter | None = None) -> dict[int, Windows]:
        """As `read`, at each of several rates, decoding once. A `meter` is shown the file's own samples."""
        channel, speed = self.windowing.channel, self.windowing.speed
        starts_s, ends_s = self.bounds()
        start_s, end_s = float(starts_s[0]), float(ends_s[-1])
        with open_audio(self.path, self.seek_table) as (decoder, _):
            resampled = read_from(
                decoder, start_s, end_s, rates_hz=rates_hz, channel=channel, speed=speed, meter=meter
            )
        if len(resampled[0]) / rates_hz[0] * speed < end_s - start_s - _SLACK_S * max(1, speed):
            raise AudioError(self.path, f"it changed while being read, or is damaged after {start_s:.0f} s")
        return {
            rate_hz: self._cut(samples, rate_hz, starts_s - start_s)
            for rate_hz, samples in zip(rates_hz, resampled, strict=True)
        }

    def _cut(self, samples: Samples, rate_hz: int, offsets_s: NDArray[np.float64]) -> Windows:
        speed = self.windowing.speed
        window_s = self.windowing.window_s or max(self.duration_s, DEFAULT_WINDOW_S * speed)
        length = round(window_s / speed * rate_hz)
        if len(samples) < length:
            samples = np.resize(samples, length)  # repeated, never padded with silence
        starts = np.minimum(np.round(offsets_s / speed * rate_hz).astype(np.int64), len(samples) - length)
        if (band := self.band) and self.is_matched:
            windows = [band.match(samples[start:][:length], rate_hz, self.heard_rate_hz) for start in starts]
            return np.concatenate(windows), length * np.arange(len(starts)), length
        return samples, starts, length


def stretches(
    path: Path, info: AudioInfo, windowing: Windowing, first_window: int = 0
) -> Iterator[AudioStretch]:
    """Cover a recording from one of its windows on.

    A long file that is one window comes as equal pieces, to be averaged.
    """
    windowing = windowing.for_file(info.expansion)
    if windowing.window_s is None:
        pieces = math.ceil(info.duration_s / windowing.speed / _WHOLE_FILE_PIECE_S)
        if pieces > 1:
            windowing = replace(windowing, window_s=info.duration_s / pieces)
    count = windowing.count(info.duration_s)
    while first_window < count:
        windows = range(first_window, min(first_window + _stretch_length(windowing, first_window), count))
        yield AudioStretch(path, info.duration_s, info.rate_hz, windowing, windows, info.seek_table)
        first_window = windows.stop


def _stretch_length(windowing: Windowing, first_window: int) -> int:
    """How many windows a stretch that begins with this one has."""
    if not windowing.window_s or not windowing.hop_s:
        return 1
    window_s, hop_s = windowing.window_s / windowing.speed, windowing.hop_s / windowing.speed
    # Opening some containers takes time that grows with their length, so long files are cut less often.
    stretch_s = min(max(first_window * hop_s / 20, _STRETCH_S), _STRETCH_WINDOWS_S)
    return max(1, round(min(stretch_s / hop_s, _STRETCH_WINDOWS_S / window_s)))
