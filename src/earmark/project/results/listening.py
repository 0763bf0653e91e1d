"""A second look at the audio of flagged windows: where the calls are, and what they measure."""

import math
from collections.abc import Callable, MutableMapping
from functools import lru_cache
from typing import Any

import numpy as np

from earmark.audio.measuring import BACKGROUND_BEFORE_S, CallMeter, Hertz
from earmark.audio.spectra import BAND_EDGES_HZ, FRAME_STEP_S, ReadAudio, band_powers
from earmark.learning import edges
from earmark.learning.edges import BEFORE_FRAMES, REACH_FRAMES, CallProfile, Foreground
from earmark.learning.events import MEASURED, Records

Interval = tuple[float, float]


class CallReader:
    """Finds and measures calls in one recording, which the embedder hears at `speed`. Times are the file's.

    What it works out is kept in `known`, and what is already there needs no audio.
    """

    def __init__(self, read: ReadAudio, speed: float, known: MutableMapping[str, Any] | None = None) -> None:
        self._read, self.speed, self._known = read, speed, known
        self._step_s = FRAME_STEP_S * speed
        self.reach_s = REACH_FRAMES * self._step_s  # it reads this far past a window or an event
        self.before_s = max(BEFORE_FRAMES * self._step_s, BACKGROUND_BEFORE_S * speed) + self.reach_s
        self.foreground = lru_cache(maxsize=64)(self._foreground)

    @classmethod
    def deaf(cls) -> "CallReader":
        """For events that are to have their windows' edges, where there is no audio to read."""
        return cls(lambda start_s, end_s: (np.empty(0, np.float32), 1), 1.0)

    def notes(self, profile: CallProfile, start_s: float, end_s: float) -> list[Interval]:
        """The stretches of a window, or within reach of it, in which its class sounds."""

        def find() -> list[Interval]:
            foreground = self.foreground(start_s, end_s)
            frames = edges.find_calls(profile, foreground).notes
            return [
                (self._time_s(foreground, first), self._time_s(foreground, stop)) for first, stop in frames
            ]

        return [(a, b) for a, b in self._recall(profile, f"notes {start_s:.6f} {end_s:.6f}", find)]

    def steady_edge(self, profile: CallProfile, start_s: float, end_s: float, *, first: bool) -> float:
        """Where a steady sound sets in, in the first window of its run, or else stops, in the last."""

        def find() -> float:
            foreground = self.foreground(start_s, end_s)
            frame = (edges.find_start if first else edges.find_end)(profile, foreground)
            return (start_s if first else end_s) if frame is None else self._time_s(foreground, frame)

        return float(self._recall(profile, f"{'start' if first else 'end'} {start_s:.6f} {end_s:.6f}", find))

    def meter(self, start_s: float) -> CallMeter:
        """For an event that begins then, and whose end is still to come."""
        return CallMeter(self._read, start_s, self.speed)

    def measure(self, profile: CallProfile, event: Records, meter: CallMeter | None = None) -> None:
        """Fill in one event's measurements. A band that it already has is kept."""
        start_s, end_s, low_hz, high_hz = (float(event[name]) for name in ("start_s", "end_s", *MEASURED[:2]))
        given = None if math.isnan(low_hz) else (low_hz, high_hz)

        def find() -> tuple[float, ...]:
            return tuple((meter or self.meter(start_s)).measure(end_s, given, self._usual_band(profile)))

        values = self._recall(profile, f"measure {start_s:.6f} {end_s:.6f} {given}", find)
        for name, value in zip(MEASURED, values, strict=True):
            event[name] = value

    def frames(self, foreground: Foreground, times_s: Any) -> Any:
        """The frames of a foreground at which these times lie."""
        frames = np.rint(np.asarray(times_s) / self._step_s).astype(np.intp) - foreground.first
        return frames.clip(0, len(foreground.ratio))

    def bands(self, band: Hertz) -> slice:
        """The broad bands that a band in the file's hertz reaches into."""
        low, high = np.searchsorted(BAND_EDGES_HZ, np.multiply(band, self.speed), side="right")
        return slice(int(low) - 1, int(high))

    def _foreground(self, start_s: float, end_s: float) -> Foreground:
        start = round(start_s / self._step_s)
        stop = max(start + 1, round(end_s / self._step_s))
        first = max(0, start - BEFORE_FRAMES)
        power, bins = band_powers(self._read, first, stop + REACH_FRAMES, self.speed)
        if not len(power):  # the file is shorter than a frame
            power = np.zeros((1, len(bins)), np.float32)
        return Foreground.of(power, bins, first, start, stop)

    def _time_s(self, foreground: Foreground, frame: int) -> float:
        return round(float(foreground.first + frame) * self._step_s, 6)

    def _usual_band(self, profile: CallProfile) -> Hertz:
        bands = profile.usual_bands
        return BAND_EDGES_HZ[bands.start] / self.speed, BAND_EDGES_HZ[bands.stop] / self.speed

    def _recall(self, profile: CallProfile, question: str, work_out: Callable[[], Any]) -> Any:
        if self._known is None:
            return work_out()
        key = f"{profile.fingerprint} {question}"
        if key not in self._known:
            self._known[key] = work_out()
        return self._known[key]
