"""Numbers as people type them: 1.5, 1,5, 1 234,5, 1.5 s, 0:01.5."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable

from earmark.formats.event import RowError
from earmark.formats.text import quoted

MAX_SECONDS = 1e10
_EITHER = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")  # a fraction, or thousands
_SIMPLE = re.compile(r"[0-9]{1,15}(\.[0-9]*)?")
_GROUPED = r"[1-9]\d{0,2}([%s '\u2019])\d{3}(?:\1\d{3})*"
_WRITTEN_WITH = {
    mark: re.compile(rf"[-+]?(?:\d*|{_GROUPED % other})(?:[{mark}]\d*)?(?:e[-+]?\d+)?")
    for mark, other in (".,", ",.")
}
_CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]?\d(?:[.,]\d+)?)")
_UNIT = re.compile(r" ?(?:s|secs?|seconds?)$")


class Numbers:
    """Reads one table's numbers. Its other cells settle whether 1,234 is a fraction or thousands."""

    def __init__(self, cells: Callable[[], Iterable[str]]) -> None:
        self._cells = cells
        self._mark: str | None = None

    def number(self, text: str) -> float:
        """A finite number. Raises `RowError` for anything else."""
        if _SIMPLE.fullmatch(text) and (self._mark or self._decimal_mark()) != ",":
            return float(text)
        plain = _plain(text)
        marks = _marks(plain)
        if either := _EITHER.fullmatch(plain):
            marks = self._decimal_mark() or ("." if either[1] == "." else "")
            if not marks:
                raise RowError(
                    f"{quoted(text)} may be {plain.replace(',', '.')} or {plain.replace(',', '')}. "
                    "Write it with a decimal point and no thousands mark."
                )
        try:
            value = float(re.sub(rf"[^-+e\d{marks[0]}]", "", plain).replace(",", "."))
        except (IndexError, ValueError):
            value = math.nan
        if not math.isfinite(value):
            raise RowError(f"{quoted(text)} is not a number.")
        return value

    def optional(self, text: str) -> float | None:
        """A score or a measurement, which may be a percentage. A word such as "high" is none."""
        try:
            if text.endswith("%"):
                return self.number(text[:-1]) / 100
            return self.number(text) if text else None
        except RowError:
            return None

    def seconds(self, text: str) -> float:
        """A time in a recording, as a number or as minutes and seconds."""
        if clock := ":" in text and _CLOCK.fullmatch(_plain(text)):
            hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
            value = 3600 * hours + 60 * minutes + seconds
        else:
            value = self.number(text)
        if not 0 <= value <= MAX_SECONDS:
            raise RowError(f"{quoted(text)} is not a time in a recording. Give seconds from its start.")
        return value

    def span(self, start: str, end: str) -> tuple[float, float]:
        """A start and an end that is not before it."""
        start_s, end_s = self.seconds(start), self.seconds(end)
        if end_s < start_s:
            raise RowError(f"it ends at {end_s:g} s, before it starts at {start_s:g} s.")
        return start_s, end_s

    def _decimal_mark(self) -> str:
        """The mark in the first number that can be read only one way, or nothing."""
        if self._mark is None:
            fits = (_marks(_plain(cell)) for cell in self._cells())
            self._mark = next((marks for marks in fits if len(marks) == 1), "")
        return self._mark


def _plain(text: str) -> str:
    return _UNIT.sub("", unicodedata.normalize("NFKC", text[:100]).strip().lower().replace("\u2212", "-"))


def _marks(plain: str) -> str:
    """The decimal marks under which this is a number."""
    return "".join(mark for mark, pattern in _WRITTEN_WITH.items() if pattern.fullmatch(plain))


POINT_DECIMALS = Numbers(lambda: ["0.5"])  # for formats that only programs write
