"""Tables' rows, each put on a stretch of one of the project's recordings, or listed with a reason."""

import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from pathlib import PureWindowsPath
from typing import NamedTuple, Unpack

from earmark.errors import EarmarkError
from earmark.files import StrPath
from earmark.formats import (
    Event,
    Known,
    Matcher,
    Name,
    Problem,
    Table,
    TableKeywords,
    TableOptions,
    TableRefused,
    read_tables,
)
from earmark.formats.event import RowError
from earmark.formats.matching import place_key
from earmark.formats.options import column_options
from earmark.formats.text import quoted
from earmark.project.core.clip import Stretch
from earmark.project.core.workspace import Workspace
from earmark.store import Recording, Skipped
from earmark.store.classes import MAX_CLASSES, MAX_NAME_LENGTH, name_key

POINT_S = 0.001  # the length that a label of one moment is given
_OVERRUN_S = 0.01  # a selection may pass the end of its file by this much, from rounding alone
_naming_fields = attrgetter("file", "path", "site", "other_names", "next_file", "cut_from")


class Placed(NamedTuple):
    """A row on its stretch. `table` is its table's position in `Placement.tables`."""

    event: Event
    stretch: Stretch
    table: int


@dataclass
class Placement:
    """Where the rows went, and which time is not known to be empty because a row did not."""

    tables: list[Table]
    recordings: dict[int, Recording]  # by id
    rows: list[Placed] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    flawed: set[int] = field(default_factory=set)  # recordings that may have lost a row, anywhere in them
    doubtful: list[Placed] = field(default_factory=list)  # stretches for which an unused row may be meant


def place_tables(
    workspace: Workspace,
    paths: StrPath | Iterable[StrPath],
    *,
    exclusive: bool = False,
    **keywords: Unpack[TableKeywords],
) -> Placement:
    """Read tables, and put each row on its recording, within that recording's length.

    With `exclusive`, or in a project of exclusive classes, no label means "none of these".
    """
    store = workspace.store.recordings
    return place_on(
        [each for each in store.all(None) if each.standing != "replaced"],
        paths,
        classes=workspace.class_names,
        exclusive=exclusive or workspace.exclusive,
        channel=workspace.windowing.channel,
        skipped=store.skipped(),
        **keywords,
    )


def place_on(
    recordings: Sequence[Recording],
    paths: StrPath | Iterable[StrPath],
    *,
    classes: Sequence[str] = (),
    exclusive: bool = False,
    channel: int | None = None,
    skipped: Sequence[Skipped] = (),
    **keywords: Unpack[TableKeywords],
) -> Placement:
    """`place_tables` for any recordings with distinct ids.

    With a `channel`, rows for other channels are not used. A row for a `skipped` file is told the reason.
    """
    options = TableOptions(classes=classes, exclusive=exclusive, **keywords)
    tables = read_tables([paths] if isinstance(paths, str | os.PathLike) else paths, options)
    matcher = Matcher([Known(each.file, str(each.path), each.site) for each in recordings])
    matches = matcher.match(name for table in tables for name in _names(table))
    if skipped:
        matches |= _why_skipped(skipped, [name for name, match in matches.items() if isinstance(match, str)])
    placement = Placement(tables, {each.id: each for each in recordings})
    for position, table in enumerate(tables):
        _refuse_unknown_files(table, matcher)
        _refuse_unknown_sites(table, matcher)
        _TablePlacer(table, position, recordings, matcher, matches, channel, placement).place_rows()
    return placement


def class_names(rows: Iterable[Placed]) -> list[str]:
    """The classes that rows speak of, each as it is first spelled."""
    names: dict[str, str] = {}
    for label in dict.fromkeys(label for row in rows for label in row.event.labels):
        names.setdefault(name_key(label), label)
    if len(names) > MAX_CLASSES:
        raise EarmarkError(
            f"The rows hold {len(names):,} labels, and a project has at most {MAX_CLASSES:,} classes. "
            "If the classes are in another column, name it with --column label=NAME."
        )
    return list(names.values())


def _names(table: Table) -> Iterator[Name]:
    for event in {_naming_fields(event): event for event in table.events}.values():
        yield Name.of(table, event)
        if event.next_file:
            yield Name.of(table, _continued(event, 0))
        if event.cut_from:
            yield Name.of(table, _in_source(event))
    yield from (Name.of(table, Event(problem.file)) for problem in table.problems if problem.file)


def _why_skipped(skipped: Sequence[Skipped], names: list[Name]) -> dict[Name, str]:
    """For each name of a file that indexing skipped, why it was skipped."""
    matches = Matcher([Known(each.file, str(each.path)) for each in skipped]).match(names)
    return {
        name: f"{skipped[at].file} was not indexed: {skipped[at].reason}."
        for name, at in matches.items()
        if isinstance(at, int)
    }


def _continued(event: Event, length_s: float) -> Event:
    """The part of a selection that lies in the next file."""
    return replace(event, file=event.next_file or "", path=None, start_s=0.0, end_s=length_s, next_file=None)


def _in_source(event: Event) -> Event:
    """A label for a whole clip, as one for the stretch that the clip was cut from."""
    file, start_s, end_s = event.cut_from or (event.file, event.start_s, event.end_s)
    return replace(event, file=file, start_s=start_s, end_s=end_s)


def _refuse_unknown_files(table: Table, matcher: Matcher) -> None:
    """A column that holds the recordings' names, under any name, outweighs the table's own name."""
    for name, values in table.unknown.items() if table.named_for_audio else ():
        if 2 * sum(bool(matcher.namesakes(Name(table.path, value))) for value in values) > len(values):
            choices = [column_options([(role, name)]) for role in ("file", "ignore")]
            raise TableRefused(table.path, f"its column {quoted(name)} looks like a file's name.", choices)


def _refuse_unknown_sites(table: Table, matcher: Matcher) -> None:
    """A column that holds the project's sites, under any name, may decide which recording a row means."""
    if len(matcher.sites) < 2 or not table.unknown or {"site", "folder"} & set(table.columns.values()):
        return
    if all(PureWindowsPath(file).name != file for file in {event.file for event in table.events}):
        return
    for name, values in table.unknown.items():
        is_words = not all(value.isdecimal() for value in values)
        if is_words and matcher.sites.issuperset(map(place_key, values)):
            choices = [column_options([(role, name)]) for role in ("site", "ignore")]
            raise TableRefused(table.path, f"its column {quoted(name)} looks like a site.", choices)


@dataclass
class _TablePlacer:
    table: Table
    position: int
    recordings: Sequence[Recording]  # in the matcher's order
    matcher: Matcher
    matches: dict[Name, int | str]
    channel: int | None
    placement: Placement
    named: set[int] = field(default_factory=set)  # the positions of the recordings that the table names
    may_have_lost_any: bool = False

    def place_rows(self) -> None:
        strays: dict[Name, list[Event]] = defaultdict(list)
        self.placement.problems += self.table.problems
        match: int | str = ""
        previous = None
        for event in self.table.events:
            if (fields := _naming_fields(event)) != previous:  # a recording's rows mostly come together
                match, previous = self.matches[Name.of(self.table, event)], fields
            if isinstance(match, str) and event.cut_from:  # the clip is not indexed, but its source may be
                event = _in_source(event)
                match, previous = self.matches[Name.of(self.table, event)], None
            if isinstance(match, str):
                self._list(event, match)
                strays[Name.of(self.table, event)].append(event)
            else:
                self.named.add(match)
                self._place_row(event, self.recordings[match])
        for file in {problem.file for problem in self.table.problems}:
            self._flaw(self._meant_by(Name.of(self.table, Event(file))) if file else self.named)
        if self.may_have_lost_any:
            self._flaw(self.named)
        for name, events in strays.items():
            self._doubt(name, events)

    def _place_row(self, event: Event, recording: Recording) -> None:
        try:
            row = Placed(event, _stretch(event, recording), self.position)
        except RowError as error:
            self._list(event, str(error))
            self.placement.flawed.add(recording.id)
            return
        if self.channel and event.channel not in (None, self.channel):
            self._list(
                event, f"it is on channel {event.channel}, and the project uses channel {self.channel}."
            )
            self.placement.doubtful.append(row)
        elif event.is_guess and not event.label and event.start_s is not None:  # a sound with no name
            self.placement.doubtful.append(row)
        else:
            self.placement.rows.append(row)
        if event.next_file and (overrun_s := (event.end_s or 0) - recording.duration_s) > _OVERRUN_S:
            self._place_rest(_continued(event, round(overrun_s, 6)))

    def _place_rest(self, rest: Event) -> None:
        match = self.matches[Name.of(self.table, rest)]
        if isinstance(match, str):
            self._list(rest, f"it runs on into another file, but {match}")
        elif (rest.end_s or 0) > self.recordings[match].duration_s + _OVERRUN_S:
            self._list(rest, "it runs through three or more files, so only its first part was taken.")
            self.may_have_lost_any = True
            self._flaw([match])
        else:
            self._place_row(rest, self.recordings[match])

    def _list(self, event: Event, reason: str) -> None:
        self.placement.problems.append(Problem(self.table.path, event.where, reason, event.file))

    def _flaw(self, positions: Iterable[int]) -> None:
        self.placement.flawed.update(self.recordings[at].id for at in positions)

    def _meant_by(self, name: Name) -> Iterable[int]:
        match = self.matches[name]
        return [match] if isinstance(match, int) else self.matcher.namesakes(name)

    def _doubt(self, name: Name, events: list[Event]) -> None:
        """Rows that found no recording may be meant for one of that name, or be misspelt."""
        namesakes = self.matcher.namesakes(name)
        if len(namesakes) > 1:
            self._flaw(namesakes)
            return
        candidates = [self.recordings[at] for at in namesakes or self._spelt_like(name.file)]
        for event in events:
            for recording in candidates if namesakes or event.start_s is not None else ():
                start_s = event.start_s or 0.0
                end_s = (
                    recording.duration_s if event.end_s is None else min(event.end_s, recording.duration_s)
                )
                if start_s <= end_s:
                    stretch = Stretch.of(recording.id, start_s, end_s)
                    self.placement.doubtful.append(Placed(event, stretch, self.position))

    def _spelt_like(self, file: str) -> set[int]:
        """Of this table's recordings, those that come next to a name in order, read from either end."""
        near: set[int] = set()
        for step, spellings in self._spellings.items():
            at = bisect_left(spellings, (_spelling(file)[::step], 0))
            near.update(recording for _, recording in spellings[max(0, at - 1) : at + 1])
        return near

    @cached_property
    def _spellings(self) -> dict[int, list[tuple[str, int]]]:
        names = [(_spelling(self.recordings[at].file), at) for at in self.named]
        return {step: sorted((name[::step], at) for name, at in names) for step in (1, -1)}


def _spelling(file: str) -> str:
    return file.replace("\\", "/").rpartition("/")[2].casefold()


def _stretch(event: Event, recording: Recording) -> Stretch:
    labels, length_s = event.labels, recording.duration_s
    for label in labels:
        if len(label) > MAX_NAME_LENGTH:
            raise RowError(f"the label {quoted(label[:40])}... is over {MAX_NAME_LENGTH} characters long.")
    if event.start_s is None or event.end_s is None:
        return Stretch.of(recording.id, 0, length_s)
    if not (labels or event.none_of_them or event.is_guess):
        raise RowError("it has times but no label. To give all such rows one, use --label.")
    if event.start_s > length_s or event.end_s > event.start_s == length_s:
        raise RowError(f"it starts at {event.start_s:g} s, but {recording.file} lasts {length_s:g} s.")
    start_s = max(0.0, min(event.start_s, length_s - POINT_S))
    return Stretch.of(recording.id, start_s, min(max(event.end_s, start_s + POINT_S), length_s))
