"""When a recording began, by its GUANO chunk, its AudioMoth comment or its name, in that order."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone

_YEARS = range(1970, 2100)
_GUANO_FIELD = r"(?im)^[ \t]*{}[ \t]*:[ \t]*([^\r\n\0]*)"
_COMMENT = re.compile(
    r"Recorded at (\d\d):(\d\d):(\d\d)(?:\.\d{1,9})? (\d\d)\\?/(\d\d)\\?/(\d{4})"
    r"(?: \(UTC(?:([+-])(\d\d?)(?::(\d\d?))?)?\))?"
)
# Four bare digits after a date are as often the number of a take as a time, so they are not read.
# 20240531_223911, 20240531T223911+1000, 2024-05-31 22.39.11, 20240531$223911, 20240531_223911_-0400 ...
_STAMP = re.compile(
    r"""(?<!\d) (?P<year>(?:19|20)\d\d) (?P<dash>[-_.]?) (?P<month>\d\d) (?P=dash) (?P<day>\d\d)
    (?:[-_T$ ]{0,3}|\ at\ ) (?P<hour>\d\d) (?P<colon>[-_.:h])? (?P<minute>\d\d)
    (?: [-_.:m]? (?P<second>\d\d) (?:\.\d{1,6}|\d{3})? | (?(colon)|(?!)) ) (?!\d)
    (?: (?P<utc>Z|_?UTC)(?![a-z+-])
      | _?\(?(?:UTC)? (?P<sign>[+-]) (?P<hours>0\d|1[0-4]) :? (?P<minutes>00|15|30|45) (?!\d) )?""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_HEXADECIMAL = re.compile(r"[56][0-9A-F]{7}(?=\.WAV$)|(?!\d{8})[56][0-9A-F]{7}(?=\.\w+$)")
_HEXADECIMAL_YEARS = range(2016, 2030)
_PACKED = re.compile(r"\d{8}_\d{6}T(?![A-Za-z0-9])")


@dataclass(frozen=True)
class Clock:
    start: datetime  # with a zone only if its source gave one
    source: str  # "guano", "audiomoth" or "name"
    packed: bool  # silences were cut out, so an offset into the file is not time on the clock


def read_clock(name: str, *, guano: str = "", comment: str = "") -> Clock | None:
    """
    >>> read_clock("SWIFT01_20240531_223911_-0400.wav").start.isoformat()
    '2024-05-31T22:39:11-04:00'
    """
    # A file that has been expanded keeps its first name in GUANO, so that counts only for a renamed one.
    first_name = name if _from_name(name) else _guano_field(guano, "Original Filename")
    packed = bool(_PACKED.search(first_name))
    starts = {"guano": _from_guano(guano), "audiomoth": _from_comment(comment), "name": _from_name(name)}
    return next((Clock(start, source, packed) for source, start in starts.items() if start), None)


def _guano_field(guano: str, field: str) -> str:
    match = re.search(_GUANO_FIELD.format(field), guano)
    return match[1].strip() if match else ""


def _from_guano(guano: str) -> datetime | None:
    # Wildlife Acoustics writes a zone's hour with one digit.
    text = re.sub(r"(?<=:\d\d)([+-])(\d:\d\d)$", r"\g<1>0\2", _guano_field(guano, "Timestamp"))
    with suppress(ValueError):
        if ":" in text and (start := datetime.fromisoformat(text)).year in _YEARS:
            return start
    return None


def _from_comment(comment: str) -> datetime | None:
    if match := _COMMENT.search(comment):
        hour, minute, second, day, month, year = map(int, match.groups()[:6])
        with suppress(ValueError):
            zone = _zone(*match.groups()[6:]) if "UTC" in match[0] else None
            if year in _YEARS:
                return datetime(year, month, day, hour, minute, second, tzinfo=zone)
    return None


def _from_name(name: str) -> datetime | None:
    position = 0
    while match := _STAMP.search(name, position):
        year, month, day, hour, minute = map(int, match.group("year", "month", "day", "hour", "minute"))
        zone = _zone(*match.group("sign", "hours", "minutes")) if match["sign"] or match["utc"] else None
        with suppress(ValueError):
            if year in _YEARS:
                return datetime(year, month, day, hour, minute, int(match["second"] or 0), tzinfo=zone)
        position = match.start() + 1
    if match := _HEXADECIMAL.match(name):
        start = datetime.fromtimestamp(int(match[0], 16), UTC)
        return start if start.year in _HEXADECIMAL_YEARS else None
    return None


def _zone(sign: str | None, hours: str | None, minutes: str | None) -> timezone:
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    return timezone(-offset if sign == "-" else offset)
