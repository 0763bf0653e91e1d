"""Compute each frame of the spectrogram once, however many windows hold it."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from earmark.embedders.blueprint import Framing
from earmark.embedders.runtime import Floats

Starts = NDArray[np.int64]
GROUP_FRAMES = 800  # how far apart the windows that share one spectrogram may start


def can_share(framing: Framing, starts: Starts, length: int) -> bool:
    """Whether windows mostly overlap, frame upon frame, by more than their ends cost to redo."""
    steps = np.diff(starts)
    fitting = (steps > 0) & (steps % framing.hop == 0) & (steps < length - 8 * framing.length)
    return bool(2 * fitting.sum() > len(steps))


def shared_spectrograms(
    front: Callable[[Floats], Floats],
    framing: Framing,
    samples: Floats,
    starts: Starts,
    length: int,
    batch: int,
) -> Iterator[Floats]:
    """Batches of the spectrograms that `front` would give each window alone.

    The frames at a window's ends see its own samples mirrored, so they come from a short run over
    just its two ends, joined so that the frames fall in the same places.
    """
    hop = framing.hop
    edge = -(-framing.length // hop)  # frames at each end that may differ
    head, tail = 2 * edge * hop, 2 * edge * hop + length % hop
    for group in _groups(starts.tolist(), hop, length):
        whole = front(samples[None, group[0] : group[-1] + length])[0]
        frames = whole.shape[1] - (group[-1] - group[0]) // hop
        columns = [(start - group[0]) // hop for start in group]
        spectrograms = np.stack([whole[:, column : column + frames] for column in columns])
        if framing.centred and len(group) > 1:
            ends = front(samples[np.add.outer(group, np.r_[:head, length - tail : length])])
            spectrograms[..., :edge], spectrograms[..., -edge:] = ends[..., :edge], ends[..., -edge:]
        for first in range(0, len(group), batch):
            yield spectrograms[first : first + batch]


def _groups(starts: list[int], hop: int, length: int) -> Iterator[list[int]]:
    group = starts[:1]
    for start in starts[1:]:
        step = start - group[-1]
        if (
            0 < step < length
            and step % hop == 0
            and start - group[0] <= GROUP_FRAMES * hop
            and len(group) < 64
        ):
            group.append(start)
        else:
            yield group
            group = [start]
    yield group
