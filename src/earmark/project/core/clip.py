"""A stretch of a recording, put before a person."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from earmark.store import Recording


class Stretch(NamedTuple):
    """What an answer points at. Times are rounded, so that one stretch has one spelling."""

    recording_id: int
    start_s: float
    end_s: float

    @classmethod
    def of(cls, recording_id: int, start_s: float, end_s: float) -> "Stretch":
        return cls(recording_id, round(float(start_s), 6), round(float(end_s), 6))

    @property
    def duration_s(self) -> float:
        return round(self.end_s - self.start_s, 6)

    def is_part_of(self, other: "Stretch") -> bool:
        """Whether it lies within a longer stretch."""
        return self != other and other.start_s <= self.start_s and self.end_s <= other.end_s

    def shared_s(self, intervals: Iterable[tuple[float, float]]) -> float:
        """How much of these intervals, each a start and an end, lies within it."""
        return sum(
            max(0.0, min(end_s, self.end_s) - max(start_s, self.start_s)) for start_s, end_s in intervals
        )


@dataclass(frozen=True, repr=False)
class Clip:
    recording: Recording
    start_s: float
    end_s: float
    reason: str = field(default="", compare=False)  # why it was picked

    @property
    def path(self) -> Path:
        return self.recording.path

    @property
    def file(self) -> str:
        return self.recording.file

    @property
    def site(self) -> str | None:
        return self.recording.site

    @property
    def clock(self) -> datetime | None:
        return self.recording.clock_at(self.start_s)

    @property
    def stretch(self) -> Stretch:
        return Stretch.of(self.recording.id, self.start_s, self.end_s)

    def __repr__(self) -> str:
        return f"Clip({self.file!r}, {self.start_s:g} to {self.end_s:g} s)"
