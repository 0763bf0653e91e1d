"""The one record that every table is read into and written from, and what else reading a table gives."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from earmark.errors import EarmarkError


@dataclass(frozen=True, slots=True)
class Event:
    """A sound in a recording. With no times it is for the whole file; with no label it only names it."""

    file: str
    start_s: float | None = None
    end_s: float | None = None
    label: str | None = None
    score: float | None = None
    confirmed: bool | None = None  # False marks a model's guess
    site: str | None = None
    clock: datetime | None = None  # at start_s
    path: str | None = None  # the fullest name known for the file
    low_hz: float | None = None
    high_hz: float | None = None
    peak_hz: float | None = None
    level_db: float | None = None  # relative to full scale, within the band
    snr_db: float | None = None
    level_spl_db: float | None = None  # sound pressure level, where the recorder is calibrated
    nearest: str | None = None  # with exclusive classes, the likeliest one, even if the label is unknown
    channel: int | None = None  # counted from 1; None for all of them
    rate_hz: int | None = None  # the recording's sample rate, which bounds a band
    absent: tuple[str, ...] = ()  # classes that a person did not hear in this stretch
    unsure: tuple[str, ...] = ()
    none_of_them: bool = False  # a person heard none of the classes in this stretch
    person: str | None = None
    fold: str | None = None
    group: str | None = None
    other_names: tuple[str, ...] = field(default=(), repr=False)  # the file may have; "*" ends a prefix
    next_file: str | None = field(default=None, repr=False)  # where it goes on, if it outlasts its own
    cut_from: tuple[str, float, float] | None = field(default=None, repr=False)  # a clip's source and times
    where: str = field(default="", compare=False, repr=False)  # in its table, such as "line 7"

    @property
    def labels(self) -> tuple[str, ...]:
        """Every class that it speaks of."""
        others = self.absent + self.unsure
        return (self.label, *others) if self.label else others

    @property
    def is_guess(self) -> bool:
        """Whether it comes from a model, and no person has checked it."""
        return self.confirmed is False


@dataclass(frozen=True, slots=True)
class Problem:
    """A row that could not be used, and the recording that it names, if any."""

    table: Path
    where: str
    reason: str
    file: str = ""

    def __str__(self) -> str:
        return f"{self.table}{', ' if self.where else ''}{self.where}: {self.reason}"


@dataclass
class Table:
    """What was read from one table, and how."""

    path: Path
    format: str = ""  # empty for a file, in a folder of tables, that is not one
    events: list[Event] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    named_for_audio: bool = False  # it has no file column, so its own name points at the recording
    is_own: bool = False  # Earmark wrote it, so each label is exactly a class's name
    encoding: str | None = None  # None for a workbook or a folder
    columns: dict[str, str] = field(default_factory=dict)  # the role of each column that was used
    passed_over: list[str] = field(default_factory=list)  # every other column
    unknown: dict[str, set[str]] = field(default_factory=dict)  # the words in those whose meaning is unknown


class TableRefused(EarmarkError):
    """A table cannot be read for certain. Each of `choices` is a list of options that would settle it."""

    def __init__(self, path: Path, reason: str, choices: Sequence[Sequence[str]] = ()) -> None:
        self.path, self.reason, self.choices = path, reason, choices
        self.cause = f"Cannot read {path}: {reason}"
        advice = ", or ".join(map(shlex.join, choices))
        super().__init__(f"{self.cause} Add {advice}." if advice else self.cause)


class NotATable(TableRefused):
    """The file holds no labels in any of the formats. In a folder of tables, it is listed and left."""


class RowError(Exception):
    """One row is wrong. The rest of its table is still read."""
