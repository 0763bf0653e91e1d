"""Learn a class's profile from windows that hold it and windows that do not.

Nobody said where in a window the calls are. The bands in which the first kind peak higher give a first guess.
A classifier of frames and the lengths of the calls are learned from that guess, which they then improve.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark.learning.edges.calls import (
    GAP_FRAMES,
    Frames,
    Segmentation,
    class_level,
    expit,
    find_calls,
    joined,
)
from earmark.learning.edges.foreground import Foreground, Levels
from earmark.learning.edges.model import BANDS, CallProfile

_PEAK_FRAMES = 3  # a band's peak in a window is the level that so many frames reach
_LEAST_BAND_WEIGHT = 0.01  # so that a call is still found in a band where no example was
_FRAMES_PER_EXAMPLE = 15
_OTHER_FRAME_STEP = 5
_OTHERS_WEIGHT = 3.0  # of all frames that lack the class, against all that hold it
_PENALTY = 0.02
_NEWTON_STEPS = 6
_MOST_LENGTHS = 100
_DECIMALS = 4
_LEAST_VARIANCE = 0.1  # of a band's peaks, so that a few examples that agree by chance do not decide

_STEADY_RISE_DB = 2.0
_MOST = 0.75
_CLEAR_PEAK_DB = 3.0
_NOISE_PEAK_DB = 6.5  # by which steady noise peaks above its sustained level
_FAINT_LEVEL = 1.5  # which noise alone reaches


@dataclass(frozen=True)
class EdgeExample:
    """A window that holds the class, with the frames and bands of its calls where a person marked them."""

    foreground: Foreground
    marked: Frames | None = None  # in order, and apart
    bands: slice | None = None
    in_long_run: bool = False  # the class goes on for some windows, or for all of its recording
    outside: Foreground | None = None  # for a long run, a window beside it


def learn_profile(examples: Sequence[EdgeExample], others: Sequence[Foreground]) -> CallProfile:
    """The profile of the class that `examples` hold and `others` lack."""
    if not examples:
        return CallProfile()
    profile = CallProfile(band_weights=_band_weights(examples, others))
    if steady := _as_steady(profile, examples, others):
        return steady
    found = [_calls(profile, example) for example in examples]
    lengths = np.sort(np.concatenate([each.calls[:, 1] - each.calls[:, 0] for each in found]))
    lengths = lengths[_spread(len(lengths), min(len(lengths), _MOST_LENGTHS))]
    *weights, bias = _frame_classifier(examples, found, others).round(_DECIMALS).tolist()
    return CallProfile(
        band_weights=profile.band_weights,
        frame_weights=tuple(weights),
        frame_bias=bias,
        lengths=tuple(lengths.tolist()),
    )


def _as_steady(
    profile: CallProfile, examples: Sequence[EdgeExample], others: Sequence[Foreground]
) -> CallProfile | None:
    """The profile of a steady sound, if the class is one.

    It is if it comes in long runs, and its sustained level sets it apart: from the windows beside those runs,
    or from `others` by more than its peaks do. So is a class with no peaks. A person's marks overrule this.
    """
    marked = [each for each in examples if each.marked is not None]
    in_runs = np.mean([each.in_long_run for each in marked or examples])
    edged = [(each.foreground, each.outside) for each in examples if each.outside]
    rise_db = _median_db([inside.sustained_db - outside.sustained_db for inside, outside in edged])
    if in_runs > 0.5 and rise_db.max() >= _STEADY_RISE_DB:
        return CallProfile(steady=True, band_weights=_as_weights(rise_db))
    if marked:
        return CallProfile(steady=True) if in_runs > 0.5 else None

    own = [each.foreground for each in examples]
    sustained_db = _contrast_db(own, others, lambda each: each.sustained_db - np.median(each.sustained_db))
    peak_db = _contrast_db(own, others, lambda each: each.peak_db).max()
    if in_runs > 0.5 and others and sustained_db.max() > 2 * max(peak_db, _CLEAR_PEAK_DB):
        return CallProfile(steady=True, band_weights=_as_weights(sustained_db))
    is_faint = np.median([class_level(profile, each)[each.window].max() for each in own]) < _FAINT_LEVEL
    # The windows that got a no may peak as much as the class does, so its peaks are also set against noise's.
    own_peak_db = _median_db([each.peak_db for each in own]) @ profile.shares(BANDS)
    has_peaks = max(peak_db, own_peak_db - _NOISE_PEAK_DB) >= _CLEAR_PEAK_DB
    return CallProfile(steady=True) if is_faint or (in_runs >= _MOST and not has_peaks) else None


def _contrast_db(
    own: Sequence[Foreground], others: Sequence[Foreground], measure: Callable[[Foreground], Levels]
) -> Levels:
    """By how much a measure of each band is typically higher in a class's windows than in others."""
    return _median_db(list(map(measure, own))) - _median_db(list(map(measure, others)))


def _median_db(spectra: Sequence[Levels]) -> Levels:
    padded = [_all_bands(each[None])[0] for each in spectra]
    return np.asarray(np.median(padded or np.zeros((1, BANDS)), axis=0), np.float32)


def _calls(profile: CallProfile, example: EdgeExample) -> Segmentation:
    if example.marked is None:
        return find_calls(profile, example.foreground)
    return Segmentation(joined(example.marked, GAP_FRAMES), example.marked)


def _band_weights(examples: Sequence[EdgeExample], others: Sequence[Foreground]) -> tuple[float, ...]:
    """How surely each band peaks higher in the windows that hold the class.

    It is set against other windows and against their own other bands, half each: the windows that got a no
    were asked about because they sound like the class, and would hide its bands.
    """
    holding = np.array([_example_peaks(example) for example in examples])
    lacking = np.array([_peaks(other.above_db[other.window]) for other in others] or [np.zeros(BANDS, "f4")])
    own = holding.mean(axis=0)
    bands = min(example.foreground.bands for example in examples)
    gain = own - (lacking.mean(axis=0) + np.median(own[:bands])) / 2
    return _as_weights(gain / np.sqrt(holding.var(axis=0) + lacking.var(axis=0) + _LEAST_VARIANCE))


def _as_weights(gain: NDArray[np.floating]) -> tuple[float, ...]:
    weights = np.convolve(np.pad(gain, 1, "edge"), [0.2, 0.6, 0.2], "valid").clip(0) ** 2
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
