"""What a recorder wrote into a file's header: when it began, and how much its sound was slowed."""

import os
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from earmark.audio.stamps import YEARS, zone_of

_GUANO_FIELD = r"(?im)^[ \t]*{}[ \t]*:[ \t]*([^\r\n\0]*)"
_AUDIOMOTH = re.compile(
    r"Recorded at (\d\d):(\d\d):(\d\d)(?:\.\d{1,9})? (\d\d)\\?/(\d\d)\\?/(\d{4})"
    r"(?: \(UTC(?:([+-])(\d\d?)(?::(\d\d?))?)?\))?"
)
# EBU Tech 3285: a date and a time follow 320 bytes of names, and the standard allows any separator.
_BEXT_STAMP = re.compile(rb".{320}(\d{4})\D(\d\d)\D(\d\d)(\d\d)\D(\d\d)\D(\d\d)", re.DOTALL)
_WAMD_FIELD = struct.Struct("<HI")  # its number and its length
_WAMD_SERIAL, _WAMD_TIMESTAMP, _WAMD_EXPANSION = 0x02, 0x05, 0x0F
_MOST_EXPANSION = 100


@dataclass(frozen=True)
class HeaderTime:
    """A start time from a header."""

    start: datetime  # with a zone only if the header gave one
    source: str  # "guano", "wamd", "audiomoth" or "bext"
    digest: int  # equal where one header was copied into several files, but not for two recorders

    def to_text(self) -> str:
        """One line, which `from_text` reads."""
        return f"{self.start.isoformat()} {self.source} {self.digest}"

    @classmethod
    def from_text(cls, text: str) -> "HeaderTime":
        """The reverse of `to_text`."""
        start, source, digest = text.split()
        return cls(datetime.fromisoformat(start), source, int(digest))


@dataclass(frozen=True)
class Header:
    """A file's metadata as it was written. Each kind is empty where the file lacks it."""

    guano: str = ""
    wamd: bytes = b""
    comment: str = ""
    bext: bytes = b""

    def time(self) -> HeaderTime | None:
        """The start time by the most trusted kind of metadata that has one.

        >>> Header(comment="Recorded at 22:39:11 31/05/2024 (UTC-3:30) by AudioMoth").time().start.isoformat()
        '2024-05-31T22:39:11-03:30'
        """
        wamd = dict(self._wamd_fields())
        wamd_stamp = wamd.get(_WAMD_TIMESTAMP, b"")
        guano_of_any_piece = re.sub(_GUANO_FIELD.format("(?:Length|Samplerate)"), "", self.guano)
        candidates = (
            ("guano", _iso_time(self.guano_field("Timestamp")), guano_of_any_piece.encode(errors="replace")),
            (
                "wamd",
                _iso_time(wamd_stamp.decode(errors="replace")),
                wamd_stamp + wamd.get(_WAMD_SERIAL, b""),
            ),
            ("audiomoth", _audiomoth_time(self.comment), self.comment.encode(errors="replace")),
            ("bext", _bext_time(self.bext), self.bext[:338]),
        )
        for source, start, written in candidates:
            if start and start.year in YEARS:
                return HeaderTime(start, source, zlib.crc32(written))
        return None

    def expansion(self) -> float:
        """How many times slower than life the file is stored, as bat detectors do. Mostly 1."""
        factor = float(int.from_bytes(dict(self._wamd_fields()).get(_WAMD_EXPANSION, b"")[:2], "little"))
        with suppress(ValueError):
            factor = float(self.guano_field("TE"))
        return factor if 1 < factor <= _MOST_EXPANSION else 1.0

    def guano_field(self, name: str) -> str:
        """The value of a GUANO field, or an empty string."""
        match = re.search(_GUANO_FIELD.format(name), self.guano)
        return match[1].strip() if match else ""

    def _wamd_fields(self) -> Iterator[tuple[int, bytes]]:
        position = 0
        while position + _WAMD_FIELD.size <= len(self.wamd):
            number, length = _WAMD_FIELD.unpack_from(self.wamd, position)
            position += _WAMD_FIELD.size
            yield number, self.wamd[position : position + length]
            position += length


def stamp_wav(path: Path, start: datetime | None, *, source: str = "", expansion: float = 1.0) -> None:
    """Add a GUANO chunk to a WAV file that Earmark wrote, so that the file carries its own start time.

    `source` names the recording that it was cut from, and `expansion` is that recording's.
    """
    lines = ["GUANO|Version: 1.0"]
    if start is not None:
        lines.append(f"Timestamp: {start.isoformat()}")
    if expansion != 1:
        lines.append(f"TE: {expansion:g}")
    if source:
        lines.append(f"Earmark|Source: {' '.join(source.split())}")
    text = "\n".join(lines).encode(errors="replace")
    text += b"\n" * (2 - len(text) % 2)
    with path.open("r+b") as file:
        file.write(bytes(file.seek(0, os.SEEK_END) % 2))  # a chunk starts at an even offset
        file.write(b"guan" + struct.pack("<I", len(text)) + text)
        riff_size = file.tell() - 8
        file.seek(4)
        file.write(struct.pack("<I", min(riff_size, 2**32 - 1)))


def _iso_time(text: str) -> datetime | None:
    # Wildlife Acoustics writes a zone's hour with one digit.
    text = re.sub(r"(?<=:\d\d)([+-])(\d:\d\d)$", r"\g<1>0\2", text.strip("\0 "))
    with suppress(ValueError):
        if ":" in text:
            return datetime.fromisoformat(text)
    return None


def _audiomoth_time(comment: str) -> datetime | None:
    if match := _AUDIOMOTH.search(comment):
        hour, minute, second, day, month, year = map(int, match.groups()[:6])
        with suppress(ValueError):
            zone = zone_of(*match.groups()[6:]) if "UTC" in match[0] else None
            return datetime(year, month, day, hour, minute, second, tzinfo=zone)
    return None


def _bext_time(bext: bytes) -> datetime | None:
    if match := _BEXT_STAMP.match(bext):
        year, month, day, hour, minute, second = map(int, match.groups())
        with suppress(ValueError):
            if year > YEARS.start:  # programs with no time to give write 1970-01-01
                return datetime(year, month, day, hour, minute, second)
    return None
