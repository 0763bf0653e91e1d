"""Precision and recall with their 95% intervals, and the threshold that meets a wanted one."""

from dataclasses import dataclass, fields
from typing import Literal, NamedTuple

import numpy as np
import scipy

from earmark.learning.audit.bins import Reals
from earmark.learning.audit.tally import Tally

Goal = Literal["precision", "recall"]

TAIL = 0.015  # of the posterior on each side: under 2.5%, to allow for a model that the prior suits poorly
_USELESS_WIDTH = 0.9  # of all that a figure could be


@dataclass(frozen=True)
class Figure:
    """A best estimate and its 95% interval. Where the answers cannot bound it, that is all it could be."""

    value: float | None
    low: float
    high: float
    bounded: bool


@dataclass(frozen=True)
class Estimate:
    """How good a set of flagged windows is. All figures count windows, not events."""

    precision: Figure
    recall: Figure
    f1: Figure
    prevalence: Figure
    missed: Figure


class Cut(NamedTuple):
    """A threshold, as the number of strata that it flags."""

    cut: int
    assured: bool  # the whole interval meets the goal, and not just the best estimate


def estimate(tally: Tally, cut: int, *, untaught: bool = False) -> Estimate:
    """The figures of a threshold that flags the first `cut` strata.

    They are those of the results, in which every answer overrides the model. With `untaught` they are the
    model's own, uncorrected, on the windows that it was not taught.
    """
    return Estimate(*(_figure(tally, field.name, cut, untaught) for field in fields(Estimate)))


def cut_for(tally: Tally, goal: Goal, wanted: float) -> Cut | None:
    """The cut at which the model alone meets a goal at the least cost to the other figure, if any."""
    cuts = range(1, len(tally.strata.sizes))
    figures = {cut: _figure(tally, goal, cut, True) for cut in (cuts if goal == "recall" else cuts[::-1])}
    for assured in (True, False):
        for cut, figure in figures.items():
            if figure.value is not None and (figure.low if assured else figure.value) >= wanted:
                return Cut(cut, assured)
    return None


def is_sampled(tally: Tally, strata: slice) -> bool:
    """Whether there is an answer to go by in these strata, or nothing in them left to hear."""
    answered, unheard = (tally.by_stratum(each)[strata] for each in (tally.yes + tally.no, tally.unheard))
    return bool(answered.any() or not unheard.any())


def _figure(tally: Tally, name: str, cut: int, untaught: bool) -> Figure:
    sizes, unheard = tally.strata.sizes, tally.by_stratum(tally.unheard)
    heard_yes = tally.by_stratum(tally.yes + tally.other_yes)
    kept = 1.0 if untaught else tally.unconfirmed_share
    if untaught:
        sure_hits, sure_positives = heard_yes[:cut].sum(), heard_yes.sum()
        flagged, passed, windows = sizes[:cut].sum(), sizes[cut:].sum(), sizes.sum()
    else:
        sure_hits = sure_positives = heard_yes.sum() + tally.taught_yes.sum()
        flagged, passed = sure_hits + kept * unheard[:cut].sum(), unheard[cut:].sum()
        windows = sizes.sum() + tally.taught_yes.sum() + tally.taught_no
    hidden = tally.hidden[:, :, [cut, -1]]
    if not heard_yes[cut:].any():
        # Until a miss has been heard, no prior may rule out that there is none: that is one more reading.
        hidden = np.concatenate([hidden, hidden[:1, :, [0, 0]]])
    hits = sure_hits + kept * hidden[..., 0]
    misses = sure_positives - sure_hits + hidden[..., 1] - hidden[..., 0]
    above, below = is_sampled(tally, slice(cut)), is_sampled(tally, slice(cut, None))
    ratios: dict[str, tuple[Reals, Reals | int, int, bool]] = {
        "precision": (hits, flagged, 1, above),
        "recall": (hits, hits + misses, 1, above and below),
        "f1": (2 * hits, flagged + hits + misses, 1, above and below),
        "prevalence": (sure_positives + hidden[..., 1], windows, 1, above and below),
        "missed": (misses, 1, int(passed), below),
    }
    part, whole, most, sampled = ratios[name]
    with np.errstate(invalid="ignore"):
        readings = part / whole
    if not sampled or np.isnan(readings[0]).all():
        return Figure(None, 0, most, bounded=False)
    # The interval spans those of all readings. A draw in which the figure is 0/0 could be anything.
    low = np.quantile(np.nan_to_num(readings, nan=0), TAIL, axis=1, method="lower").min()
    high = np.quantile(np.nan_to_num(readings, nan=most), 1 - TAIL, axis=1, method="higher").max()
    if name == "precision" and unheard[:cut].any():
        least, greatest = (sure_hits + kept * each for each in _hidden_without_a_trend(tally, cut))
        low, high = min(low, least / flagged), max(high, greatest / flagged)
    if high - low > _USELESS_WIDTH * most:
        return Figure(None, 0, most, bounded=False)
    return Figure(float(np.nanmedian(readings[0])), float(low), float(high), bounded=True)


def _hidden_without_a_trend(tally: Tally, cut: int) -> tuple[float, float]:
    """Bounds on the unheard positives above a cut, so that the prior never makes precision look surer.

    They span Wilson's intervals for a finite population, around the likeliest share and around the share
    heard, with unsure answers taken either way.
    """
    counts = tally.yes, tally.no, tally.unsure, tally.unheard
    yes, no, unsure, unheard = (tally.by_stratum(each)[:cut].sum() for each in counts)
    flagged = yes + no + unheard
    likely = (yes + float(np.median(tally.hidden[0, :, cut]))) / flagged
    shares = np.array([[yes / (yes + no + unsure)], [(yes + unsure) / (yes + no + unsure)], [likely]])
    slack = scipy.special.ndtri(TAIL) ** 2 * unheard / (max(1, flagged - 1) * (yes + no))
    reach = np.sqrt(slack * shares * (1 - shares) + slack**2 / 4)
    ends = (shares + slack / 2 + reach * [-1, 1]) / (1 + slack) * flagged
    hidden = (np.rint(ends) - yes).clip(0, unheard)
    return hidden.min(), hidden.max()
