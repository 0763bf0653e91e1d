"""Give recordings the sites, start times and calibrations in the user's own table.

Rows about a folder or a site are kept, and apply to the recordings that are indexed later too.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from earmark.project.indexing.places import PACKED, TABLE
from earmark.store import Recording, Store

if TYPE_CHECKING:  # the tables' readers are slow to import, and most runs have no table
    from earmark.formats import SiteRow

_SAVED = "site rules"

_Parts = tuple[str, ...]


class SiteRule(NamedTuple):
    """What holds for every recording in a folder or, with no folder, at a site."""

    folder: str
    site: str | None
    calibration_db: float | None

    @property
    def subject(self) -> _Parts | str:
        return _parts(self.folder) or _plain(self.site or "")


def apply_table(store: Store, table: Path, rows: Sequence["SiteRow"]) -> list[str]:
    """Apply the rows, and say why each one that fits no recording does not. A file's own row comes first."""
    recordings = store.recordings.all()
    own_rows, problems = _match_files(table, [row for row in rows if row.file], recordings)
    rules: dict[object, tuple[SiteRule, SiteRow]] = {}
    for row in rows:
        if not row.file:
            rule = SiteRule(row.folder, row.site, row.calibration_db)
            first_rule, first_row = rules.setdefault(rule.subject, (rule, row))
            if first_rule[1:] != rule[1:]:
                problems.append(_disagreement(table, row, first_row))
    book = _RuleBook(rule for rule, _ in rules.values())
    changed = [book.apply(recording, own_rows.get(index)) for index, recording in enumerate(recordings)]
    for subject, (rule, row) in rules.items():
        if subject not in book.used:
            place = f"in a folder {rule.folder!r}" if rule.folder else f"at the site {rule.site!r}"
            problems.append(f"{table}, {row.where}: no indexed recording is {place}.")
    with store.transaction():
        _save(store, recordings, changed)
        earlier = [rule for rule in _saved_rules(store) if rule.subject not in rules]
        store.state.set(_SAVED, [*earlier, *(rule for rule, _ in rules.values())])
    return problems


def apply_saved_rules(store: Store, *, after_id: int) -> None:
    """Give the recordings that are newer than `after_id` what earlier tables said of their folder or site."""
    if rules := _saved_rules(store):
        book, new = _RuleBook(rules), [each for each in store.recordings.all() if each.id > after_id]
        with store.transaction():
            _save(store, new, [book.apply(recording, None) for recording in new])


class _RuleBook:
    def __init__(self, rules: Iterable[SiteRule]) -> None:
        self._rules = {rule.subject: rule for rule in rules}
        self._for_folder = cache(lambda folder: list(self._folder_rules(folder)))
        self.used: set[object] = set()

    def apply(self, recording: Recording, own_row: "SiteRow | None") -> Recording:
        """The recording as its own row has it, then as its nearest folder's rule, then as its site's."""
        said: list[SiteRow | SiteRule] = [
            *([own_row] if own_row else []),
            *self._for_folder(recording.path.parent),
        ]
        if site := next((each.site for each in said if each.site), None):
            recording = recording._replace(site=site, site_source=TABLE)
        if recording.site and (rule := self._rules.get(_plain(recording.site))):
            self.used.add(rule.subject)
            said.append(rule)
        calibrations = (each.calibration_db for each in said if each.calibration_db is not None)
        recording = recording._replace(calibration_db=next(calibrations, recording.calibration_db))
        if own_row and own_row.clock and recording.clock_source != PACKED:
            return recording._replace(clock=own_row.clock.isoformat(), clock_source=TABLE)
        return recording

    def _folder_rules(self, folder: Path) -> Iterator[SiteRule]:
        """The rules for this folder and those above it: the nearest first, and then the most exact."""
        parts = _parts(folder.as_posix())
        for stop in range(len(parts), 0, -1):
            for start in range(stop):
                if rule := self._rules.get(parts[start:stop]):
                    self.used.add(rule.subject)
                    yield rule


def _match_files(
    table: Path, rows: Sequence["SiteRow"], recordings: Sequence[Recording]
) -> tuple[dict[int, "SiteRow"], list[str]]:
    """The row for each recording that has one, by the recording's position, and the problems."""
    from earmark.formats import Known, Matcher, Name

    names = [Name(table, f"{row.folder}/{row.file}" if row.folder else row.file) for row in rows]
    matcher = Matcher([Known(each.file, str(each.path), each.site) for each in recordings])
    found = matcher.match(names)
    # A row's site may be a new name, so it serves only to choose between recordings of one name.
    undecided = [
        name._replace(site=row.site)
        for row, name in zip(rows, names, strict=True)
        if row.site and isinstance(found[name], str)
    ]
    found |= matcher.match(undecided)
    taken: dict[int, SiteRow] = {}
    problems = []
    for row, name in zip(rows, names, strict=True):
        index = found.get(name._replace(site=row.site), found[name])
        if isinstance(index, str):
            problems.append(f"{table}, {row.where}: {index}")
        elif _values(first := taken.setdefault(index, row)) != _values(row):
            problems.append(_disagreement(table, row, first))
    return taken, problems


def _values(row: "SiteRow") -> tuple[object, ...]:
    return row.site, row.clock, row.calibration_db


def _disagreement(table: Path, row: "SiteRow", first: "SiteRow") -> str:
    return f"{table}, {row.where}: it disagrees with {first.where}, which was used."


def _saved_rules(store: Store) -> list[SiteRule]:
    return [SiteRule(*rule) for rule in store.state.get(_SAVED, [])]


def _save(store: Store, before: Sequence[Recording], after: Sequence[Recording]) -> None:
    for old, new in zip(before, after, strict=True):
        if new != old:
            store.recordings.save(new)


def _parts(folder: str) -> _Parts:
    return tuple(part for part in map(_plain, re.split(r"[/\\]", folder)) if part not in ("", ".", ".."))


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().strip()
