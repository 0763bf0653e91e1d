"""Where a steady sound starts and ends: the step in level within the first or last window of its run."""

import numpy as np
from numpy.typing import NDArray

from earmark.learning.edges.foreground import Foreground, Levels
from earmark.learning.edges.model import CallProfile

_SHORTEST_SIDE_FRAMES = 10
_CLEAR_STEP = 0.3  # the share of the level's variance that a step must explain


def find_start(profile: CallProfile, foreground: Foreground) -> int | None:
    """The frame at which the sound sets in, if that is clear."""
    step = _step_up(foreground.ratio, profile.shares(foreground.bands))
    return step if step is not None and step < foreground.window.stop else None


def find_end(profile: CallProfile, foreground: Foreground) -> int | None:
    """The frame after the sound's last, if that is clear."""
    step = _step_up(foreground.ratio[::-1], profile.shares(foreground.bands))
    if step is None or len(foreground.ratio) - step <= foreground.window.start:
        return None
    return len(foreground.ratio) - step


def _step_up(ratio: Levels, shares: NDArray[np.float32]) -> int | None:
    """The frame from which the class's bands stay louder, if that explains much of how they vary."""
    frames = len(ratio)
    before = np.arange(_SHORTEST_SIDE_FRAMES, frames - _SHORTEST_SIDE_FRAMES)
    if not len(before):
        return None
    level = np.log(ratio.astype(np.float64) + 0.1) @ shares
    level -= level.mean()
    shortfall = (-np.cumsum(level)[before - 1]).clip(0)
    explained = shortfall**2 / (before * (frames - before)) / (level.var() + 1e-6)
    return int(before[explained.argmax()]) if explained.max() >= _CLEAR_STEP else None
