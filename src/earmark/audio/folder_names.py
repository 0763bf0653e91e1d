"""Tell the folders that could be named for a site from those named for a date, or by a recorder."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import date

Names = tuple[str, ...]  # the folders of a path, outermost first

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

# A whole date beside other words, as in pond_2024-05-31, with any time of day and zone.
_DATE_WITHIN = re.compile(
    rf"[-_. ]?(?<!\d){_YEAR}([-_.]?)(?:0[1-9]|1[0-2])\1(?:0[1-9]|[12]\d|3[01])"
    r"(?:[-_T ]\d{6}(?:Z|[+-]\d{4})?)?(?!\d)"
)
_POSITION = re.compile(r" ?\[[-+\d., ]{3,40}\]")  # which Frontier Labs' recorders add to a folder's name
_SCHEDULE = re.compile(
    r"(?:(?:dawn|dusk|sunrise|sunset|morning|midday|noon|afternoon|evening|midnight|night|day|daily|hourly"
    r"|am|pm|chorus|diurnal|nocturnal|continuous|schedule|manual|rec|recording|study|survey|test)"
    r"[-_ \d]{0,9}){1,3}",
    re.IGNORECASE,
)
_RECORDERS_OWN = re.compile(r"Data\d?|DATA\d?|FOLDER\d\d")
_DAY_COUNT = re.compile(r"(?:day|night|week)[-_ ]?\d{1,3}", re.IGNORECASE)


def place_names(paths: Collection[Names], dates: Mapping[Names, Collection[date]]) -> dict[Names, Names]:
    """Each path less its dates and the folders that recorders make.

    `dates` has the days on which each folder's recordings began, where they are known. A bare number is a
    date only if the numbers beside it could be dates too, and the recordings below them do not disagree.

    >>> place_names([("2024", "pond_20240531", "Data"), ("2024", "ridge", "20240531_DAWN")], {}).values()
    dict_values([('pond',), ('ridge',)])
    """
    numbers: dict[Names, dict[str, set[date]]] = defaultdict(dict)
    for path in paths:
        for depth, name in enumerate(path):
            if name.isdigit():
                numbers[path[:depth]].setdefault(name, set()).update(dates.get(path, ()))
    dated = {above for above, siblings in numbers.items() if _are_dates(siblings, above)}
    words = {name: _less_dates(name) for name in {name for path in paths for name in path}}

    def places(path: Names) -> Names:
        kept = (
            ("" if path[:depth] in dated else name) if name.isdigit() else words[name]
            for depth, name in enumerate(path)
        )
        return tuple(filter(None, kept))

    return {path: places(path) for path in paths}


def _less_dates(name: str) -> str:
    """What a folder's name says besides when; empty if that is nothing, or only a recorder's schedule."""
    if _DATE.fullmatch(name) or _RECORDERS_OWN.fullmatch(name) or _DAY_COUNT.fullmatch(name):
        return ""
    rest = _DATE_WITHIN.sub("", name)
    if rest == name:
        return name
    rest = _POSITION.sub("", rest).strip("-_. ()")
    return "" if _SCHEDULE.fullmatch(rest) else rest


def _are_dates(siblings: Mapping[str, set[date]], above: Names) -> bool:
    pattern = _DATE
    for back, finer in enumerate(_BELOW_A_YEAR, 1):
        if len(above) >= back and re.fullmatch(_YEAR, above[-back]) and (back == 1 or _is_month(above[-1])):
            pattern = finer
    if not all(pattern.fullmatch(number) or _DATE.fullmatch(number) for number in siblings):
        return False
    agreements = [any(_fits(number, day) for day in days) for number, days in siblings.items() if days]
    return len(agreements) < 2 or sum(agreements) > len(agreements) / 2


def _fits(number: str, day: date) -> bool:
    """Whether a folder with this number could be named for when one of its recordings was made."""
    if len(number) <= 2:
        return int(number) in (day.month, day.day)
    # A folder may be named for the year in which a season began, or in which the cards were collected.
    years = [str(day.year + shift) for shift in (-1, 0, 1)]
    if len(number) == 6:
        return any(year[2:] in (number[:2], number[4:]) or year == number[:4] for year in years)
    return len(number) > 6 or number[:4] in years


def _is_month(name: str) -> bool:
    return bool(_BELOW_A_YEAR[0].fullmatch(name) or re.fullmatch(_MONTH, name, re.IGNORECASE))
