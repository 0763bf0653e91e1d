"""Detection histories for occupancy models: for each site and occasion, whether a class was found."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.errors import EarmarkError, UsageError
from earmark.files import StrPath
from earmark.formats import write_rows
from earmark.learning.audit.bins import NO_CLOCK, Reals
from earmark.learning.pool import Flags, Rows
from earmark.project.audit.effort import Effort, date_of
from earmark.project.audit.results import AuditedResults
from earmark.project.core.selection import Selection

NO_SITE = "No site"
MAX_OCCASIONS = 4_000  # over ten years of days, and within a spreadsheet's columns

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")


class Occasions:
    """An effort divided by site, and into runs of days that begin with the first day selected."""

    def __init__(self, effort: Effort, selection: Selection, days: int) -> None:
        if not isinstance(days, int | np.integer) or not 1 <= days <= 36_500:
            raise UsageError(f"An occasion is a whole number of days, such as 1 or 7, not {days}.")
        selected = effort.selected(selection)
        dated = selected & (effort.hour != NO_CLOCK)
        if not dated.any():
            raise EarmarkError(
                "No recording has a clock time, so there are no occasions. Give their times in a sites "
                "table, with `earmark index --sites`."
            )
        day = effort.hour // 24
        first_day = int(day[dated].min())
        if selection.start:
            first_day = (selection.start.date() - date_of(0)).days
        occasion = (day - first_day) // days
        count = int(occasion[dated].max()) + 1
        if count > MAX_OCCASIONS:
            raise EarmarkError(
                f"From {date_of(first_day)} to {date_of(int(day[dated].max()))} is {count:,} occasions, and "
                f"a history holds {MAX_OCCASIONS:,}. Check the recorders' clocks, or use --from and --to."
            )
        sites, site = np.unique(effort.site[dated], return_inverse=True)
        self.effort, self.sites = effort, [effort.sites[each] or NO_SITE for each in sites]
        self.first_days = [date_of(first_day + each * days) for each in range(count)]
        self.undated = len(np.unique(effort.recording[selected & ~dated]))
        self._cell_of_piece = np.full(len(day), -1)
        self._cell_of_piece[dated] = site * count + occasion[dated]
        self.hours: Reals = self.add_up(self._cell_of_piece, effort.hours)

    def cells(self, records: NDArray[Any]) -> Rows:
        """The cell of the table that each event starts in, counted along its rows, or -1 for none."""
        axis = self.effort.axis
        starts, ends = (axis.at(records["recording"], records[end]) for end in ("start_s", "end_s"))
        piece = self.effort.piece_of(starts, ends)
        return np.where(piece >= 0, self._cell_of_piece[piece], -1)

    def add_up(self, cells: Rows, values: NDArray[Any]) -> Reals:
        """The sum of some values in each cell: sites by occasions."""
        shape = len(self.sites), len(self.first_days)
        sums = np.bincount(cells[cells >= 0], values[cells >= 0], shape[0] * shape[1])
        return sums.astype(float).reshape(shape)


@dataclass(frozen=True, eq=False)
class DetectionHistory:
    """One class's history. The arrays are sites by occasions, and say nothing where `hours` is 0."""

    label: str
    sites: list[str]
    first_days: list[date]  # of the occasions
    hours: Reals  # of effort
    detected: Flags  # there is an event, confirmed or not
    confirmed: Flags  # a person has confirmed one
    notes: list[str]

    @classmethod
    def of(
        cls, label: str, occasions: Occasions, records: NDArray[Any], notes: Sequence[str] = ()
    ) -> "DetectionHistory":
        """`records` are the class's events."""
        cells = occasions.cells(records)
        detected = occasions.add_up(cells, np.ones(len(cells))) > 0
        confirmed = occasions.add_up(cells, records["confirmed"]) > 0
        notes = list(notes)
        if occasions.undated:
            notes.append(f"Recordings with no clock time are in no occasion: {occasions.undated:,}.")
        if doubtful := int((detected & ~confirmed).sum()):
            notes.append(
                f"Of the {int(detected.sum()):,} detections of {label}, {doubtful:,} rest on no confirmed "
                "event. A false one biases an occupancy model, so verify one event for each in the page."
            )
        return cls(label, occasions.sites, occasions.first_days, occasions.hours, detected, confirmed, notes)

    def write(self, path: StrPath) -> None:
        """Write the wide table that `unmarked::csvToUMF` reads, with NA where nothing was recorded."""
        numbers = range(1, len(self.first_days) + 1)
        header = [f"{name}.{number}" for name in ("y", "confirmed", "effort", "date") for number in numbers]
        write_rows(path, ["site", *header], self._rows())

    def _rows(self) -> Iterator[list[object]]:
        columns = self.detected.astype(int), self.confirmed.astype(int), self.hours
        for at, site in enumerate(self.sites):
            recorded = self.hours[at] > 0
            cells = (np.where(recorded, each[at].astype(object), np.array("NA", object)) for each in columns)
            yield [site, *np.concatenate(list(cells)), *self.first_days]


def histories(
    results: AuditedResults, labels: Sequence[str], selection: Selection, occasion_days: int
) -> list[DetectionHistory]:
    """The history of each of these classes."""
    occasions = Occasions(results.effort(selection), selection, occasion_days)
    notes = results.found.notes
    return [DetectionHistory.of(label, occasions, results.events(label), notes) for label in labels]


def write_histories(
    results: AuditedResults, output: StrPath, labels: Sequence[str], selection: Selection, occasion_days: int
) -> dict[Path, DetectionHistory]:
    """Write each class's history, and give them by their files."""
    paths = history_paths(output, labels)
    for path in paths:
        results.workspace.guard_output(path)
    written = dict(zip(paths, histories(results, labels, selection, occasion_days), strict=True))
    for path, history in written.items():
        history.write(path)
    return written


def history_paths(output: StrPath, labels: Sequence[str]) -> list[Path]:
    """A file for each class: `output` itself for one, or named after it. With no suffix, it is their folder.

    >>> [path.as_posix() for path in history_paths("out.csv", ["owl", "fox/dog"])]
    ['out-owl.csv', 'out-fox_dog.csv']
    """
    output = Path(output)
    is_file = output.suffix.lower() in _TABLE_SUFFIXES and not output.is_dir()
    if is_file and len(labels) == 1:
        return [output]
    names: dict[str, str] = {}
    for label in labels:
        name = re.sub(r"[^\w-]", "_", label)[:50]
        while name.casefold() in names:
            name += "_"
        names[name.casefold()] = name
    if is_file:
        return [output.with_stem(f"{output.stem}-{name}") for name in names.values()]
    return [output / f"history-{name}.csv" for name in names.values()]
