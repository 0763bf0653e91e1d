"""Where a steady sound starts and ends: the step in level within the first or last window of its run."""

import numpy as np

from earmark.learning.edges.foreground import Foreground, Levels
from earmark.learning.edges.model import CallProfile

_SHORTEST_SIDE_FRAMES = 10
_CLEAR_STEP = 0.5  # of a band's variance, that the step must explain in the bands where it is clearest
_CLEAREST_BANDS = 2


def find_start(profile: CallProfile, foreground: Foreground) -> int | None:
    """The frame at which the sound sets in, if that is clear."""
    step = _step_up(foreground.ratio)
    return step if step is not None and step < foreground.window.stop else None


def find_end(profile: CallProfile, foreground: Foreground) -> int | None:
    """The frame after the sound's last, if that is clear."""
    step = _step_up(foreground.ratio[::-1])
    if step is None or len(foreground.ratio) - step <= foreground.window.start:
        return None
    return len(foreground.ratio) - step


def _step_up(ratio: Levels) -> int | None:
    """The frame from which some bands stay louder, if that explains much of how they vary."""
    frames = len(ratio)
    before = np.arange(_SHORTEST_SIDE_FRAMES, frames - _SHORTEST_SIDE_FRAMES)[:, None]
    if not len(before):
        return None
    level = np.log(ratio.astype(np.float64) + 1)
    level -= level.mean(axis=0)
    shortfall = (-np.cumsum(level, axis=0)[before[:, 0] - 1]).clip(0)
    explained = shortfall**2 / (before * (frames - before)) / (level.var(axis=0) + 1e-6)
    best = int((explained**2).sum(axis=1).argmax())
    clear = np.sort(explained[best])[-_CLEAREST_BANDS:].mean() >= _CLEAR_STEP
    return int(before[best, 0]) if clear else None
