"""The start time that a recorder or a phone writes into a file's name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone

YEARS = range(1970, 2100)

_ZONE = r"""(?: (?P<utc>Z|_Z(?!\d)|[-_ ]?UTC)(?![a-z+-])
  | _?\(?(?:UTC)? (?P<sign>[+-]) (?P<hours>0\d|1[0-4]) :? (?P<minutes>00|15|30|45) (?!\d) )?"""
_FLAGS = re.VERBOSE | re.IGNORECASE | re.ASCII
_DATE = r"(?<!\d) (?P<year>(?:19|20)\d\d) (?P<dash>[-_.]?) (?P<month>\d\d) (?P=dash) (?P<day>\d\d)"
# What may stand between a date and its time. BirdNET-Pi puts its own name there, and that of a stream.
_BETWEEN = r"(?: [-_T$ ]{0,3} | \ (?:at|um|à|às|a\ las?|alle|om)\  | -birdnet-(?:RTSP_\d+-)? )"
# 2024-05-31 at 9.39.11 PM
_TWELVE_HOUR = rf"""{_DATE} {_BETWEEN} (?P<hour>\d\d?) [-_.:]? (?P<minute>\d\d) (?:[-_.:]? (?P<second>\d\d))?
    [-_ ]? (?P<half>[ap]) \.?\ ?m (?![a-z0-9])"""
# 20240531_223911, 20240531T223911+1000, 2024-05-31 22.39.11, 20240531$223911, 20240531_223911_-0400.
# Four bare digits after a date are as often the number of a take as a time, so they are not read.
_FULL = rf"""{_DATE} {_BETWEEN} (?P<hour>\d\d|\d(?=[.:]\d\d[.:]\d\d)) (?P<colon>[-_.:h])? (?P<minute>\d\d)
    (?: [-_.:m]? (?P<second>\d\d) (?:\.\d{{1,6}}|\d{{3}})? | (?(colon)|(?!)) ) (?!\d) {_ZONE}"""
# 1234.240531223911 (SoundTrap), WISPR_240531_223911, Voice 240531_223911
_SHORT = rf"""(?: (?P<known> \d\. | wispr\w{{0,4}}[-_] | (?:voice|recording)[-_ ] (?:\d{{3}}_)? ) | (?<!\d) )
    (?P<year>\d\d) (?P<month>\d\d) (?P<day>\d\d) (?: [-_T ] | (?(known)|(?!)) )
    (?P<hour>\d\d) (?P<minute>\d\d) (?P<second>\d\d) (?!\d) {_ZONE}"""
_PATTERNS = [re.compile(pattern, _FLAGS) for pattern in (_TWELVE_HOUR, _FULL, _SHORT)]
_FIRST_SHORT_YEAR = 10  # recorders that write two-digit years are no older than 2010

_HEXADECIMAL = re.compile(r"[56][0-9A-F]{7}(?=\.WAV$)|(?!\d{8})[56][0-9A-F]{7}(?=\.\w+$)")
_HEXADECIMAL_YEARS = range(2016, 2030)
# Seconds into the recording that a clip is named for: NAME_40.000.wav, or BirdNET's NAME_40.0s_43.0s.wav
_CLIP_OFFSET = re.compile(r"_(\d{1,7}\.\d+)s_\d+\.\d+s\.\w+$|_(\d{1,7}\.\d{3})(?:-\d+)?\.wav$")
_WINDOWS_COLONS = {0xF022: ":", 0xF03A: ":", 0xA789: ":"}  # what stands for one where it is forbidden


def times_in_names(names: Sequence[str]) -> list[datetime | None]:
    """Each name's start time. Where one shows that a two-digit year comes first, names of its form follow.

    >>> print(*times_in_names(["hut_240524_060000.wav", "hut_240601_060000.wav"]), sep=", ")
    2024-05-24 06:00:00, 2024-06-01 06:00:00
    """
    starts = [time_in_name(name) for name in names]
    forms: dict[str, list[int]] = defaultdict(list)
    for index, name in enumerate(names):
        forms[re.sub(r"\d", "0", name)].append(index)
    for alike in forms.values():
        unread = [index for index in alike if starts[index] is None]
        if len(unread) < len(alike):
            readings = {index: time_in_name(names[index], year_first=True) for index in unread}
            if all(readings.values()):
                for index, start in readings.items():
                    starts[index] = start
    return starts


def time_in_name(name: str, *, year_first: bool = False) -> datetime | None:
    """The start time that a file's name gives, with a zone only if the name has one.

    Six digits that could end in the year are read only with `year_first`.

    >>> print(time_in_name("1234.250601043000.wav"), time_in_name("20240531_0001.wav"))
    2025-06-01 04:30:00 None
    """
    name = unicodedata.normalize("NFKC", name).translate(_WINDOWS_COLONS)
    for position, start in sorted(_first_of_each_pattern(name, year_first), key=lambda found: found[0]):
        offset = _CLIP_OFFSET.search(name, position)
        return start + timedelta(seconds=float(offset[1] or offset[2])) if offset else start
    if match := _HEXADECIMAL.match(name):
        start = datetime.fromtimestamp(int(match[0], 16), UTC)
        return start if start.year in _HEXADECIMAL_YEARS else None
    return None


def zone_of(sign: str | None, hours: str | None, minutes: str | None) -> timezone:
    """The zone that is this far from UTC. Parts that are missing count as zero."""
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    return timezone(-offset if sign == "-" else offset)


def _first_of_each_pattern(name: str, year_first: bool) -> Iterator[tuple[int, datetime]]:
    """Each pattern's first valid time, and where in the name it begins."""
    for pattern in _PATTERNS:
        position = 0
        while match := pattern.search(name, position):
            if start := _time(match.groupdict(), year_first):
                yield match.start("year"), start
                break
            position = match.start() + 1


def _time(fields: dict[str, str | None], year_first: bool) -> datetime | None:
    year, month, day, hour, minute, second = (
        int(fields[part] or 0) for part in ("year", "month", "day", "hour", "minute", "second")
    )
    if year < 100:
        # From an unknown recorder, six digits may be ddmmyy or mmddyy.
        years = range(_FIRST_SHORT_YEAR, date.today().year - 2000 + 1)
        is_year = year in years and (year_first or day not in years)
        if not (is_year or fields["known"]):
            return None
        year += 2000
    if half := fields.get("half"):
        if not 1 <= hour <= 12:
            return None
        hour = hour % 12 + (12 if half.lower() == "p" else 0)
    has_zone = fields.get("sign") or fields.get("utc")
    zone = zone_of(fields["sign"], fields["hours"], fields["minutes"]) if has_zone else None
    with suppress(ValueError):
        if year in YEARS:
            return datetime(year, month, day, hour, minute, second, tzinfo=zone)
    return None
