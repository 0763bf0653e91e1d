"""A stretch of a recording, put before a person."""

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
