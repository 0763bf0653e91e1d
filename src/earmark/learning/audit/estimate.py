"""A model's figures with their 95% intervals, and the threshold that meets a wanted one."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from earmark.learning.audit.curve import Reals, possible_positives
from earmark.learning.audit.sample import Strata
from earmark.learning.pool import Rows

Goal = Literal["precision", "recall"]

# The likely prior's tails are less than 2.5%, which leaves room for a model that it suits poorly.
_TAILS = 0.015, 0.025  # under the likely prior and the cautious one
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
    precision: Figure
    recall: Figure
    f1: Figure
    prevalence: Figure
    missed: Figure  # windows


class Cut(NamedTuple):
    cut: int
    assured: bool  # the whole interval meets the goal, and not just the best estimate


@dataclass(frozen=True, eq=False)
class Tally:
    """An audit's answers, counted for each stratum.

    The strata hold the windows that the model was not taught. The others need no estimate: the results
    follow their answers, so they are right.
    """

    strata: Strata
    yes: Rows
    no: Rows
    unsure: Rows
    taught_yes: int = 0
    taught_no: int = 0

    def estimate(self, cut: int, *, untaught: bool = False) -> Estimate:
        """The figures of a threshold that flags the first `cut` strata: on all windows, or the `untaught`."""
        return Estimate(*(self._figure(field.name, cut, untaught) for field in fields(Estimate)))

    def cut_for(self, goal: Goal, wanted: float) -> Cut | None:
        """The cut that meets a goal at the least cost to the other figure, if any seems to."""
        cuts = range(1, len(self.strata.sizes))
        figures = {cut: self._figure(goal, cut, False) for cut in (cuts if goal == "recall" else cuts[::-1])}
        for assured in (True, False):
            for cut, figure in figures.items():
                if figure.value is not None and (figure.low if assured else figure.value) >= wanted:
                    return Cut(cut, assured)
        return None

    def after(self, more: Rows) -> "Tally":
        """The tally to expect from `more` answers in each stratum."""
        unheard = self.strata.sizes - self.yes - self.no
        hidden = np.median(np.diff(self._running[0], axis=1), axis=0) - self.yes
        expected = more * hidden.clip(0) / unheard.clip(1)
        yes = np.diff(np.rint(np.cumsum(expected)), prepend=0).astype(int).clip(0, more)
        return replace(self, yes=self.yes + yes, no=self.no + more - yes)

    def _figure(self, name: str, cut: int, untaught: bool) -> Figure:
        known, known_no = (0, 0) if untaught else (self.taught_yes, self.taught_no)
        sizes, heard = self.strata.sizes, self.yes + self.no
        flagged, passed = int(sizes[:cut].sum()) + known, int(sizes[cut:].sum())
        hits, positives = self._running[:, :, cut] + known, self._running[:, :, -1] + known
        above, below = (not sizes[side].size or heard[side].any() for side in (slice(cut), slice(cut, None)))
        ratios: dict[str, tuple[Reals, Reals | int, int, object]] = {
            "precision": (hits, flagged, 1, above),
            "recall": (hits, positives, 1, above and below),
            "f1": (2 * hits, flagged + positives, 1, above and below),
            "prevalence": (positives, flagged + passed + known_no, 1, above and below),
            "missed": (positives - hits, 1, passed, below),
        }
        part, whole, most, sampled = ratios[name]
        with np.errstate(invalid="ignore"):
            views = part / whole
        if not sampled or np.isnan(views[0]).all():
            return Figure(None, 0, most, bounded=False)
        # The interval spans those of all views. A draw in which the figure is 0/0 could be anything.
        each, outside = np.arange(len(views)), (np.resize(_TAILS, len(views)) * views.shape[1]).astype(int)
        low = np.sort(np.nan_to_num(views, nan=0))[each, outside].min()
        high = np.sort(np.nan_to_num(views, nan=most))[each, -1 - outside].max()
        if name == "precision" and flagged > known:
            least, greatest = self._hits_without_a_trend(cut)
            low, high = min(low, (least + known) / flagged), max(high, (greatest + known) / flagged)
        if high - low > _USELESS_WIDTH * most:
            return Figure(None, 0, most, bounded=False)
        return Figure(float(np.nanmedian(views[0])), float(low), float(high), bounded=True)

    def _hits_without_a_trend(self, cut: int) -> tuple[float, float]:
        """Wilson's interval for a finite population, so that the prior never makes precision look surer."""
        flagged, yes, no = (int(each[:cut].sum()) for each in (self.strata.sizes, self.yes, self.no))
        if not yes + no:
            return 0, flagged
        share = float(np.median(self._running[0, :, cut])) / flagged if yes and no else float(yes > 0)
        slack = 1.96**2 * (flagged - yes - no) / (max(1, flagged - 1) * (yes + no))
        reach = np.sqrt(slack * share * (1 - share) + slack**2 / 4)
        ends = (share + slack / 2 + np.array([-reach, reach])) / (1 + slack) * flagged
        least, greatest = np.rint(ends).clip(yes, flagged - no)
        return least, greatest

    @cached_property
    def _running(self) -> Reals:
        """Positives above each cut: views by draws by cuts. The first view gives the best estimate.

        Unsure answers are seldom a fair sample, so further views take them all for yes, and all for no.
        """
        heard = self.yes + self.no
        views = [*possible_positives(self.strata.sizes, heard, self.yes)]
        if self.unsure.any():
            for found in (self.yes, self.yes + self.unsure):
                views += possible_positives(self.strata.sizes, heard + self.unsure, found)
        return np.pad(np.cumsum(views, axis=2, dtype=np.float64), [(0, 0), (0, 0), (1, 0)])
