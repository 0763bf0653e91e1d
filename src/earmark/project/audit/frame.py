"""An audit's sampling frame: its windows, grouped into bins by score, site and surroundings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from earmark.learning.audit.asking import asking_order
from earmark.learning.audit.bins import NO_CLOCK, Bins, Whereabouts, bin_windows
from earmark.learning.audit.tally import Tally
from earmark.learning.pool import Flags, Rows
from earmark.project.audit.effort import HOUR_S, expand
from earmark.project.audit.record import TAUGHT_NO, TAUGHT_YES, AuditRecord, AuditSample, Population
from earmark.project.core.pool import StoredPool
from earmark.project.core.workspace import Workspace
from earmark.project.model.audited import AuditedModel
from earmark.store import Verdict

MAX_SITES = 100  # beyond these, sites share their corrections, so that a key press stays quick


@dataclass(frozen=True, eq=False)
class SamplingFrame:
    """The bins of an audit's windows. Without a population, there is one for each stratum."""

    sample: AuditSample
    blank: Tally  # before any answer
    sample_bins: Rows  # of each place in the sample
    window_bins: Rows  # of each window of the population, or `TAUGHT_NO` or `TAUGHT_YES`

    @classmethod
    def of(
        cls, workspace: Workspace, record: AuditRecord, sample: AuditSample, model: AuditedModel
    ) -> "SamplingFrame":
        """The frame with the recordings' sites as they are now."""
        own_cut = sample.strata.cut(model.threshold)
        if sample.population is not None:
            return _binned(workspace, sample, own_cut, workspace.pool.edition)
        taught_yes, taught_no = np.array([record.taught_yes]), record.taught - record.taught_yes
        blank = Tally.blank(sample.strata, Bins.by_score(sample.strata.sizes), own_cut, taught_yes, taught_no)
        return cls(sample, blank, sample.stratum, sample.stratum[:0])

    def tally(self, verdicts: Mapping[int, Verdict]) -> Tally:
        """Count blind answers, which are given by their places in the sample."""
        yes, no, unsure = (
            self.blank.count(self.sample_bins[[place for place in verdicts if verdicts[place] == said]])
            for said in ("yes", "no", "unsure")
        )
        return replace(self.blank, yes=yes, no=no, unsure=unsure)

    def unasked(self, verdicts: Mapping[int, Verdict]) -> Flags:
        """Which places of the sample have none of these answers."""
        waiting = np.ones(len(self.sample_bins), bool)
        waiting[list(verdicts)] = False
        return waiting

    def order(self, tally: Tally, waiting: Flags, model: AuditedModel) -> Iterator[int]:
        """The waiting places of the sample, in the order in which to ask about them."""
        cut = self.sample.strata.cut(model.in_force)
        return asking_order(tally, self.sample_bins, waiting, cut, model.last_answer)

    def pool_rows(self, pool: StoredPool) -> Rows:
        """The row in today's pool of each window of the population, or -1 if its recording has gone."""
        population = self.sample.population
        assert population is not None
        spans = [pool.rows_of(each) for each in population.recording_ids.tolist()]
        first = np.array([span.start for span in spans])
        whose, rows = expand(first, first + population.window_counts)
        present = population.window_counts == [len(span) for span in spans]
        return np.where(present[whose], rows, -1)


@lru_cache(maxsize=4)
def _binned(workspace: Workspace, sample: AuditSample, own_cut: int, _edition: int) -> SamplingFrame:
    """The pool's edition changes when a recording's site does."""
    population = sample.population
    assert population is not None
    stratum, where = population.window_stratum, _whereabouts(workspace, population)
    likely = (stratum == TAUGHT_YES) | ((stratum >= 0) & (stratum < own_cut))
    bins, window_bins = bin_windows(stratum, likely, where)
    window_bins = np.where(stratum < 0, stratum, window_bins).astype(np.int32)
    taught_yes = np.bincount(where.site[stratum == TAUGHT_YES], minlength=where.site.max() + 1)
    blank = Tally.blank(sample.strata, bins, own_cut, taught_yes, int((stratum == TAUGHT_NO).sum()))
    return SamplingFrame(sample, blank, window_bins[population.sampled].astype(np.int64), window_bins)


def _whereabouts(workspace: Workspace, population: Population) -> Whereabouts:
    site_of = {each.id: each.site or "" for each in workspace.store.recordings.all(None)}
    _, site = np.unique([site_of[each] for each in population.recording_ids.tolist()], return_inverse=True)
    counts = population.window_counts
    recording, place = expand(np.zeros_like(counts), counts)
    start_s, end_s = population.clocks_s.T
    clock_s = start_s[recording] + ((end_s - start_s) / counts)[recording] * place
    hour = np.nan_to_num(clock_s // HOUR_S, nan=NO_CLOCK).astype(np.int64)
    return Whereabouts(recording, (site % MAX_SITES)[recording], hour)
