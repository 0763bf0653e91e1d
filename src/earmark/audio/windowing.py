"""Where a recording's windows lie."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from earmark.errors import UsageError

DEFAULT_WINDOW_S = 2.0
SPEEDS = (0.001, 1000.0)
MAX_CHANNEL = 1024
# These hold for the sound as the embedder hears it, after any change of speed.
WINDOWS_S = (0.05, 120.0)
HOPS_S = (0.01, 86_400.0)

_DECIMALS = 7  # finer than a sample at any rate, and coarser than the error of a product of floats


@dataclass(frozen=True)
class Windowing:
    """How recordings are cut. With no `window_s`, each file is one window; with no `hop_s`, windows abut.

    The last window is aligned to the end of the file.

    >>> windowing = Windowing(2.0)
    >>> [windowing.bounds(index, 5.0) for index in range(windowing.count(5.0))]
    [(0.0, 2.0), (2.0, 4.0), (3.0, 5.0)]
    """

    window_s: float | None = DEFAULT_WINDOW_S
    hop_s: float | None = None
    channel: int | None = None  # counted from 1; None averages them
    speed: float = 1.0

    def __post_init__(self) -> None:
        _check("speed", self.speed, SPEEDS)
        if self.channel is not None and self.channel not in range(1, MAX_CHANNEL + 1):
            raise UsageError(f"The channel must be from 1 to {MAX_CHANNEL}, not {self.channel}.")
        if self.window_s is None:
            if self.hop_s is not None:
                raise UsageError("A hop has no meaning when each file is one window. Leave it out.")
            return
        if self.hop_s is None:
            object.__setattr__(self, "hop_s", self.window_s)
        unit = " seconds" if self.speed == 1 else f" seconds at a speed of {self.speed:g}"
        _check("window", self.window_s, WINDOWS_S, self.speed, unit)
        _check("hop", self.hop_s, HOPS_S, self.speed, unit)

    def for_file(self, expansion: float) -> "Windowing":
        """This windowing in the seconds of a file that is stored `expansion` times slower than life.

        Such a file is slowed only by what is left to do. Where nothing is slowed, it is taken as it is.

        >>> Windowing(0.2, speed=0.1).for_file(10)
        Windowing(window_s=2.0, hop_s=2.0, channel=None, speed=1.0)
        """
        if expansion == 1 or self.speed >= 1:
            return self
        window_s, hop_s = (
            time and round(time * expansion, _DECIMALS) for time in (self.window_s, self.hop_s)
        )
        return Windowing(window_s, hop_s, self.channel, round(self.speed * expansion, _DECIMALS))

    def count(self, duration_s: ArrayLike) -> Any:
        """The number of windows in a recording: an int, or an array for an array of durations."""
        duration = np.asarray(duration_s, np.float64)
        if self.window_s is None or self.hop_s is None:
            return _plain(np.ones(duration.shape, np.int64))
        beyond_first = np.maximum(0, duration - self.window_s - 10**-_DECIMALS)
        return _plain(1 + np.ceil(beyond_first / self.hop_s).astype(np.int64))

    def bounds(self, index: ArrayLike, duration_s: ArrayLike, expansion: ArrayLike = 1.0) -> tuple[Any, Any]:
        """The start and end of a window: floats, or arrays where any argument is one.

        `expansion` is for windows of many files at once, and does what `for_file` does for one.
        """
        index, duration = np.broadcast_arrays(np.asarray(index), np.asarray(duration_s, np.float64))
        if self.window_s is None or self.hop_s is None:
            return _plain(np.zeros(duration.shape)), _plain(duration.copy())
        scale = np.asarray(expansion, np.float64) if self.speed < 1 else 1.0
        window_s, hop_s = self.window_s * scale, self.hop_s * scale
        start = np.minimum(index * hop_s, np.maximum(0, duration - window_s))
        end = np.minimum(np.round(start + window_s, _DECIMALS), duration)
        return _plain(np.round(start, _DECIMALS)), _plain(end)


def _check(name: str, value: object, limits: tuple[float, float], scale: float = 1, unit: str = "") -> None:
    low, high = (round(limit * scale, _DECIMALS) for limit in limits)
    if not isinstance(value, int | float | np.number) or not low <= value <= high:
        raise UsageError(f"The {name} must be from {low:g} to {high:g}{unit}, not {value}.")


def _plain(values: Any) -> Any:
    return values if np.ndim(values) else values.item()
