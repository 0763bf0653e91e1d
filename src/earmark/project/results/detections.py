"""Detected events: arrays underneath, so that millions fit, and `Event` records as they are read."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self, overload

import numpy as np
from numpy.typing import NDArray

from earmark.errors import UsageError
from earmark.files import StrPath, refuse_protected
from earmark.formats import Event, check_format, write_events, write_rows
from earmark.formats.text import join_labels
from earmark.learning.events import Records
from earmark.learning.guard import unknown_label
from earmark.learning.pool import Floats, blocks
from earmark.store import Recording


class FileVerdicts(NamedTuple):
    """What each recording holds. The arrays are recordings by `Detections.labels`."""

    found: NDArray[np.bool_]
    scores: Floats
    events: NDArray[np.intp]
    confirmed: NDArray[np.bool_]


@dataclass(frozen=True, eq=False, repr=False)
class Detections(Sequence[Event]):
    """Events in order of recording and time."""

    records: Records  # their recordings and labels are positions in `recordings` and `labels`
    recordings: Sequence[Recording]  # all that were searched
    classes: Sequence[str]
    peaks: Floats  # each recording's highest probability of each class
    exclusive: bool = False
    partial: bool = False  # some recordings are not indexed yet, and were not searched
    notes: list[str] = field(default_factory=list)  # what the user should know of the result
    _: KW_ONLY
    means: Floats | None = None  # the same for the mean, over windows that are not unknown if there are any
    unknown_share: NDArray[np.float64] | None = None  # of each recording's windows
    unfamiliar_s: NDArray[np.float64] | None = None  # each recording's time that is unlike what was taught
    channel: int | None = None  # the one that was searched, if not all

    def __len__(self) -> int:
        return len(self.records)

    @overload
    def __getitem__(self, index: int) -> Event: ...
    @overload
    def __getitem__(self, index: slice) -> list[Event]: ...
    def __getitem__(self, index: int | slice) -> Event | list[Event]:
        if isinstance(index, slice):
            return [self._event(*record) for record in self.records[index].tolist()]
        return self._event(*self.records[index].tolist())

    def __iter__(self) -> Iterator[Event]:
        for start, stop in blocks(0, len(self), 4096):
            yield from self[start:stop]

    def __repr__(self) -> str:
        return f"Detections({self.counts()}{', partial=True' if self.partial else ''})"

    @cached_property
    def labels(self) -> list[str]:
        """The classes, and then the label for a sound like none of them."""
        return [*self.classes, unknown_label(self.classes)]

    @property
    def extra_columns(self) -> list[str]:
        """The fields of `Event` that a table of these events has, beyond those that every table has."""
        calibrated = any(each.calibration_db is not None for each in self.recordings)
        return ["level_spl_db"] * calibrated + ["nearest"] * self.exclusive

    def counts(self) -> dict[str, int]:
        """The number of events of each class, and of unknown sounds if there are any."""
        counts = np.bincount(self.records["label"], minlength=len(self.classes))
        return dict(zip(self.labels, counts.tolist(), strict=False))

    def by_name(self) -> Self:
        """The same, with the recordings in the order of their names."""
        order = sorted(range(len(self.recordings)), key=lambda at: self.recordings[at].file.split("/"))
        positions = np.argsort(order)[self.records["recording"]]
        moved = np.argsort(positions, kind="stable")
        records = self.records[moved]
        records["recording"] = positions[moved]
        columns = {name: getattr(self, name) for name in ("peaks", "means", "unknown_share", "unfamiliar_s")}
        columns = {name: column[order] for name, column in columns.items() if column is not None}
        return replace(self, records=records, recordings=[self.recordings[at] for at in order], **columns)

    def write(self, path: StrPath, *, format: str = "csv", by: str = "event") -> int:
        """Write a row for each event, or with `by="file"` for each recording, and give the number of rows."""
        if check_table(path, format, by) == "file":
            return write_rows(path, self.file_header(), self.file_rows())
        durations = {recording.file: recording.duration_s for recording in self.recordings}
        return write_events(self, path, format, durations=durations, extra=self.extra_columns)

    def by_file(self) -> FileVerdicts:
        """A verdict for each recording.

        It holds each class of which it has an event, and scores as its best window. With exclusive classes
        it holds the one with the highest mean probability, unless most of its windows are unknown.
        """
        records, shape = self.records, (len(self.recordings), len(self.labels))
        cell = records["recording"] * shape[1] + records["label"]
        events = np.bincount(cell, minlength=math.prod(shape)).reshape(shape)
        confirmed = np.bincount(cell[records["confirmed"]], minlength=events.size).reshape(shape) > 0
        if not self.exclusive:
            scores = np.where(confirmed, 1, np.pad(self.peaks, ((0, 0), (0, 1))))
            return FileVerdicts(events > 0, scores, events, confirmed)
        means = self.peaks if self.means is None else self.means
        unknown_share = np.zeros(shape[0]) if self.unknown_share is None else self.unknown_share
        verdict = np.where(unknown_share > 0.5, len(self.classes), means.argmax(axis=1))
        scores = np.column_stack([means, means.max(axis=1)])
        return FileVerdicts(verdict[:, None] == np.arange(shape[1]), scores, events, confirmed)

    def file_header(self) -> list[str]:
        """The columns of `file_rows`."""
        each = [f"{name} {column}" for name in self.classes for column in ("events", "score")]
        common = ["file", "start", "end", "label", "score", "confirmed", "site", "time", "path"]
        return [*common, *each, *["nearest"] * self.exclusive]

    def file_rows(self) -> Iterator[list[object]]:
        """A row for each recording, with its verdict."""
        verdicts = self.by_file()
        for recording, holds, scores, events, confirmed in zip(self.recordings, *verdicts, strict=True):
            found = np.flatnonzero(holds).tolist()
            by_class = zip(events[:-1].tolist(), scores[:-1].tolist(), strict=True)
            yield [
                *(recording.file, 0.0, recording.duration_s),
                join_labels([self.labels[label] for label in found]),
                float(scores[found].max()) if found else None,
                bool(found and confirmed[found].all()),
                *(recording.site, recording.clock_at(0), str(recording.path)),
                *(cell for pair in by_class for cell in pair),
                *[self.classes[scores[:-1].argmax()]] * self.exclusive,
            ]

    def _event(
        self,
        at: int,
        start_s: float,
        end_s: float,
        label: int,
        score: float,
        confirmed: bool,
        nearest: int,
        *measured: float,
    ) -> Event:
        recording = self.recordings[at]
        low_hz, high_hz, peak_hz, level_db, snr_db = (None if math.isnan(each) else each for each in measured)
        level_spl_db = None
        if level_db is not None and recording.calibration_db is not None:
            level_spl_db = round(level_db + recording.calibration_db, 2)
        return Event(
            *(recording.file, start_s, end_s, self.labels[label], round(score, 6), confirmed),
            site=recording.site,
            clock=recording.clock_at(start_s),
            path=str(recording.path),
            low_hz=low_hz,
            high_hz=high_hz,
            peak_hz=peak_hz,
            level_db=level_db,
            snr_db=snr_db,
            level_spl_db=level_spl_db,
            nearest=self.labels[label if nearest < 0 else nearest] if self.exclusive else None,
            channel=self.channel,
            rate_hz=recording.rate_hz or None,
        )


def check_table(path: StrPath, format: str, by: str) -> str:
    """Refuse a table that cannot be written, before the work of filling it. Gives `by` in lower case."""
    refuse_protected(path)
    if by.lower() not in ("event", "file"):
        raise UsageError(f"A table has a row by event or by file, not by {by!r}.")
    if check_format(format, path) != "csv" and by.lower() == "file":
        raise UsageError(f"A table by file is CSV, as {format} only holds events. Leave out one of the two.")
    return by.lower()
