"""Cut audio of unknown length into windows as it arrives, by the same rules as for a file."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.audio.bandwidth import Band
from earmark.audio.decoder import Samples
from earmark.audio.faults import Faults, Meter
from earmark.audio.reading import Resampler
from earmark.audio.windowing import Windowing


class LiveWindows(NamedTuple):
    """Consecutive windows of a stream."""

    starts_s: NDArray[np.float64]
    ends_s: NDArray[np.float64]
    samples: Samples  # a row for each window, at the embedder's rate
    faults: Faults


def live_windows(
    mono_blocks: Iterable[Samples],
    file_rate_hz: int,
    windowing: Windowing,
    rate_hz: int,
    band: Band | None = None,
) -> Iterator[LiveWindows]:
    """Give windows at `rate_hz` as soon as they are whole, and at the end one that is aligned to the end.

    `mono_blocks` are at `file_rate_hz`, as `audio.mono` gives them. Memory does not grow with time.
    """
    window_s, hop_s, speed = windowing.window_s, windowing.hop_s, windowing.speed
    assert window_s and hop_s, "a stream has no end to make one window of"
    length = round(window_s / speed * rate_hz)
    resampler = Resampler(file_rate_hz * speed, rate_hz)
    own, heard = _Tail(), _Tail()

    def cut(starts_s: NDArray[np.float64], ends_s: NDArray[np.float64]) -> LiveWindows:
        meter = Meter(*(np.round(times_s * file_rate_hz).astype(np.int64) for times_s in (starts_s, ends_s)))
        meter.add(own.samples(), own.first)
        samples = heard.samples()
        starts = np.round(starts_s / speed * rate_hz).astype(np.int64) - heard.first
        starts = np.clip(starts, 0, max(0, len(samples) - length))
        windows = [np.resize(samples[start : start + length], length) for start in starts]
        if band:
            windows = [band.match(window, rate_hz, file_rate_hz * speed) for window in windows]
        return LiveWindows(starts_s, ends_s, np.stack(windows), meter.faults())

    done = 0
    for block in mono_blocks:
        own.append(block)
        heard.append(resampler.push(block))
        ready = next(n for n in count(done) if round(n * hop_s / speed * rate_hz) + length > heard.stop)
        if ready > done:
            yield cut(*windowing.bounds(np.arange(done, ready), np.inf))
            done = ready
        own.keep_from(min(round(done * hop_s * file_rate_hz), own.stop - round(window_s * file_rate_hz)) - 1)
        heard.keep_from(min(round(done * hop_s / speed * rate_hz), heard.stop - length) - 1)
    heard.append(resampler.finish())
    duration_s = own.stop / file_rate_hz
    if heard.stop and (total := windowing.count(duration_s)) > done:
        yield cut(*windowing.bounds(np.arange(done, total), duration_s))


class _Tail:
    """The latest samples of a stream, which run from position `first` to `stop`."""

    def __init__(self) -> None:
        self.first = self.stop = 0
        self._blocks: deque[Samples] = deque()

    def append(self, block: Samples) -> None:
        self._blocks.append(block)
        self.stop += len(block)

    def keep_from(self, position: int) -> None:
        while self._blocks and self.first + len(self._blocks[0]) <= position:
            self.first += len(self._blocks.popleft())

    def samples(self) -> Samples:
        return np.concatenate(self._blocks)
