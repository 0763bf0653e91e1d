"""Tell where recorders stood from the folders that their files are in."""

import re
from collections.abc import Sequence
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


def sites_of(folders: Sequence[PurePath]) -> list[str | None]:
    """Name the site of each folder: the first level that differs between them and isn't a date.

    >>> sites_of([PurePath("survey/2024/pond/Data"), PurePath("survey/2025/ridge/Data")])
    ['pond', 'ridge']
    """
    distinct = list(dict.fromkeys(folders))
    levels = [_undated(folder.parts[1:] if folder.anchor else folder.parts) for folder in distinct]
    depth = 0
    while True:
        names = [level[depth] if depth < len(level) else None for level in levels]
        if len(set(names)) > 1 or not any(names):
            site = dict(zip(distinct, names, strict=True))
            return [site[folder] for folder in folders]
        depth += 1


def _undated(parts: Sequence[str]) -> list[str]:
    kept, finer = [], 0  # `finer` counts the month and day folders that may follow, as in 2024/05/31
    for part in parts:
        if _DATE.fullmatch(part):
            finer = 2 if re.fullmatch(_YEAR, part) else int(not re.search(r"\d{8}|\d\D+\d+\D+\d", part))
        elif finer and _SMALL_NUMBER.fullmatch(part):
            finer -= 1
        else:
            kept.append(part)
            finer = 0
    return kept
