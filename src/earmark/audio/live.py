"""Cut audio of unknown length into windows as it arrives, by the same rules as for a file."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.audio.bandwidth import Band
from earmark.audio.decoder import Samples
from earmark.audio.faults import Faults, Meter
from earmark.audio.reading import Resampler
from earmark.audio.stretches import Windows
from earmark.audio.windowing import Windowing


class LiveWindows(NamedTuple):
    """Consecutive windows of a stream."""

    starts_s: NDArray[np.float64]
    ends_s: NDArray[np.float64]
    sounds: dict[int, Windows]  # by rate
    faults: Faults


class LiveWindower:
    """Takes mono blocks at `file_rate_hz`, and gives windows at each of `rates_hz`, matched to any `band`.

    >>> windower = LiveWindower(100, Windowing(2.0), [100])
    >>> windower.add(np.ones(500, np.float32))
    >>> windower.ready().starts_s.tolist(), windower.finish().starts_s.tolist()
    ([0.0, 2.0], [3.0])
    """

    def __init__(
        self, file_rate_hz: int, windowing: Windowing, rates_hz: Sequence[int], band: Band | None = None
    ) -> None:
        assert windowing.window_s and windowing.hop_s, "a stream has no end to make one window of"
        self._windowing, self._window_s, self._hop_s = windowing, windowing.window_s, windowing.hop_s
        self._file_rate_hz, self._own = file_rate_hz, _Tail()
        self._heard = [
            _Resampled(file_rate_hz, windowing.speed, self._window_s, each, band) for each in rates_hz
        ]
        self.count = 0  # of the windows given so far

    @property
    def duration_s(self) -> float:
        """How much audio has come."""
        return self._own.stop / self._file_rate_hz

    def add(self, block: Samples) -> None:
        """Take the next samples."""
        self._own.append(block)
        for heard in self._heard:
            heard.add(block)

    def ready(self, beyond_s: float = 0.0) -> LiveWindows | None:
        """The new windows that are whole, and past which so much more audio has come."""

        def is_ready(start_s: float) -> bool:
            has_come = start_s + self._window_s + beyond_s <= self.duration_s
            return has_come and all(heard.holds_window(start_s) for heard in self._heard)

        total = self.count
        while is_ready(total * self._hop_s):
            total += 1
        return self._cut(total, np.inf)

    def finish(self) -> LiveWindows | None:
        """The remaining windows, of which the last is aligned to the end."""
        for heard in self._heard:
            heard.add(np.empty(0, np.float32), last=True)
        return self._cut(self._windowing.count(self.duration_s), self.duration_s)

    def read(self, start_s: float, end_s: float) -> tuple[Samples, int]:
        """The stream's own samples between two times, as far as they have come, and their rate."""
        start, stop = (round(max(0.0, time_s) * self._file_rate_hz) for time_s in (start_s, end_s))
        return self._own.between(start, stop), self._file_rate_hz

    def keep_from(self, start_s: float) -> None:
        """Let go of the audio before this time, unless a window still to be given may need it."""
        needed_s = min(self.count * self._hop_s, self.duration_s - self._window_s) - self._window_s
        self._own.keep_from(round(min(start_s, needed_s) * self._file_rate_hz) - 1)
        for heard in self._heard:
            heard.keep_from(needed_s)

    def _cut(self, total: int, duration_s: float) -> LiveWindows | None:
        if total <= self.count:
            return None
        starts_s, ends_s = self._windowing.bounds(np.arange(self.count, total), duration_s)
        self.count = total
        firsts, stops = (np.round(each * self._file_rate_hz).astype(np.int64) for each in (starts_s, ends_s))
        meter = Meter(firsts, stops)
        meter.add(self._own.between(firsts[0], stops[-1]), firsts[0])
        sounds = {heard.rate_hz: heard.windows(starts_s) for heard in self._heard}
        return LiveWindows(starts_s, ends_s, sounds, meter.faults())


class _Resampled:
    """A stream as an embedder hears it at one rate. Times are the stream's."""

    def __init__(
        self, file_rate_hz: int, speed: float, window_s: float, rate_hz: int, band: Band | None
    ) -> None:
        self.rate_hz, self._band, self._heard_rate_hz = rate_hz, band, file_rate_hz * speed
        self._samples_per_s = rate_hz / speed
        self._length = round(window_s * self._samples_per_s)
        self._resampler, self._tail = Resampler(self._heard_rate_hz, rate_hz), _Tail()

    def add(self, block: Samples, *, last: bool = False) -> None:
        self._tail.append(self._resampler.push(block, last=last))

    def holds_window(self, start_s: float) -> bool:
        return round(start_s * self._samples_per_s) + self._length <= self._tail.stop

    def keep_from(self, start_s: float) -> None:
        self._tail.keep_from(round(start_s * self._samples_per_s))

    def windows(self, starts_s: NDArray[np.float64]) -> Windows:
        starts = np.round(starts_s * self._samples_per_s).clip(max=max(0, self._tail.stop - self._length))
        parts = (self._tail.between(start, start + self._length) for start in starts.astype(np.int64))
        windows = [np.resize(part, self._length) for part in parts]  # a short stream is repeated
        if self._band:
            windows = [self._band.match(window, self.rate_hz, self._heard_rate_hz) for window in windows]
        return np.concatenate(windows), self._length * np.arange(len(windows)), self._length


class _Tail:
    """The latest samples of a stream, which run up to position `stop`."""

    def __init__(self) -> None:
        self.stop = 0
        self._blocks: deque[tuple[int, Samples]] = deque()  # each after its first position

    def append(self, block: Samples) -> None:
        self._blocks.append((self.stop, block))
        self.stop += len(block)

    def keep_from(self, position: int) -> None:
        while len(self._blocks) > 1 and self._blocks[1][0] <= position:
            self._blocks.popleft()

    def between(self, start: int, stop: int) -> Samples:
        assert start >= self._blocks[0][0], "that audio was let go"
        parts = (
            block[max(0, start - first) : stop - first]
            for first, block in self._blocks
            if start - len(block) < first < stop
        )
        return np.concatenate([np.empty(0, np.float32), *parts])
