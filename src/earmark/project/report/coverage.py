"""What was searched at each site, and where a recorder failed or the sound was unfamiliar."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

import numpy as np

from earmark.learning.pool import Flags
from earmark.project.audit.effort import HOUR_S, Effort
from earmark.project.audit.history import NO_SITE
from earmark.project.core.selection import Selection
from earmark.project.results.detections import Detections
from earmark.store import Recording

UNFAMILIAR = "unfamiliar"
TROUBLES = ("silence", "flat line", "clipping", UNFAMILIAR)


@dataclass
class SiteEffort:
    """One site. `hours` is its effort, and `trouble_hours` has an entry for any of `TROUBLES`."""

    name: str
    hours: float
    recordings: int = 0
    undated: int = 0
    first: datetime | None = None
    last: datetime | None = None
    zones: set[str] = field(default_factory=set)
    trouble_hours: Counter[str] = field(default_factory=Counter)

    def add(self, recording: Recording, start_s: float, end_s: float) -> None:
        """Count a recording, of which this stretch is selected."""
        self.recordings += 1
        start, end = recording.clock_at(round(start_s)), recording.clock_at(int(end_s))
        if start is None or end is None:
            self.undated += 1
            return
        self.zones.add(start.tzname() or "not given")
        start, end = start.replace(tzinfo=None), end.replace(tzinfo=None)
        self.first, self.last = min(start, self.first or start), max(end, self.last or end)


class TroubledRecording(NamedTuple):
    """A recording's seconds of each of `TROUBLES` that it has."""

    file: str
    site: str
    duration_s: float
    trouble_s: dict[str, float]


class SurveyCoverage(NamedTuple):
    """The selected sites, and their troubled recordings with the worst first."""

    sites: list[SiteEffort]
    troubled: list[TroubledRecording]

    @classmethod
    def of(cls, found: Detections, effort: Effort, pieces: Flags, selection: Selection) -> "SurveyCoverage":
        """`pieces` are those of the effort that are in the selection."""
        hours = np.bincount(effort.site[pieces], effort.hours[pieces], len(effort.sites))
        sites = {name: SiteEffort(name or NO_SITE, float(hours[at])) for at, name in enumerate(effort.sites)}
        unfamiliar_s = np.zeros(len(found.recordings)) if found.unfamiliar_s is None else found.unfamiliar_s
        spans, troubled = selection.spans(found.recordings), []
        for at in np.flatnonzero(spans[:, 0] < spans[:, 1]).tolist():
            recording = found.recordings[at]
            site = sites[recording.site or ""]
            site.add(recording, *spans[at])
            if trouble_s := _trouble_s(recording, float(unfamiliar_s[at]), *spans[at]):
                duration_s = recording.duration_s / recording.expansion
                troubled.append(TroubledRecording(recording.file, site.name, duration_s, trouble_s))
                site.trouble_hours.update({kind: seconds / HOUR_S for kind, seconds in trouble_s.items()})
        troubled.sort(key=lambda each: -sum(each.trouble_s.values()))
        return cls([site for site in sites.values() if site.recordings], troubled)

    @property
    def hours(self) -> float:
        """All the effort."""
        return sum(site.hours for site in self.sites)

    @property
    def lost_hours(self) -> float:
        """The time in which nothing could be heard."""
        return sum(site.trouble_hours.total() for site in self.sites) - self.unfamiliar_hours

    @property
    def unfamiliar_hours(self) -> float:
        """The time that was unlike all that the model was taught on."""
        return sum(site.trouble_hours[UNFAMILIAR] for site in self.sites)


def _trouble_s(recording: Recording, unfamiliar_s: float, start_s: float, end_s: float) -> dict[str, float]:
    """Seconds of the clock, within a stretch. Unfamiliar time has no place, so the stretch gets its share."""
    seconds = dict.fromkeys(TROUBLES, 0.0)
    for span in recording.fault_spans():
        seconds[span.kind] += max(0.0, min(span.end_s, end_s) - max(span.start_s, start_s))
    seconds[UNFAMILIAR] = unfamiliar_s * (end_s - start_s) / recording.duration_s
    return {kind: float(time_s / recording.expansion) for kind, time_s in seconds.items() if time_s > 0}
