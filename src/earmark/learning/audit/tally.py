"""An audit's answers, counted for each bin, and what they say of the windows that nobody heard."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from earmark.learning.audit.bins import Bins, Reals
from earmark.learning.audit.posterior import draw_chances
from earmark.learning.audit.sample import Strata
from earmark.learning.pool import Floats, Rows


@dataclass(frozen=True, eq=False)
class Tally:
    """What people said of the windows in each bin. The bins hold the windows that the model was not taught.

    `yes`, `no` and `unsure` count windows that were picked for nothing but their bin, so they speak for
    the rest of it. `other_yes` and `other_no` count windows that were heard for some other reason, and
    speak only for themselves.
    """

    strata: Strata
    bins: Bins
    own_cut: int  # the number of strata that the model's own threshold flags
    yes: Rows
    no: Rows
    unsure: Rows
    other_yes: Rows
    other_no: Rows
    taught_yes: Rows  # at each site
    taught_no: int
    unconfirmed_share: float = 1.0  # of the unheard flagged windows, those that hold an event of the results

    @classmethod
    def blank(cls, strata: Strata, bins: Bins, own_cut: int, taught_yes: Rows, taught_no: int) -> "Tally":
        """The tally before any answer."""
        none = np.zeros_like(bins.size)
        return cls(strata, bins, own_cut, none, none, none, none, none, taught_yes, taught_no)

    def count(self, bins: Rows) -> Rows:
        """How often each bin is named in a list."""
        return np.bincount(bins, minlength=len(self.bins.size))

    def by_stratum(self, values: NDArray[np.number]) -> Reals:
        """Add up a value of each bin."""
        return np.bincount(self.bins.stratum, values.astype(float), len(self.strata.sizes)).astype(float)

    @cached_property
    def unheard(self) -> Rows:
        """The windows of each bin that may or may not hold the class."""
        return self.bins.size - self.yes - self.no - self.other_yes - self.other_no

    @cached_property
    def chances(self) -> list[Floats]:
        """For each reading of the answers, the chance that a window holds the class: bins by draws.

        Each comes under a plain prior and then a cautious one. The first gives the best estimate. Unsure
        answers are seldom a fair sample, so further readings take them all for no, and all for yes.
        """
        readings = [(self.yes, self.no)]
        if self.unsure.any():
            readings += [(self.yes, self.no + self.unsure), (self.yes + self.unsure, self.no)]
        drawn = (draw_chances(self.bins, self.own_cut, yes, no, self.taught_yes) for yes, no in readings)
        return [chances for priors in drawn for chances in priors]

    @property
    def plain_chances(self) -> list[Floats]:
        """The readings of `chances` under the plain prior."""
        return self.chances[::2]

    @cached_property
    def typical_chances(self) -> Reals:
        """One chance for each bin, for best estimates that add up.

        These are the medians. A sum of skewed parts has a higher median than the sum of theirs, so those
        below the model's threshold are scaled to give the median number of misses.
        """
        chances, below = self.chances[0], self.bins.stratum >= self.own_cut
        medians = np.median(chances, axis=1).astype(float)
        if misses := self.unheard[below] @ medians[below]:
            medians[below] *= np.median(self.unheard[below].astype(np.float32) @ chances[below]) / misses
        typical: Reals = np.minimum(medians, 1)
        return typical

    @cached_property
    def hidden(self) -> Reals:
        """The unheard windows that hold the class above each cut: readings by draws by cuts."""
        rng = np.random.default_rng(0)
        unheard = self.by_stratum(self.unheard)
        shares = np.zeros((len(unheard), len(self.unheard)), np.float32)
        shares[self.bins.stratum, np.arange(len(self.unheard))] = self.unheard
        shares /= unheard.clip(1)[:, None]
        drawn = [rng.binomial(unheard.astype(int), (shares @ each).T.clip(0, 1)) for each in self.chances]
        return np.pad(np.cumsum(drawn, axis=2, dtype=np.float64), [(0, 0), (0, 0), (1, 0)])

    def after(self, asked: Rows) -> "Tally":
        """The tally to expect from one more answer in each of the bins that are listed."""
        asked = np.sort(asked)
        expected = np.cumsum(self.typical_chances[asked])
        yes = np.diff(np.rint(expected), prepend=0) > 0
        return self.with_answers(asked[yes], asked[~yes])

    def with_answers(self, yes_bins: Rows, no_bins: Rows) -> "Tally":
        """The tally with one more yes, or no, for each time that a bin is listed."""
        yes: Rows = self.yes + self.count(yes_bins)
        no: Rows = self.no + self.count(no_bins)
        return replace(self, yes=yes, no=no)
