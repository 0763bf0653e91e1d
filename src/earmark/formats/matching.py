"""Finding the recording that a row means, by the end of its path."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from earmark.formats.event import Event, Table
from earmark.formats.text import quoted

Parts = tuple[str, ...]  # a path from its end: the file's name, then its folders
_EXTENSION = re.compile(r"(?<=.)\.(?=\d?[a-z])[a-z0-9]{2,4}$")


class Known(NamedTuple):
    """A recording that rows may name."""

    file: str  # below the indexed folder
    path: str
    site: str | None = None


class Name(NamedTuple):
    """All that a row says about which recording it means."""

    table: Path
    file: str
    path: str | None = None
    site: str | None = None
    from_table_name: bool = False

    @classmethod
    def of(cls, table: Table, event: Event) -> "Name":
        return cls(table.path, event.file, event.path, event.site, table.named_for_audio)


@dataclass
class _Node:
    """The recordings whose paths share their last `depth` parts. It splits when a name first goes deeper."""

    paths: Sequence[Parts]
    members: list[int]
    depth: int = 0

    @cached_property
    def children(self) -> dict[str, "_Node"]:
        groups = defaultdict(list)
        for member in self.members:
            if len(self.paths[member]) > self.depth:
                groups[self.paths[member][self.depth]].append(member)
        return {part: _Node(self.paths, members, self.depth + 1) for part, members in groups.items()}

    def descend(self, parts: Parts) -> "_Node":
        node = self
        while node.depth < len(parts) and parts[node.depth] in node.children:
            node = node.children[parts[node.depth]]
        return node


class _Fit(NamedTuple):
    recording: int
    reach: int = 0  # how many folders agree above the indexed one
    unmatched: Parts = ()  # the row's folders from where the two paths differ


class Matcher:
    """Matches names to recordings, in time that grows with the sum of the two.

    Recorders at different sites write the same file names, so a name that is unique is not enough:
    the folders that a row gives must not point elsewhere.
    """

    def __init__(self, recordings: Sequence[Known]) -> None:
        self._recordings = recordings
        paths = [_parts(recording.path) for recording in recordings]
        stems = [(_stem(parts[0]), *parts[1:]) for parts in paths]
        self._by_name, self._by_stem = (_Node(keys, list(range(len(keys)))) for keys in (paths, stems))
        self._by_path = {recording.path: index for index, recording in enumerate(recordings)}
        self._by_file = _unique((recording.file, index) for index, recording in enumerate(recordings))
        self._by_site = _unique(
            ((known.site, stems[index][0]), index) for index, known in enumerate(recordings)
        )
        self._folders = {folder for recording in recordings for folder in _parts(recording.file)[1:]}

    def match(self, names: Iterable[Name]) -> dict[Name, int | str]:
        """For each name, its recording's index, or why it has none."""
        fits = {name: self._fit(name) for name in dict.fromkeys(names)}
        found = [(name, fit) for name, fit in fits.items() if isinstance(fit, _Fit)]
        track_homes = {fit.unmatched for name, fit in found if name.from_table_name}
        best_reach: dict[Path, int] = defaultdict(int)
        claims: dict[tuple[Path, int], set[Parts]] = defaultdict(set)
        for name, fit in found:
            best_reach[name.table] = max(best_reach[name.table], fit.reach)
            claims[name.table, fit.recording].update([fit.unmatched] if fit.unmatched else [])

        def points_elsewhere(name: Name, fit: _Fit) -> bool:
            """Whether other rows or tables show that the folder in which the paths differ matters."""
            if name.from_table_name:
                return fit.unmatched[1:] in track_homes or self._has_own_audio(name.table, fit.recording)
            return fit.reach < best_reach[name.table] or len(claims[name.table, fit.recording]) > 1

        matches: dict[Name, int | str] = {}
        for name, each in fits.items():
            if isinstance(each, _Fit) and each.unmatched and points_elsewhere(name, each):
                each = self._elsewhere(name, each.recording)
            matches[name] = each if isinstance(each, str) else each.recording
        return matches

    def _has_own_audio(self, table: Path, recording: int) -> bool:
        indexed = Path(self._recordings[recording].path)
        with suppress(OSError):
            return not table.with_name(indexed.name).samefile(indexed)
        return False

    def _fit(self, name: Name) -> _Fit | str:
        if name.from_table_name:
            folder = name.table.absolute().parent
            spellings = [str(folder / name.table.stem), str(folder / name.file)]
        else:
            spellings = [spelling for spelling in (name.path, name.file) if spelling]
        for spelling in spellings:
            exact = self._exact(name, spelling)
            parts = _parts(spelling)
            if exact is not None:
                return _Fit(exact, len(parts) - len(_parts(self._recordings[exact].file)))
            by_name, by_stem = self._by_name.descend(parts), self._by_stem.descend(parts)
            converted = self._by_stem.descend((_stem(parts[0]), *parts[1:]))
            node = max(by_name, by_stem, converted, key=lambda node: node.depth)
            if node.depth:
                return self._choose(name, node, parts)
        cause = "the table has no file column, and " if name.from_table_name else ""
        return f"{cause}no indexed recording is named {quoted(name.file)}."

    def _exact(self, name: Name, spelling: str) -> int | None:
        """The recording at this very path from the table's folder, or from the indexed one."""
        beside = os.path.normpath(name.table.absolute().parent / spelling)
        return self._by_path.get(beside, self._by_file.get(spelling))

    def _choose(self, name: Name, node: _Node, parts: Parts) -> _Fit | str:
        recording, unmatched = node.members[0], parts[node.depth :]
        if len(node.members) > 1:
            at_site = (
                self._by_site.get((name.site, _stem(parts[0]))) if name.site and len(parts) == 1 else None
            )
            if at_site is not None:
                return _Fit(at_site)
            first, second = (self._recordings[member].file for member in node.members[:2])
            more = f" and {len(node.members) - 2:,} more" if len(node.members) > 2 else ""
            return f"{quoted(name.file)} fits {first} and {second}{more}. Add its folder."
        if name.from_table_name:  # a table may lie anywhere, except in the folder of other recordings
            elsewhere = unmatched and unmatched[0] in self._folders
            return self._elsewhere(name, recording) if elsewhere else _Fit(recording, 0, unmatched)
        reach = node.depth - len(_parts(self._recordings[recording].file))
        return (
            self._elsewhere(name, recording) if unmatched and reach < 0 else _Fit(recording, reach, unmatched)
        )

    def _elsewhere(self, name: Name, recording: int) -> str:
        return f"{quoted(name.file)} is not indexed; {self._recordings[recording].path} is in another folder."


def _parts(path: str) -> Parts:
    """Either kind of slash, any letter case, and either spelling of an accent."""
    parts = (part.strip() for part in re.split(r"[/\\]", unicodedata.normalize("NFC", path).casefold()))
    return tuple(part for part in parts if part not in ("", ".", ".."))[::-1] or ("",)


def _stem(name: str) -> str:
    return _EXTENSION.sub("", name)


def _unique(pairs: Iterable[tuple[object, int]]) -> dict[object, int | None]:
    """Each key's index, or None where several have it."""
    indexes: dict[object, int | None] = {}
    for key, index in pairs:
        indexes[key] = None if key in indexes else index
    return indexes
