"""The report's tables in full, as CSV."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from earmark.formats import write_rows
from earmark.project.audit.activity import Rates, date_of
from earmark.project.audit.standing import FIGURES
from earmark.project.report.contents import Contents

Table = Iterator[Sequence[Any]]  # the header, then the rows


def write_tables(contents: Contents, folder: Path) -> list[Path]:
    for name, make in TABLES.items():
        table = make(contents)
        write_rows(folder / name, next(table), table)
    return [folder / name for name in TABLES]


def _quality(contents: Contents) -> Table:
    """A figure that cannot be bounded is empty, and its interval is all that it could be."""
    figures = [f"{name}{end}" for name in FIGURES for end in ("", "_low", "_high")]
    yield ["label", "events", "confirmed", "threshold", "audit_answers", "audit_of_this_model", *figures]
    columns = contents.standings, contents.found.counts().values(), contents.confirmed, contents.thresholds
    for standing, *counts in zip(*columns, strict=True):
        audited: list[object] = [0, None, *[None] * len(figures)]
        if audit := standing.audit:
            audited = [audit.answers, audit.current]
            for figure in vars(audit.estimate).values():
                audited += [figure.value, figure.low, figure.high]
        yield [standing.label, *counts, *audited]


def _rates(
    contents: Contents, rates: Rates, header: list[str], when: Callable[[int], Iterable[object]]
) -> Table:
    yield ["label", "site", *header, "hours_recorded", "events", "events_per_hour"]
    for label, name in enumerate(contents.found.classes):
        columns = (rates.site, rates.period, rates.hours, rates.events[:, label])
        for site, period, hours, events in zip(*(column.tolist() for column in columns), strict=True):
            yield [name, contents.sites[site].name, *when(period), hours, events, events / hours]


def _sites(contents: Contents) -> Table:
    yield ["site", "recordings", "without_clock", "hours_recorded", "first", "last", "time_zones"]
    for site in contents.sites:
        zones = "; ".join(sorted(site.zones))
        yield [site.name, site.recordings, site.undated, site.hours, site.first, site.last, zones]


def _skipped(contents: Contents) -> Table:
    yield ["file", "indexed", "reason"]
    yield from ([each.file, False, each.reason] for each in contents.status.skipped)
    yield from ([file, True, note] for file, note in contents.status.notes)


TABLES: dict[str, Callable[[Contents], Table]] = {
    "quality.csv": _quality,
    "by-site.csv": lambda of: _rates(of, of.activity.sites, [], lambda _: []),
    "by-hour.csv": lambda of: _rates(of, of.activity.hours, ["hour"], lambda hour: [hour]),
    "by-date.csv": lambda of: _rates(of, of.activity.dates, ["date"], lambda day: [date_of(day)]),
    "sites.csv": _sites,
    "skipped.csv": _skipped,
    "settings.csv": lambda of: iter([("setting", "value"), *of.settings.items()]),
}
