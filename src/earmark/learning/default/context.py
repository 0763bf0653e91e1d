"""A window's background, as the other windows of its recording show it.

It is a fixed weighted sum of windows, so it can be taken of vectors or of their scores alike. The nearest
windows are passed over, as they often hold the same event.
"""

from collections.abc import Callable

import numpy as np

from earmark.learning.pool import Flags, Floats, Places, Rows

OFFSETS = np.array([-16, -12, -8, -4, 4, 8, 12, 16])
REACH = 16
SHRINKAGE = 1.0  # windows' worth of the pool's mean, so that a lone neighbour counts for less


def neighbours(rows: Rows, places: Places) -> tuple[Rows, Flags]:
    """Offsets by rows: the neighbours, and whether each is in the same recording."""
    others = rows + OFFSETS[:, None]
    return others, (others >= places.first_row) & (others < places.stop_row)


def background(rows: Rows, places: Places, read: Callable[[Rows], Floats], width: int) -> Floats:
    """The background of each row, where `read` gives rows' values less the pool's mean."""
    total = np.zeros((len(rows), width), np.float32)
    others, inside = neighbours(rows, places)
    for some, there in zip(others, inside, strict=True):
        if there.any():
            total[there] += read(some[there])
    total /= (inside.sum(axis=0, dtype=np.float32) + SHRINKAGE)[:, None]
    return total


def background_of_run(values: Floats, edges: Rows) -> Floats:
    """The same for consecutive rows, at the speed of a scan. New recordings start at `edges`."""
    recording = np.zeros(len(values), np.int32)
    recording[edges] = 1
    recording = recording.cumsum(dtype=np.int32)
    total, count = np.zeros_like(values), np.full((len(values), 1), SHRINKAGE, np.float32)
    for offset in OFFSETS[OFFSETS > 0]:
        together = (recording[offset:] == recording[:-offset]).astype(np.float32)[:, None]
        total[offset:] += values[:-offset] * together
        total[:-offset] += values[offset:] * together
        count[offset:] += together
        count[:-offset] += together
    return total / count
