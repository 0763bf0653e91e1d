"""Learn a class's profile from windows that hold it and windows that do not.

Nobody said where in a window the calls are. The bands in which the first kind peak higher give a first guess.
A classifier of frames and the lengths of the calls are learned from that guess, which they then improve.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.special import expit

from earmark.learning.edges.calls import GAP_FRAMES, Frames, Segmentation, class_level_db, find_calls, joined
from earmark.learning.edges.foreground import Foreground, Levels
from earmark.learning.edges.model import BANDS, CallProfile

_ROUNDS = 2
_PEAK_FRAMES = 3  # a band's peak in a window is the level that so many frames reach
_LEAST_BAND_WEIGHT = 0.01  # so that a call is still found in a band where no example was
_FRAMES_PER_EXAMPLE = 15
_OTHER_FRAME_STEP = 5
_OTHERS_WEIGHT = 3.0  # of all frames that lack the class, against all that hold it
_PENALTY = 0.1
_NEWTON_STEPS = 6
_MOST_LENGTHS = 100
_DECIMALS = 4


@dataclass(frozen=True)
class EdgeExample:
    """A window that holds the class, with the frames and bands of its calls where a person marked them."""

    foreground: Foreground
    marked: Frames | None = None  # in order, and apart
    bands: slice | None = None
    in_long_run: bool = False  # the windows around it hold the class too, as far as there are any


def learn_profile(examples: Sequence[EdgeExample], others: Sequence[Foreground]) -> CallProfile:
    """The profile of the class that `examples` hold and `others` lack."""
    if not examples:
        return CallProfile()
    profile = CallProfile(band_weights=_band_weights(examples, others))
    if _is_steady(profile, examples):
        return CallProfile(steady=True)
    for _ in range(_ROUNDS):
        found = [_calls(profile, example) for example in examples]
        lengths = np.sort(np.concatenate([each.calls[:, 1] - each.calls[:, 0] for each in found]))
        lengths = lengths[_spread(len(lengths), min(len(lengths), _MOST_LENGTHS))]
        *weights, bias = _frame_classifier(examples, found, others).round(_DECIMALS).tolist()
        profile = CallProfile(
            band_weights=profile.band_weights,
            frame_weights=tuple(weights),
            frame_bias=bias,
            lengths=tuple(lengths.tolist()),
        )
    return profile


def _is_steady(profile: CallProfile, examples: Sequence[EdgeExample]) -> bool:
    peaks_db = [class_level_db(profile, each.foreground)[each.foreground.window].max() for each in examples]
    if np.median(peaks_db) < 2.5:
        return True
    covered = []
    for example in examples:
        calls, window = _calls(profile, example).calls, example.foreground.window
        covered.append(np.diff(calls.clip(window.start, window.stop)).sum() / (window.stop - window.start))
    return bool(np.median(covered) > 0.95)


def _calls(profile: CallProfile, example: EdgeExample) -> Segmentation:
    if example.marked is None:
        return find_calls(profile, example.foreground)
    return Segmentation(joined(example.marked, GAP_FRAMES), example.marked)


def _band_weights(examples: Sequence[EdgeExample], others: Sequence[Foreground]) -> tuple[float, ...]:
    """How much higher each band peaks in the windows that hold the class."""
    gain = np.mean([_example_peaks(example) for example in examples], axis=0)
    if others:
        gain -= np.mean([_peaks(other.above_db[other.window]) for other in others], axis=0)
    weights = ndimage.gaussian_filter1d(gain, 0.7).clip(0) ** 2
    if not weights.any():
        return CallProfile().band_weights
    return tuple((weights / weights.max()).clip(_LEAST_BAND_WEIGHT).round(_DECIMALS).tolist())


def _example_peaks(example: EdgeExample) -> Levels:
    frames = example.foreground.window if example.marked is None else _each_frame(example.marked)
    peaks = _peaks(example.foreground.above_db[frames])
    if example.bands is not None:
        peaks[: example.bands.start] = 0
        peaks[example.bands.stop :] = 0
    return peaks


def _peaks(above_db: Levels) -> Levels:
    """The root of each band's peak, so that one loud window does not outweigh the rest."""
    return _all_bands(np.sqrt(np.sort(above_db, axis=0)[-_PEAK_FRAMES:][:1])).ravel()


def _frame_classifier(
    examples: Sequence[EdgeExample], found: Sequence[Segmentation], others: Sequence[Foreground]
) -> NDArray[np.float64]:
    """Weights and a bias that tell the frames of the calls from those of windows without the class."""
    holding = []
    for example, segmentation in zip(examples, found, strict=True):
        frames = _each_frame(segmentation.notes)
        holding.append(
            _all_bands(example.foreground.features[frames[_spread(len(frames), _FRAMES_PER_EXAMPLE)]])
        )
    lacking = [_all_bands(other.features[other.window][::_OTHER_FRAME_STEP]) for other in others]
    silence = np.zeros((1, BANDS), np.float32)
    return _logistic_regression(np.concatenate(holding), np.concatenate([*lacking, silence]))


def _logistic_regression(holding: Levels, lacking: Levels) -> NDArray[np.float64]:
    features = np.concatenate([holding, lacking]).astype(np.float64)
    features = np.column_stack([features, np.ones(len(features))])
    holds = np.arange(len(features)) < len(holding)
    sample_weight = np.where(holds, 1 / len(holding), _OTHERS_WEIGHT / len(lacking)) / (1 + _OTHERS_WEIGHT)
    penalty = np.append(np.full(BANDS, _PENALTY), 1e-5)
    weights = np.zeros(BANDS + 1)
    for _ in range(_NEWTON_STEPS):
        probability = expit(features @ weights)
        gradient = features.T @ (sample_weight * (probability - holds)) + penalty * weights
        hessian = (features.T * (sample_weight * probability * (1 - probability))) @ features
        weights -= np.linalg.solve(hessian + np.diag(penalty), gradient)
    return weights


def _each_frame(parts: Frames) -> NDArray[np.intp]:
    return np.concatenate([np.arange(first, stop) for first, stop in parts])


def _spread(available: int, wanted: int) -> NDArray[np.intp]:
    """So many positions, evenly spread."""
    return np.linspace(0, available - 1, wanted).astype(np.intp)


def _all_bands(frames: Levels) -> Levels:
    """Frames with nothing in the bands that lie above their recording's range."""
    return np.pad(frames, ((0, 0), (0, BANDS - frames.shape[1])))
