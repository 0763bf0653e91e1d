"""Everything that a report says."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.audio import Windowing
from earmark.learning.audit.bins import NO_CLOCK
from earmark.learning.audit.estimate import Figure
from earmark.learning.pool import Flags
from earmark.project.audit.comparing import Comparison, NotComparable, compare
from earmark.project.audit.effort import Effort
from earmark.project.audit.frame import MAX_SITES
from earmark.project.audit.history import NO_SITE
from earmark.project.audit.rates import ClassRates, Rate
from earmark.project.audit.summary import AuditFindings, AuditSummary
from earmark.project.core.selection import Selection
from earmark.project.report.coverage import SurveyCoverage
from earmark.project.results.detections import Detections
from earmark.store import Skipped


class Playback(NamedTuple):
    """What is needed to play a recording as the model heard it."""

    windowing: Windowing
    cache: Path


@dataclass(frozen=True, eq=False)
class ClassReport:
    """One class in the part of the survey that is reported."""

    rates: ClassRates
    pieces: Flags  # of the effort
    records: NDArray[Any]  # of its events in them
    threshold: float | None
    standing: AuditSummary | None  # None without a project
    own_figures: Mapping[str, Figure]  # the model's own precision and recall, if it was audited

    @property
    def label(self) -> str:
        """The class's name."""
        return self.rates.label

    @property
    def audit(self) -> AuditFindings | None:
        """Its audit's findings, whether or not they are of today's model."""
        return self.standing.audit if self.standing else None

    @cached_property
    def total(self) -> Rate | None:
        """None if nothing could be heard at all."""
        return next(iter(self.rates.table([], self.pieces)), None)

    @property
    def corrected(self) -> bool:
        """Whether an audit covers all that is reported."""
        return self.total is not None and self.total.estimated is not None

    @cached_property
    def site_comparisons(self) -> dict[str, Comparison]:
        """Each site against all the others together, by the site's name."""
        effort, found = self.rates.effort, {}
        sites = np.unique(effort.site[self.pieces]).tolist()
        for site in sites if len(sites) <= MAX_SITES else ():
            name, here = effort.sites[site] or NO_SITE, effort.site == site
            with suppress(NotComparable):
                names = name, "the other sites"
                found[name] = compare(self.rates, self.pieces & here, self.pieces & ~here, names)
        return found

    @cached_property
    def year_comparisons(self) -> list[Comparison]:
        """Each year against the last one recorded, at the sites and in the months that both have."""
        return list(_year_comparisons(self.rates, self.pieces & (self.rates.effort.hour != NO_CLOCK)))


@dataclass(frozen=True)
class ReportContents:
    """What the page and the tables are made from."""

    title: str
    selection: Selection
    found: Detections
    effort: Effort
    pieces: Flags  # those of the effort that are selected
    classes: list[ClassReport]
    coverage: SurveyCoverage
    skipped: list[Skipped]
    file_notes: list[tuple[str, str]]  # files that were searched, with something to know
    notes: list[str]
    settings: dict[str, str]
    playback: Playback


def _year_comparisons(rates: ClassRates, pieces: Flags) -> Iterator[Comparison]:
    effort: Effort = rates.effort
    months = effort.hour.astype("datetime64[h]").astype("datetime64[M]").astype(int)
    year, site_and_month = 1970 + months // 12, effort.site * 12 + months % 12
    years = np.unique(year[pieces]).tolist()
    for before, after in pairwise(years):
        first, second = pieces & (year == after), pieces & (year == before)
        alike = np.isin(site_and_month, np.intersect1d(site_and_month[first], site_and_month[second]))
        with suppress(NotComparable):
            yield compare(rates, first & alike, second & alike, (str(after), str(before)))
