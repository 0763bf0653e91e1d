"""Tell where recorders stood from the folders that their files are in."""

import re
from collections.abc import Iterable
from pathlib import PurePath

_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_YEAR, _DAY, _GAP = r"(?:19[7-9]|20[0-6])\d", r"(?:0?[1-9]|[12]\d|3[01])", "[-_., ]{0,2}"
_TIME = r"(?:[-_T ]?\d\d(?:[-_.:]?\d\d){0,2})?"
_YEAR_FIRST = rf"{_YEAR}(?:{_GAP}(?:0?[1-9]|1[0-2]|{_MONTH})(?:{_GAP}{_DAY}{_TIME})?)?"
_YEAR_LAST = rf"\d\d?[-_. ]\d\d?[-_. ](?:{_YEAR}|\d\d)|[0-3]\d[0-3]\d{_YEAR}|[0-3]\d[01]\d[0-3]\d"
_IN_WORDS = rf"(?:\d\d?{_GAP})?{_MONTH}(?:{_GAP}\d\d?)?(?:{_GAP}{_YEAR})?"
_ONE_DATE = f"(?:{_YEAR_FIRST}|{_YEAR_LAST}|{_IN_WORDS})"
_DATE = re.compile(f"{_ONE_DATE}(?:(?:[-_ ]{{1,3}}|[-_ ]to[-_ ]){_ONE_DATE})?", re.IGNORECASE)
_BELOW_A_YEAR = (re.compile("0?[1-9]|1[0-2]"), re.compile(_DAY))  # as in 2024/05/31


def sites_of(folders: Iterable[PurePath]) -> dict[PurePath, str | None]:
    """Each folder's site: its name at the first level that differs between folders and isn't a date.

    >>> list(sites_of([PurePath("survey/2024/pond/Data"), PurePath("survey/2025/ridge/Data")]).values())
    ['pond', 'ridge']
    """
    paths = {folder: folder.parts[bool(folder.anchor) :] for folder in folders}
    levels = _undated(set(paths.values()))
    depth = max(map(len, levels.values()), default=0)
    # A stray file above the sites' folders is no reason to stop there, unless nothing else differs.
    for ignored in ({None}, set()):
        for level in range(depth):
            names = {parts: kept[level] if level < len(kept) else None for parts, kept in levels.items()}
            if len(set(names.values()) - ignored) > 1:
                return {folder: names[parts] for folder, parts in paths.items()}
    return dict.fromkeys(paths)


def _undated(paths: set[tuple[str, ...]]) -> dict[tuple[str, ...], list[str]]:
    """Leave out the dates. A bare number is one only if the numbers beside it could be dates too."""
    numbers: dict[tuple[str, ...], set[str]] = {}
    for parts in paths:
        for depth, name in enumerate(parts):
            if name.isdigit():
                numbers.setdefault(parts[:depth], set()).add(name)
    dated = {above for above, names in numbers.items() if _are_dates(names, above)}
    return {
        parts: [
            name
            for depth, name in enumerate(parts)
            if not (parts[:depth] in dated if name.isdigit() else _DATE.fullmatch(name))
        ]
        for parts in paths
    }


def _are_dates(numbers: set[str], above: tuple[str, ...]) -> bool:
    pattern = _DATE
    for back, finer in enumerate(_BELOW_A_YEAR, 1):
        if len(above) >= back and re.fullmatch(_YEAR, above[-back]) and (back == 1 or _is_month(above[-1])):
            pattern = finer
    return all(pattern.fullmatch(name) or _DATE.fullmatch(name) for name in numbers)


def _is_month(name: str) -> bool:
    return bool(_BELOW_A_YEAR[0].fullmatch(name) or re.fullmatch(_MONTH, name, re.IGNORECASE))
