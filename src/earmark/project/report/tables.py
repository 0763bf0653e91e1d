"""The report's tables in full, as CSV and as one workbook."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any

from earmark.formats import write_rows, write_workbook
from earmark.learning.audit.estimate import Figure
from earmark.project.audit.effort import Division
from earmark.project.audit.history import NO_SITE
from earmark.project.audit.wording import FIGURES
from earmark.project.report.contents import ReportContents
from earmark.project.report.coverage import TROUBLES

Lines = Iterator[Sequence[Any]]  # the header, then the rows

_WORKBOOK = "tables.xlsx"
_ENDS = ("", "_low", "_high")
_ESTIMATES = [f"{name}{end}" for name in ("estimated", "estimated_per_hour") for end in _ENDS]
_OWN_FIGURES = ("precision", "recall")


def write_tables(contents: ReportContents, folder: Path, *, workbook: bool = True) -> list[Path]:
    """Write `FILES` into a folder, and give their paths. The workbook takes most of the time."""
    sheets = {}
    for name, make in TABLES.items():
        header, *rows = make(contents)
        write_rows(folder / name, header, rows)
        sheets[Path(name).stem] = header, rows
    if workbook:
        write_workbook(folder / _WORKBOOK, sheets)
    return [folder / name for name in (FILES if workbook else TABLES)]


def _quality(contents: ReportContents) -> Lines:
    yield [
        *("label", "events", "confirmed", "threshold", "audit_answers", "audit_of_this_model"),
        *(f"{name}{end}" for name in FIGURES for end in _ENDS),
        *_ESTIMATES,
        *(f"model_{name}{end}" for name in _OWN_FIGURES for end in _ENDS),
    ]
    for sound in contents.classes:
        audit = sound.audit
        yield [
            *(sound.label, len(sound.records), int(sound.records["confirmed"].sum()), sound.threshold),
            *((audit.answers, audit.current) if audit else (0, None)),
            *(cell for name in FIGURES for cell in _cells(getattr(audit.estimate, name) if audit else None)),
            *(sound.total and getattr(sound.total, name) for name in _ESTIMATES),
            *(cell for name in _OWN_FIGURES for cell in _cells(sound.own_figures.get(name))),
        ]


def _cells(figure: Figure | None) -> Sequence[float | None]:
    """A figure that cannot be bounded is empty, and its interval is all that it could be."""
    return astuple(figure)[:3] if figure else [None] * 3


def _rates(contents: ReportContents, *period: Division) -> Lines:
    columns = [*period, "hours_recorded", "events", "events_per_hour", *_ESTIMATES]
    yield ["label", "site", *columns]
    for sound in contents.classes:
        for rate in sound.rates.table(["site", *period], contents.pieces):
            yield [sound.label, rate.site or NO_SITE, *(getattr(rate, column) for column in columns)]


def _comparisons(contents: ReportContents) -> Lines:
    yield ["label", "first", "second", "ratio", "ratio_low", "ratio_high", "corrected"]
    for sound in contents.classes:
        for each in [*sound.site_comparisons.values(), *sound.year_comparisons]:
            yield [each.label, each.first, each.second, each.ratio, each.low, each.high, each.corrected]


def _sites(contents: ReportContents) -> Lines:
    troubles = [f"hours_{kind.replace(' ', '_')}" for kind in TROUBLES]
    yield ["site", "recordings", "without_clock", "hours_recorded", "first", "last", "time_zones", *troubles]
    for site in contents.coverage.sites:
        zones, hours = "; ".join(sorted(site.zones)), (site.trouble_hours[kind] for kind in TROUBLES)
        yield [site.name, site.recordings, site.undated, site.hours, site.first, site.last, zones, *hours]


def _faults(contents: ReportContents) -> Lines:
    yield ["file", "site", "seconds", *(f"seconds_{kind.replace(' ', '_')}" for kind in TROUBLES)]
    for each in contents.coverage.troubled:
        yield [each.file, each.site, each.duration_s, *(each.trouble_s.get(kind, 0) for kind in TROUBLES)]


def _skipped(contents: ReportContents) -> Lines:
    yield ["file", "indexed", "reason"]
    yield from ([each.file, False, each.reason] for each in contents.skipped)
    yield from ([file, True, note] for file, note in contents.file_notes)


TABLES: dict[str, Callable[[ReportContents], Lines]] = {
    "quality.csv": _quality,
    "by-site.csv": _rates,
    "by-hour.csv": lambda contents: _rates(contents, "hour"),
    "by-date.csv": lambda contents: _rates(contents, "date"),
    "comparisons.csv": _comparisons,
    "sites.csv": _sites,
    "faults.csv": _faults,
    "skipped.csv": _skipped,
    "settings.csv": lambda contents: iter([("setting", "value"), *contents.settings.items()]),
}
FILES = (*TABLES, _WORKBOOK)
