"""Detected events: arrays underneath, so that millions fit, and `Event` records as they are read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from earmark.errors import UsageError
from earmark.files import StrPath, refuse_protected
from earmark.formats import Event, check_format, write_events, write_rows
from earmark.formats.text import join_labels
from earmark.learning.pool import Floats, blocks
from earmark.store import Recording


@dataclass(frozen=True, eq=False, repr=False)
class Detections(Sequence[Event]):
    """Events in order of recording and time."""

    records: NDArray[Any]  # of `EVENT`; recordings and labels are indices of the next two
    recordings: Sequence[Recording]  # all that were searched
    classes: Sequence[str]
    peaks: Floats  # each recording's highest probability of each class
    exclusive: bool = False
    partial: bool = False  # some recordings are not indexed yet, and were not searched
    notes: list[str] = field(default_factory=list)  # what the user should know of the result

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

    def counts(self) -> dict[str, int]:
        counts = np.bincount(self.records["label"], minlength=len(self.classes))
        return dict(zip(self.classes, counts.tolist(), strict=True))

    def write(self, path: StrPath, *, format: str = "csv", by: str = "event") -> int:
        """Write a row for each event, or with `by="file"` for each recording, and give the number of rows."""
        if check_table(path, format, by) == "file":
            each = [f"{name} {column}" for name in self.classes for column in ("events", "score")]
            header = ["file", "start", "end", "label", "score", "confirmed", "site", "time", "path", *each]
            return write_rows(path, header, self._file_rows())
        durations = {recording.file: recording.duration_s for recording in self.recordings}
        return write_events(self, path, format, durations=durations)

    def _event(self, at: int, start_s: float, end_s: float, label: int, score: float, sure: bool) -> Event:
        recording = self.recordings[at]
        return Event(
            *(recording.file, start_s, end_s, self.classes[label], round(score, 6), sure),
            site=recording.site,
            clock=recording.clock_at(start_s),
            path=str(recording.path),
        )

    def _file_rows(self) -> Iterator[list[object]]:
        records, shape = self.records, self.peaks.shape
        cell = records["recording"] * shape[1] + records["label"]
        counts, seconds, confirmed = (
            np.bincount(cell, weights, self.peaks.size).reshape(shape)
            for weights in (None, records["end_s"] - records["start_s"], records["confirmed"])
        )
        scores = np.where(confirmed > 0, 1, self.peaks)
        for at, recording in enumerate(self.recordings):
            found = np.flatnonzero(counts[at]).tolist()
            if self.exclusive and found:
                found = [max(found, key=lambda label: (confirmed[at, label] > 0, seconds[at, label]))]
            yield [
                *(recording.file, 0.0, recording.duration_s),
                join_labels([self.classes[label] for label in found]),
                scores[at, found].max() if found else None,
                bool(found and confirmed[at, found].all()),
                *(recording.site, recording.clock_at(0), str(recording.path)),
                *(
                    cell
                    for pair in zip(counts[at].tolist(), scores[at].tolist(), strict=True)
                    for cell in pair
                ),
            ]


def check_table(path: StrPath, format: str, by: str) -> str:
    """Refuse a table that cannot be written, before the work of filling it. Gives `by` in lower case."""
    refuse_protected(path)
    if by.lower() not in ("event", "file"):
        raise UsageError(f"A table has a row by event or by file, not by {by!r}.")
    if check_format(format, path) != "csv" and by.lower() == "file":
        raise UsageError(f"A table by file is CSV, as {format} only holds events. Leave out one of the two.")
    return by.lower()
