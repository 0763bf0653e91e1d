"""Tell where recorders stood from the folders that their files are in."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import zip_longest
from pathlib import PurePath

_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_YEAR, _GAP, _TIME = r"(?:19[7-9]|20[0-6])\d", "[-_., ]{0,2}", r"(?:[-_T ]?\d\d(?:[-_.:]?\d\d){0,2})?"
_DAY = rf"{_YEAR}(?:{_GAP}(?:0?[1-9]|1[0-2]|{_MONTH})(?:{_GAP}(?:[0-2]?\d|3[01]){_TIME})?)?"
_YEAR_LAST = (
    rf"\d\d?[-_. ]\d\d?[-_. ](?:{_YEAR}|\d\d)|(?:\d\d?{_GAP})?{_MONTH}(?:{_GAP}\d\d?)?(?:{_GAP}{_YEAR})?"
)
_DATE = re.compile(rf"(?:{_DAY}|{_YEAR_LAST})(?:(?:[-_ ]{{1,3}}|[-_ ]to[-_ ])(?:{_DAY}))?", re.IGNORECASE)
_SMALL_NUMBER = re.compile(r"[0-2]?\d|3[01]")


def site_level(folders: Iterable[PurePath]) -> int | None:
    """The first level of folders that differs between these, dates aside; None if there is none."""
    paths = {_undated(folder) for folder in folders}
    names = [set(level) for level in zip_longest(*paths)]
    # A stray file above the sites' folders is no reason to stop there, unless nothing else differs.
    for counted in ([level - {None} for level in names], names):
        for depth, level in enumerate(counted):
            if len(level) > 1:
                return depth
    return None


def site_of(folder: PurePath, level: int | None) -> str | None:
    """
    >>> folders = [PurePath("survey/2024/pond/Data"), PurePath("survey/2025/ridge/Data")]
    >>> [site_of(folder, site_level(folders)) for folder in folders]
    ['pond', 'ridge']
    """
    parts = _undated(folder)
    return parts[level] if level is not None and level < len(parts) else None


@lru_cache(maxsize=4096)
def _undated(folder: PurePath) -> tuple[str, ...]:
    kept, finer = [], 0  # `finer` counts the month and day folders that may follow, as in 2024/05/31
    for part in folder.parts[bool(folder.anchor) :]:
        if _DATE.fullmatch(part):
            finer = 2 if re.fullmatch(_YEAR, part) else int(not re.search(r"\d{8}|\d\D+\d+\D+\d", part))
        elif finer and _SMALL_NUMBER.fullmatch(part):
            finer -= 1
        else:
            kept.append(part)
            finer = 0
    return tuple(kept)
