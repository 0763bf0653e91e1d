"""Find a class's calls in a window that holds it.

Each frame gets a strength: the geometric mean of its level above the background, in the class's bands, and
of the probability that it holds the class. Cutting that curve at a share of its peak gives calls. Several
shares are tried, and the one taken agrees best with the others and with the lengths of the class's calls.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.learning.edges.foreground import REACH_FRAMES, Foreground, Levels
from earmark.learning.edges.model import CallProfile

Frames = NDArray[np.intp]  # rows of (first, stop)

GAP_FRAMES = 25  # notes that are closer are one call

_NOTE_GAP_FRAMES = 3
_CUTS = (0.1, 0.17, 0.25, 0.33, 0.42, 0.52, 0.65)  # shares of the window's peak
_FIRST_CUT = 0.25  # before any lengths are known
_CLASSIFIER_SHARE = 0.7  # its exponent in the geometric mean
_WEAKEST_CALL = 0.3  # as a share of the window's strongest
_FLAT_DB = 0.3  # nothing stands out of a window whose peak is lower
_SAME_CALL = 0.6  # overlap over union
_LENGTH_WEIGHT = 0.5  # of the log likelihood of the lengths, against the agreement between cuts
_LENGTH_SPREAD = 0.5  # in the logarithm of a length
_ODD_LENGTH = 0.02  # the likelihood of a length that no example had
_BLUR_FRAMES = 2  # by which the spectrogram widens a loud note at each end


class Segmentation(NamedTuple):
    """The calls of one window, and the notes that they are made of."""

    calls: Frames
    notes: Frames


def find_calls(profile: CallProfile, foreground: Foreground) -> Segmentation:
    """The calls in a window, in frames of `foreground`. If nothing stands out, the window is one call."""
    window = foreground.window
    level_db = class_level_db(profile, foreground)
    if level_db[window].max(initial=0) < _FLAT_DB:
        whole = np.array([[window.start, window.stop]])
        return Segmentation(whole, whole)
    strength = level_db
    if profile.frame_weights is not None:
        weights = np.array(profile.frame_weights[: foreground.bands])
        probability = expit(foreground.features @ weights + profile.frame_bias).clip(1e-9)
        strength = level_db ** (1 - _CLASSIFIER_SHARE) * probability**_CLASSIFIER_SHARE
    strength = strength / strength[window].max()
    if profile.lengths:
        options = [_cut(strength, share, window) for share in _CUTS]
        chosen = options[_best([option.calls for option in options], np.array(profile.lengths))]
    else:
        chosen = _cut(strength, _FIRST_CUT, window)
    power = foreground.ratio @ profile.shares(foreground.bands)
    return Segmentation(chosen.calls, _sharpened(chosen.notes, power))


def class_level_db(profile: CallProfile, foreground: Foreground) -> Levels:
    """Each frame's level in the class's bands, above that of the quieter frames."""
    level_db = foreground.above_db @ profile.shares(foreground.bands)
    above: Levels = (level_db - np.quantile(level_db, 0.3, method="lower")).clip(0)
    return above


def expit(logits: NDArray[np.floating]) -> NDArray[np.floating]:
    """The logistic function."""
    return np.asarray(1 / (1 + np.exp(-logits.clip(-30, 30))))


def joined(parts: Frames, gap: int) -> Frames:
    """Stretches in order, with those that are less than `gap` apart as one.

    >>> joined(np.array([[0, 5], [7, 9], [20, 22]]), 3).tolist()
    [[0, 9], [20, 22]]
    """
    apart = parts[1:, 0] - parts[:-1, 1] >= gap
    return np.column_stack([parts[np.append(True, apart), 0], parts[np.append(apart, True), 1]])


def _cut(strength: Levels, share: float, window: slice) -> Segmentation:
    """The calls that lie above this share of the window's peak."""
    changes = np.flatnonzero(np.diff(strength > share, prepend=False, append=False))
    notes = joined(changes.reshape(-1, 2), _NOTE_GAP_FRAMES)
    calls = joined(notes, GAP_FRAMES)
    inside = np.minimum(calls[:, 1], window.stop) - np.maximum(calls[:, 0], window.start)
    held = inside >= np.minimum(REACH_FRAMES, (calls[:, 1] - calls[:, 0]) / 2)
    calls = calls[held if held.any() else inside > 0]
    sizes = np.array([np.sqrt(strength[a:b].max() * strength[a:b].sum()) for a, b in calls])
    calls = calls[sizes >= _WEAKEST_CALL * sizes.max()]
    in_a_call = np.searchsorted(calls.ravel(), notes[:, 0], side="right") % 2 == 1
    return Segmentation(calls, notes[in_a_call])


def _best(options: list[Frames], lengths: NDArray[np.intp]) -> int:
    """Which way of cutting a window agrees best with the other ways, and with the class's lengths."""
    merits = []
    for calls in options:
        agreement = np.mean([2 * _shared(calls, other) / (len(calls) + len(other)) for other in options])
        distances = np.log((calls[:, 1] - calls[:, 0])[:, None] / lengths) / _LENGTH_SPREAD
        likelihood = np.exp(-0.5 * distances**2).mean(axis=1) + _ODD_LENGTH
        merits.append(agreement + _LENGTH_WEIGHT * np.log(likelihood).mean())
    return int(np.argmax(merits))


def _shared(calls: Frames, others: Frames) -> int:
    """How many of `calls` are also among `others`. Such a pair must hold each other's middles."""
    nearest = others[np.searchsorted(others[:-1, 1], calls.sum(axis=1) / 2)]
    overlap = np.minimum(calls[:, 1], nearest[:, 1]) - np.maximum(calls[:, 0], nearest[:, 0])
    union = np.maximum(calls[:, 1], nearest[:, 1]) - np.minimum(calls[:, 0], nearest[:, 0])
    return int(np.count_nonzero(overlap >= _SAME_CALL * union))


def _sharpened(notes: Frames, power: Levels) -> Frames:
    """Take from each end of a note the frames that hold only a little of the power next to them."""
    sharp = notes.copy()
    for note in sharp:
        own = power[note[0] : note[1]]
        rise, fall = own[: _BLUR_FRAMES + 1], own[::-1][: _BLUR_FRAMES + 1]
        note[0] += np.argmax(rise >= rise.max() / 4)
        note[1] = max(note[0] + 1, note[1] - np.argmax(fall >= fall.max() / 4))
    return sharp
