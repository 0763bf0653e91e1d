"""A model's figures with their 95% intervals, and the threshold that meets a wanted one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from earmark.learning.audit.curve import Reals, possible_positives
from earmark.learning.audit.sample import Strata
from earmark.learning.pool import Rows

Goal = Literal["precision", "recall"]

_TAIL = 0.025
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

    `taught` is the numbers of positives and of windows that were answered before the audit. They count
    towards prevalence alone, since a model is not to be judged on what it was taught.
    """

    strata: Strata
    yes: Rows
    no: Rows
    unsure: Rows
    taught: tuple[int, int] = (0, 0)

    def estimate(self, cut: int) -> Estimate:
        """The figures of a threshold that flags the first `cut` strata."""
        sizes, heard = self.strata.sizes, self.yes + self.no
        flagged, total = int(sizes[:cut].sum()), int(sizes.sum())
        hits, positives = self._running[:, :, cut], self._running[:, :, -1]
        above = heard[:cut].any() or not flagged
        below = heard[cut:].any() or flagged == total
        with np.errstate(invalid="ignore"):
            return Estimate(
                precision=_figure(hits / flagged, 1, above),
                recall=_figure(hits / positives, 1, above and below),
                f1=_figure(2 * hits / (flagged + positives), 1, above and below),
                prevalence=_figure(
                    (positives + self.taught[0]) / (total + self.taught[1]), 1, above and below
                ),
                missed=_figure(positives - hits, total - flagged, below),
            )

    def cut_for(self, goal: Goal, wanted: float) -> Cut | None:
        """The cut that meets a goal at the least cost to the other figure, if any seems to."""
        cuts = range(len(self.strata.sizes), 0, -1)
        figures = {
            cut: getattr(self.estimate(cut), goal) for cut in cuts[:: 1 if goal == "precision" else -1]
        }
        for assured in (True, False):
            for cut, figure in figures.items():
                useful = figure.bounded and (goal == "precision" or cut < len(self.strata.sizes))
                if useful and (figure.low if assured else figure.value) >= wanted:
                    return Cut(cut, assured)
        return None

    def after(self, more: Rows) -> "Tally":
        """The tally to expect from `more` answers in each stratum."""
        unheard = self.strata.sizes - self.yes - self.no
        hidden = np.median(np.diff(self._running[0], axis=1), axis=0) - self.yes
        expected = more * hidden.clip(0) / unheard.clip(1)
        yes = np.diff(np.rint(np.cumsum(expected)), prepend=0).astype(int).clip(0, more)
        return Tally(self.strata, self.yes + yes, self.no + more - yes, self.unsure, self.taught)

    @cached_property
    def _running(self) -> Reals:
        """Positives above each cut: views by draws by cuts. The first view gives the best estimate.

        Unsure answers are seldom a fair sample, so two more views take them all for yes, and all for no.
        """
        heard = self.yes + self.no
        views = [*possible_positives(self.strata.sizes, heard, self.yes)]
        if self.unsure.any():
            for found in (self.yes, self.yes + self.unsure):
                views += possible_positives(self.strata.sizes, heard + self.unsure, found)
        return np.pad(np.cumsum(views, axis=2, dtype=np.float64), [(0, 0), (0, 0), (1, 0)])


def _figure(views: Reals, most: float, sampled: bool | np.bool_) -> Figure:
    """The interval that spans those of all views. A draw in which the figure is 0/0 counts as anything."""
    low = float(np.quantile(np.nan_to_num(views, nan=0), _TAIL, axis=1, method="lower").min())
    high = float(np.quantile(np.nan_to_num(views, nan=most), 1 - _TAIL, axis=1, method="higher").max())
    if not sampled or np.isnan(views[0]).all() or high - low > _USELESS_WIDTH * most:
        return Figure(None, 0, most, bounded=False)
    return Figure(float(np.nanmedian(views[0])), low, high, bounded=True)
