"""Where and when a project's recordings were made, and in how much of them nothing could be heard."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from earmark.store import Store
from earmark.store.recordings import RecordingGroup


@dataclass(frozen=True)
class SiteCoverage:
    """The recordings of one site. Times are ISO 8601, by the recorders' own clocks."""

    site: str | None
    sources: list[str]  # where the name came from: "folder" or "table"
    recordings: int
    hours: float
    first: str | None  # the earliest start
    last: str | None  # the latest start
    calibrated: int  # how many of the recordings have a calibration
    fault_hours: dict[str, float]  # by kind: "silence", "flat line" or "clipping"


@dataclass(frozen=True)
class ClockCoverage:
    """The recordings whose start times came from one kind of place."""

    source: str | None  # "table", "guano", "wamd", "audiomoth", "bext" or "name"; None where there is no time
    recordings: int
    first: str | None
    last: str | None


@dataclass(frozen=True)
class FaultyRecording:
    """A recording with silence, a flat line or heavy clipping."""

    file: str
    site: str | None
    duration_s: float
    fault_s: dict[str, float]  # by kind


@dataclass(frozen=True)
class Coverage:
    """What was found of the indexed recordings' sites, clocks and faults."""

    sites: list[SiteCoverage]
    clocks: list[ClockCoverage]
    faults: list[FaultyRecording]  # the most time lost first


def coverage(store: Store) -> Coverage:
    """Summarise the indexed recordings."""
    faults = _faulty(store)
    lost_s: dict[str | None, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for recording in faults:
        for kind, seconds in recording.fault_s.items():
            lost_s[recording.site][kind] += seconds
    by_site: dict[str | None, list[RecordingGroup]] = defaultdict(list)
    by_source: dict[str | None, list[RecordingGroup]] = defaultdict(list)
    for group in store.recordings.groups():
        by_site[group.site].append(group)
        by_source[group.clock_source if group.first else None].append(group)
    sites = [
        SiteCoverage(
            site,
            sorted({group.site_source for group in groups if group.site_source}),
            sum(group.recordings for group in groups),
            sum(group.duration_s for group in groups) / 3600,
            *_time_range(groups),
            sum(group.calibrated for group in groups),
            {kind: seconds / 3600 for kind, seconds in lost_s[site].items()},
        )
        for site, groups in by_site.items()
    ]
    clocks = [
        ClockCoverage(source, sum(group.recordings for group in groups), *_time_range(groups))
        for source, groups in by_source.items()
    ]
    return Coverage(sites, sorted(clocks, key=lambda each: (each.source is None, -each.recordings)), faults)


def _faulty(store: Store) -> list[FaultyRecording]:
    faulty = []
    for recording in store.recordings.with_faults():
        fault_s: dict[str, float] = defaultdict(float)
        for span in recording.fault_spans():
            fault_s[span.kind] += span.end_s - span.start_s
        faulty.append(FaultyRecording(recording.file, recording.site, recording.duration_s, dict(fault_s)))
    return sorted(faulty, key=lambda each: -sum(each.fault_s.values()))


def _time_range(groups: Sequence[RecordingGroup]) -> tuple[str | None, str | None]:
    firsts, lasts = (group.first for group in groups), (group.last for group in groups)
    return min(filter(None, firsts), default=None), max(filter(None, lasts), default=None)
