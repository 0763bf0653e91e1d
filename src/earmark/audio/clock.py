"""When each recording began: by its header or else its name, unless it was cut from a longer one."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePath
from typing import NamedTuple

from earmark.audio.headers import Header, HeaderTime
from earmark.audio.stamps import time_in_name, times_in_names

NAME = "name"

_PACKED = re.compile(r"\d{8}_\d{6}T(?![A-Za-z0-9])")
_PIECE_NUMBER = re.compile(
    r"[-_ .(]*(?:part|pt|piece|seg|segment|chunk|split|clip)[-_ ]?\d+\)?$", re.IGNORECASE
)
_TRACK = re.compile(r"[-_ .](?:(?:tr|track|ch|channel|mic)[-_ ]?\w{1,3}|[lr]|lr|left|right)$", re.IGNORECASE)


@dataclass(frozen=True)
class Clock:
    """A recording's start."""

    start: datetime  # with a zone only if its source gave one
    source: str  # "name", or that of a `HeaderTime`
    packed: bool = False  # silences were cut out, so an offset into the file is not time on the clock


class Timed(NamedTuple):
    """What `settle_clocks` needs to know of a recording."""

    path: PurePath
    duration_s: float
    header: HeaderTime | None


def read_clock(name: str, header: Header | None = None) -> Clock | None:
    """The start of one file by its header, or else by its name; None if neither has a time.

    >>> read_clock("SWIFT01_20240531_223911_-0400.wav").start.isoformat()
    '2024-05-31T22:39:11-04:00'
    """
    header, named = header or Header(), time_in_name(name)
    # A file that has been expanded keeps its first name in GUANO, so that counts only for a renamed one.
    packed = bool(_PACKED.search(name if named else header.guano_field("Original Filename")))
    if written := header.time():
        return Clock(written.start, written.source, packed)
    return Clock(named, NAME, packed) if named else None


def settle_clocks(recordings: Sequence[Timed]) -> list[Clock | None]:
    """Each recording's start, judged beside the others'.

    An editor copies a file's header, and often its name, into every piece that it cuts. Such a piece
    takes the time in its own name if that tells it from the others, and otherwise has none.
    """
    named = times_in_names([recording.path.name for recording in recordings])
    clocks: list[Clock | None] = []
    families: dict[object, list[int]] = defaultdict(list)
    for index, ((path, _, header), start) in enumerate(zip(recordings, named, strict=True)):
        if header:
            clocks.append(Clock(header.start, header.source))
            families[header].append(index)
        else:
            clocks.append(Clock(start, NAME) if start else None)
            if start and (whole_name := _PIECE_NUMBER.sub("", path.stem)) != path.stem:
                families[path.parent, whole_name].append(index)
    for family in families.values():
        if len(family) > 1:
            members, starts = [recordings[index] for index in family], [named[index] for index in family]
            for position, clock in _corrections(members, starts).items():
                clocks[family[position]] = clock
    return clocks


def _corrections(family: list[Timed], named: list[datetime | None]) -> dict[int, Clock | None]:
    """The clocks that must change, by position, among files that claim the same start.

    Files with one stamp, or one name, in different folders may be from recorders that started together.
    """
    names_differ = len(set(named) - {None}) > 1
    takes: dict[object, set[str]] = defaultdict(set)
    for member, start in zip(family, named, strict=True):
        for key in {_kin(member.path, start), _kin(member.path, None)}:
            takes[key].add(_TRACK.sub("", member.path.stem))
    whole = _whole(family)
    corrections: dict[int, Clock | None] = {}
    for position, (member, start) in enumerate(zip(family, named, strict=True)):
        if member is whole:
            continue
        if len(takes[_kin(member.path, start)]) > 1 or (whole and start is None):
            corrections[position] = None
        elif start and (names_differ or whole):
            corrections[position] = Clock(start, NAME)
    return corrections


def _kin(path: PurePath, start: datetime | None) -> object:
    """What pieces of one file share if they have a stamp: a folder, and a name up to that stamp."""
    if start is None:
        return None
    return path.parent, start, re.split(f"{start:%Y|%y%m%d}", path.name)[0]


def _whole(family: list[Timed]) -> Timed | None:
    """The file that the others were cut from, if it is among them."""
    longest = max(family, key=lambda member: member.duration_s)
    others = [member for member in family if member is not longest]
    stem = longest.path.stem
    are_named_after_it = all(other.path.stem != stem and stem in other.path.stem for other in others)
    fit_in_it = len(others) > 1 and sum(other.duration_s for other in others) <= longest.duration_s + 1
    is_longer = all(other.duration_s < longest.duration_s for other in others)
    return longest if is_longer and (are_named_after_it or fit_in_it) else None
