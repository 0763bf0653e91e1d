"""Finding the recording that a row means, by the end of its path and by its site."""

import math
import os
import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from earmark.formats.event import Event, Table
from earmark.formats.text import quoted
from earmark.formats.vocabulary import AUDIO_NAME

Parts = tuple[str, ...]  # a path from its end: the file's name, then its folders
_EXTENSION = re.compile(r"(?<=.)\.(?=\d?[a-z])[a-z0-9]{2,4}$")


class Known(NamedTuple):
    """A recording that rows may name."""

    file: str  # below the indexed folder
    path: str
    site: str | None = None
    duration_s: float = math.inf


class Name(NamedTuple):
    """All that a row says about which recording it means."""

    table: Path
    file: str
    path: str | None = None
    site: str | None = None
    from_table_name: bool = False
    other_names: tuple[str, ...] = ()
    site_must_agree: bool = False  # otherwise the site only chooses between recordings of one name

    @classmethod
    def of(cls, table: Table, event: Event) -> "Name":
        """The name that a row of this table gives."""
        is_stated = event.cut_from is None  # a clip's site is only the name of a folder above it
        spellings = event.file, event.path, event.site
        return cls(table.path, *spellings, table.named_for_audio, event.other_names, is_stated)


@dataclass(eq=False)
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
    by_bare_name: bool = False  # no folder of the row's took part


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
        self._by_place: dict[_Node, dict[str, list[int]]] = {}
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

        at_other_site = self._at_other_sites(found)
        matches: dict[Name, int | str] = {}
        for name, each in fits.items():
            if isinstance(each, _Fit) and name in at_other_site:
                each = self._not_at_site(name, each.recording)
            if isinstance(each, _Fit) and each.unmatched and points_elsewhere(name, each):
                each = self._elsewhere(name, each.recording)
            matches[name] = each if isinstance(each, str) else each.recording
        return matches

    def namesakes(self, name: Name) -> list[int]:
        """The recordings whose own name is this one, in whatever folder."""
        own = _parts(name.file)[0]
        nodes = (self._by_stem.children.get(stem) for stem in (own, _stem(own)))
        return next((node.members for node in nodes if node), [])

    def _at_other_sites(self, found: list[tuple[Name, _Fit]]) -> set[Name]:
        """The names whose site is not their recording's, unless their table has its own words for sites."""
        by_table = defaultdict(list)
        for name, fit in found:
            if name.site and name.site_must_agree and fit.by_bare_name:
                by_table[name.table].append((name, fit.recording))
        wrong: set[Name] = set()
        for claims in by_table.values():
            differing = [(name, at) for name, at in claims if place_key(name.site) not in self._places(at)]
            sites_claiming = defaultdict(set)
            for name, at in differing:
                sites_claiming[at].add(place_key(name.site))
            sites = set().union(*sites_claiming.values())
            true_sites = {self._recordings[at].site for _, at in claims}
            is_one_of_many = len(sites) == len(true_sites) == 1 and len(self.sites) > 1
            if len(differing) < len(claims) or is_one_of_many or not sites.isdisjoint(self.sites):
                wrong.update(name for name, _ in differing)
            else:
                wrong.update(name for name, at in differing if len(sites_claiming[at]) > 1)
        return wrong

    @cached_property
    def sites(self) -> set[str]:
        """The recordings' sites, as `place_key` spells them."""
        return {place_key(site) for site in {each.site for each in self._recordings} if site}

    def _places(self, recording: int) -> set[str]:
        """What a row may give as a recording's site: that site, a folder, or the start of its name."""
        known = self._recordings[recording]
        name, *folders = _parts(known.path)
        return set(map(place_key, (known.site, *folders, name.partition("_")[0]))) - {""}

    def _at_place(self, node: _Node, place: str | None) -> list[int]:
        if node not in self._by_place:
            by_site, by_folder = defaultdict(list), defaultdict(list)
            for member in node.members:
                by_site[place_key(self._recordings[member].site)].append(member)
                for key in self._places(member):
                    by_folder[key].append(member)
            self._by_place[node] = by_folder | by_site
        return self._by_place[node].get(place_key(place), []) if place else []

    def _not_at_site(self, name: Name, recording: int) -> str:
        return (
            f"{quoted(name.file)} is not indexed at the site {quoted(name.site or '')}, only as "
            f"{self._recordings[recording].file}. If that is the one, use --column ignore=NAME on the sites."
        )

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
            if exact is not None and (len(parts) > 1 or not name.site):
                return _Fit(exact, len(parts) - len(_parts(self._recordings[exact].file)))
            by_name, by_stem = self._by_name.descend(parts), self._by_stem.descend(parts)
            converted = self._by_stem.descend((_stem(parts[0]), *parts[1:]))
            node = max(by_name, by_stem, converted, key=lambda node: node.depth)
            if node.depth:
                return self._choose(name, node, parts, exact)
        for other_name in name.other_names:
            if members := self._called(other_name):
                return _Fit(members[0]) if len(members) == 1 else self._ambiguous(name, members)
        cause = "the table has no file column, and " if name.from_table_name else ""
        return f"{cause}no indexed recording is named {quoted(name.file)}."

    def _called(self, other_name: str) -> list[int]:
        """The recordings with this name, less its extension and punctuation, or with this start of one."""
        key = _loose(_stem(other_name.casefold()) if AUDIO_NAME.search(other_name) else other_name)
        first = bisect_left(self._loose_names, (key, 0))
        last = bisect_left(self._loose_names, (key + ("\U0010ffff" if other_name.endswith("*") else "\0"), 0))
        return [recording for _, recording in self._loose_names[first:last]]

    @cached_property
    def _loose_names(self) -> list[tuple[str, int]]:
        return sorted((_loose(_stem(_parts(each.path)[0])), at) for at, each in enumerate(self._recordings))

    def _exact(self, name: Name, spelling: str) -> int | None:
        """The recording at this very path from the table's folder, or from the indexed one."""
        beside = os.path.normpath(name.table.absolute().parent / spelling)
        return self._by_path.get(beside, self._by_file.get(spelling))

    def _choose(self, name: Name, node: _Node, parts: Parts, exact: int | None) -> _Fit | str:
        recording, unmatched = node.members[0], parts[node.depth :]
        is_bare = len(parts) == 1 or name.from_table_name
        place = (
            name.site if is_bare else parts[1] if len(parts) == 2 and unmatched else None
        )  # pond/Data/x.wav
        if len(at_place := self._at_place(node, place)) == 1:
            return _Fit(at_place[0], by_bare_name=is_bare)
        if exact is not None:
            return _Fit(exact, by_bare_name=True)
        if len(node.members) > 1:
            return self._ambiguous(name, at_place or node.members)
        if name.from_table_name:  # a table may lie anywhere, except in the folder of other recordings
            elsewhere = unmatched and unmatched[0] in self._folders
            return self._elsewhere(name, recording) if elsewhere else _Fit(recording, 0, unmatched, True)
        reach = node.depth - len(_parts(self._recordings[recording].file))
        if unmatched and reach < 0:
            return self._elsewhere(name, recording)
        return _Fit(recording, reach, unmatched, is_bare)

    def _ambiguous(self, name: Name, members: list[int]) -> str:
        first, second = (self._recordings[member].file for member in members[:2])
        more = f" and {len(members) - 2:,} more" if len(members) > 2 else ""
        return f"{quoted(name.file)} fits {first} and {second}{more}. Add its folder."

    def _elsewhere(self, name: Name, recording: int) -> str:
        return f"{quoted(name.file)} is not indexed; {self._recordings[recording].path} is in another folder."


def _parts(path: str) -> Parts:
    """Either kind of slash, any letter case, and either spelling of an accent."""
    parts = (part.strip() for part in re.split(r"[/\\]", unicodedata.normalize("NFC", path).casefold()))
    return tuple(part for part in parts if part not in ("", ".", ".."))[::-1] or ("",)


@lru_cache(maxsize=4096)
def place_key(place: str | None) -> str:
    """A site or folder without its case, punctuation or leading zeros.

    >>> place_key("Site_01"), place_key("site 1"), place_key("7.0")
    ('site 1', 'site 1', '7')
    """
    words = re.findall(
        r"\d+|[^\W\d_]+", unicodedata.normalize("NFKC", place or "").casefold().removesuffix(".0")
    )
    return " ".join(word.lstrip("0") or "0" for word in words)


def _loose(name: str) -> str:
    """A name as a web server stores it: with underscores for spaces, and no other punctuation."""
    return re.sub(r"[^-\w.]", "", unicodedata.normalize("NFC", name).casefold().replace(" ", "_"))


def _stem(name: str) -> str:
    return _EXTENSION.sub("", name)


def _unique(pairs: Iterable[tuple[object, int]]) -> dict[object, int | None]:
    """Each key's index, or None where several have it."""
    indexes: dict[object, int | None] = {}
    for key, index in pairs:
        indexes[key] = None if key in indexes else index
    return indexes
