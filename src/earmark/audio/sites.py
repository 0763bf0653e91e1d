"""Tell where recorders stood from the folders that their files are in."""

from collections.abc import Collection, Iterable, Mapping
from datetime import date
from pathlib import PurePath

from earmark.audio.folder_names import Names, place_names


def sites_of(
    folders: Iterable[PurePath],
    *,
    dates: Mapping[PurePath, Collection[date]] | None = None,
    settled: Mapping[PurePath, str] | None = None,
) -> dict[PurePath, str | None]:
    """Each folder's site: its name at the first level that differs between folders and isn't a date.

    `dates` has the days on which each folder's recordings began, which tell numbered sites from dates.
    `settled` has the sites that some folders were given before. They stay, and new folders follow them.

    >>> list(sites_of([PurePath("survey/2024/pond/Data"), PurePath("survey/2025/ridge/Data")]).values())
    ['pond', 'ridge']
    """
    parts = {folder: folder.parts[bool(folder.anchor) :] for folder in folders}
    days = {parts[folder]: each for folder, each in (dates or {}).items() if folder in parts}
    places = place_names(set(parts.values()), days)
    paths = {folder: places[names] for folder, names in parts.items()}
    # A site is no longer settled once its folder has been renamed.
    kept = {paths[folder]: site for folder, site in (settled or {}).items() if site in paths.get(folder, ())}
    new = set(paths.values()) - kept.keys()
    sites = {**kept, **(_following(kept, new) if kept else _at_first_difference(new))}
    return {folder: sites[path] for folder, path in paths.items()}


def _at_first_difference(paths: Collection[Names]) -> dict[Names, str | None]:
    depth = max(map(len, paths), default=0)
    # A stray file above the sites' folders is no reason to stop there, unless nothing else differs.
    for ignored in ({None}, set()):
        for level in range(depth):
            names = {path: path[level] if level < len(path) else None for path in paths}
            if len(set(names.values()) - ignored) > 1:
                return names
    return dict.fromkeys(paths)


def _following(settled: Mapping[Names, str], new: Collection[Names]) -> dict[Names, str | None]:
    """Name new folders' sites at the level where the settled sites are."""
    site_folders = _site_folders(settled)
    known = set(settled.values())
    parents = {folder[:-1] for folder in site_folders}
    above = {folder[:depth] for folder in site_folders for depth in range(len(folder))}
    # A known site's name under another folder is that site again, as in spring/pond and autumn/pond.
    for path in new:
        if _site_within(path, set(), site_folders) is None:
            level = _level_of_known_site(path, known, parents, above)
            parents |= {path[:level]} if level is not None else set()
    sites = {path: _site_within(path, parents, site_folders) for path in new}
    elsewhere = [path for path, site in sites.items() if site is None and path not in above]
    for path, site in _at_first_difference(elsewhere).items():
        sites[path] = site or (path[-1] if path else None)
    return sites


def _site_folders(settled: Mapping[Names, str]) -> set[Names]:
    """The path of each site's own folder. A name may also occur higher up, in the part that all share."""
    shared = 0
    while all(site in path[shared + 1 :] for path, site in settled.items()):
        shared += 1
    return {path[: path.index(site, shared) + 1] for path, site in settled.items()}


def _level_of_known_site(path: Names, known: set[str], parents: set[Names], above: set[Names]) -> int | None:
    # Numbers recur at every level, so below a new site's folder they prove nothing.
    is_below_sites = any(path[:depth] in parents for depth in range(len(path)))
    for level, name in enumerate(path):
        if name in known and path[: level + 1] not in above and not (is_below_sites and name.isdigit()):
            return level
    return None


def _site_within(path: Names, parents: set[Names], site_folders: set[Names]) -> str | None:
    """The site's own folder that a path is in, or else its folder just below the deepest of `parents`."""
    levels = range(len(path))
    inside = [level for level in levels if path[: level + 1] in site_folders]
    beside = [level for level in levels if path[:level] in parents]
    return path[(inside or beside)[-1]] if inside or beside else None
