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
_WEAKEST_CALL = 0.6  # as a share of the window's strongest
_LENGTH_EXPONENT = 0.25  # in a call's strength, so that a click counts for less
_STRONG_PEAK = 0.75  # a call that reaches this share of the highest peak is kept, however short
_LINEAR_DB = 12.0  # a band's level counts in decibels up to about this, and more like an amplitude above it
_FLAT = 0.3  # nothing stands out of a window whose level peaks lower
_SAME_CALL = 0.6  # overlap over union
_LENGTH_WEIGHT = 0.5  # of the log likelihood of the lengths, against the agreement between cuts
_LENGTH_SPREAD = 0.5  # in the logarithm of a length
_ODD_LENGTH = 0.02  # the likelihood of a length that no example had
_NOTE_DEPTH_DB = 6.0  # below its peak, down to which a note is followed
_CLEAR_DB = 8.0  # above noise; a fainter note is not followed
_BLUR_FRAMES = 2  # by which the spectrogram widens a loud note at each end


class Segmentation(NamedTuple):
    """The calls of one window, and the notes that they are made of."""

    calls: Frames
    notes: Frames


def find_calls(profile: CallProfile, foreground: Foreground) -> Segmentation:
    """The calls in a window, in frames of `foreground`. If nothing stands out, the window is one call."""
    window = foreground.window
    level = class_level(profile, foreground)
    if level[window].max(initial=0) < _FLAT:
        whole = np.array([[window.start, window.stop]])
        return Segmentation(whole, whole)
    strength = level
    if profile.frame_weights is not None:
        weights = np.array(profile.frame_weights[: foreground.bands])
        probability = expit(foreground.features @ weights + profile.frame_bias).clip(1e-9)
        strength = level ** (1 - _CLASSIFIER_SHARE) * probability**_CLASSIFIER_SHARE
    strength = strength / strength[window].max()
    if profile.lengths:
        options = [_cut(strength, share, window) for share in _CUTS]
        chosen = options[_best([option.calls for option in options], np.array(profile.lengths))]
    else:
        chosen = _cut(strength, _FIRST_CUT, window)
    shares = profile.shares(foreground.bands)
    notes = _followed(chosen.notes, foreground.above_db, shares)
    return Segmentation(joined(notes, GAP_FRAMES), _sharpened(notes, foreground.ratio @ shares))


def class_level(profile: CallProfile, foreground: Foreground) -> Levels:
    """Each frame's level in the class's bands, above that of the quieter frames."""
    level = _LINEAR_DB * np.expm1(foreground.above_db / _LINEAR_DB) @ profile.shares(foreground.bands)
    above: Levels = (level - np.quantile(level, 0.3, method="lower")).clip(0)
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
    peaks, sums = np.transpose([(strength[a:b].max(), strength[a:b].sum()) for a, b in calls])
    sizes = peaks * (sums / peaks) ** _LENGTH_EXPONENT
    calls = calls[(sizes >= _WEAKEST_CALL * sizes.max()) | (peaks >= _STRONG_PEAK * peaks.max())]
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


def _followed(notes: Frames, above_db: Levels, shares: Levels) -> Frames:
    """Follow each note for as long as it stays about as loud, also out of the class's usual bands."""
    loudest_band = (above_db * shares).argmax(axis=1)
    loudest_db = above_db[np.arange(len(above_db)), loudest_band]
    longer = notes.copy()
    for note, (first, stop) in zip(longer, notes.tolist(), strict=True):
        least_db = max(loudest_db[first:stop].max() - _NOTE_DEPTH_DB, _CLEAR_DB)
        note[0] -= _ridge_frames(above_db[:first][::-1], loudest_band[first], least_db)
        note[1] += _ridge_frames(above_db[stop:], loudest_band[stop - 1], least_db)
    longer = longer[np.argsort(longer[:, 0])]
    longer[:, 1] = np.maximum.accumulate(longer[:, 1])
    return joined(longer, _NOTE_GAP_FRAMES)


def _ridge_frames(above_db: Levels, band: int, least_db: float) -> int:
    """For how many frames a sound stays so loud, if it starts in this band and moves a band at a time."""
    for frame, levels_db in enumerate(above_db):
        lowest = max(0, band - 1)
        band = lowest + int(levels_db[lowest : band + 2].argmax())
        if levels_db[band] < least_db:
            return frame
    return len(above_db)


def _sharpened(notes: Frames, power: Levels) -> Frames:
    """Take from each end of a note the frames that hold only a little of the power next to them."""
    sharp = notes.copy()
    for note in sharp:
        own = power[note[0] : note[1]]
        rise, fall = own[: _BLUR_FRAMES + 1], own[::-1][: _BLUR_FRAMES + 1]
        note[0] += np.argmax(rise >= rise.max() / 4)
        note[1] = max(note[0] + 1, note[1] - np.argmax(fall >= fall.max() / 4))
    return sharp
