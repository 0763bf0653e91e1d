"""Sites, clock times and faults as `index` and `status` show them, for a check before labelling."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from earmark.cli.options import count

if TYPE_CHECKING:
    from earmark.project.indexing.coverage import Coverage, SiteCoverage

_SITE_SOURCES = {"folder": "folder names", "table": "your table"}
_CLOCK_SOURCES = {
    "table": "from your table",
    "guano": "from GUANO headers",
    "wamd": "from Wildlife Acoustics headers",
    "audiomoth": "from AudioMoth headers",
    "bext": "from Broadcast WAV headers",
    "name": "from file names",
    None: "not known",
}


def describe_coverage(coverage: "Coverage", most: int) -> list[str]:
    """Lines to print, with at most `most` sites and as many faulty recordings."""
    if not coverage.sites:
        return []
    return [*_sites(coverage.sites, most), *_clocks(coverage), *_faults(coverage, most)]


def length_of_time(seconds: float) -> str:
    """A duration in the unit that suits it.

    >>> [length_of_time(seconds) for seconds in (4, 90, 5400)]
    ['4 s', '1.5 minutes', '1.5 hours']
    """
    if seconds < 60:
        return f"{seconds:.3g} s"
    return f"{seconds / 60:.1f} minutes" if seconds < 3600 else f"{seconds / 3600:,.1f} hours"


def _sites(sites: Sequence["SiteCoverage"], most: int) -> list[str]:
    named = [site for site in sites if site.site is not None]
    if not named:
        return ["Sites       none: give each its own folder, or name them with --sites"]
    sources = sorted({source for site in named for source in site.sources})
    heading = f"Sites       {len(named):,}, from {' and '.join(_SITE_SOURCES[source] for source in sources)}"
    rows = [
        (
            site.site or "(no site)",
            count(site.recordings, "recording"),
            length_of_time(3600 * site.hours),
            _time_range(site.first, site.last),
            ", ".join(_site_remarks(site, show_source=len(sources) > 1)),
        )
        for site in sites
    ]
    return [heading, *_aligned(rows, most)]


def _site_remarks(site: "SiteCoverage", *, show_source: bool) -> Iterable[str]:
    if show_source and "table" in site.sources:
        yield "from your table"
    if site.calibrated:
        yield "calibrated" if site.calibrated == site.recordings else f"{site.calibrated:,} calibrated"


def _clocks(coverage: "Coverage") -> list[str]:
    timed = [each for each in coverage.clocks if each.first and each.last]
    if not timed:
        return ["Start times none in the files' names or headers: give them with --sites"]
    whole = _time_range(min(str(each.first) for each in timed), max(str(each.last) for each in timed))
    rows = [
        (_CLOCK_SOURCES[each.source], count(each.recordings, "recording"), _time_range(each.first, each.last))
        for each in coverage.clocks
    ]
    if len(rows) == 1:
        return [f"Start times {whole}, {rows[0][0]}"]
    return [f"Start times {whole}", *_aligned(rows, len(rows))]


def _faults(coverage: "Coverage", most: int) -> list[str]:
    if not coverage.faults:
        return []
    lost_s = sum(sum(each.fault_s.values()) for each in coverage.faults)
    recordings = count(len(coverage.faults), "recording")
    heading = f"Faults      {length_of_time(lost_s)} in {recordings}, not counted as effort"
    sites = sorted(coverage.sites, key=lambda site: -sum(site.fault_hours.values()))
    by_site = [
        (f"site {site.site}", _lost(site.fault_hours, site.hours, 3600))
        for site in sites
        if site.site and site.fault_hours
    ]
    by_recording = [(each.file, _lost(each.fault_s, each.duration_s, 1)) for each in coverage.faults]
    return [heading, *_aligned(by_site, most), *_aligned(by_recording, most)]


def _lost(by_kind: Mapping[str, float], whole: float, unit_s: float) -> str:
    kinds = ", ".join(f"{length_of_time(unit_s * lost)} of {kind}" for kind, lost in by_kind.items())
    share = sum(by_kind.values()) / whole
    return f"{kinds} ({share:.0%})" if share >= 0.01 else f"{kinds} (under 1%)"


def _time_range(first: str | None, last: str | None) -> str:
    ends = (f"{time[:10]} {time[11:16]} {_zone(time)}".strip() for time in (first, last) if time)
    return " to ".join(dict.fromkeys(ends))


def _zone(time: str) -> str:
    offset = time[-6:] if time[-6] in "+-" else ""
    return "UTC" if offset == "+00:00" else offset


def _aligned(rows: Sequence[Sequence[str]], most: int) -> list[str]:
    shown = rows[:most]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in shown]
    if len(rows) > most:
        lines.append(f"  and {len(rows) - most:,} more, which `earmark status --json` lists")
    return lines
