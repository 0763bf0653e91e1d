"""Tables that grow by a recording at a time. Each can be made again from its journal."""

import io
import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.formats import (
    EventWriter,
    RowWriter,
    is_workbook,
    separator_for,
    track_paths,
    write_events,
    write_rows,
)
from earmark.formats.rows import whole_text
from earmark.project.portable.journal import Journal, PredictSettings, Searched, append_to
from earmark.project.portable.predictions import Predictions
from earmark.project.results.detections import check_table


class TableText:
    """A table's text, piece by piece."""

    def __init__(self, settings: PredictSettings, separator: str = ",") -> None:
        self._settings, self._text = settings, io.StringIO(newline="")
        nothing = Predictions.of(settings, [])
        self._rows = RowWriter(self._text, separator)
        self._events = EventWriter(
            self._text, settings.format, extra=nothing.extra_columns, separator=separator
        )
        if settings.by == "file":
            self._rows.write([nothing.file_header()])
        else:
            self._events.write_header()
        self.header = self._take()

    def rows(self, searched: Searched) -> str:
        """The rows of the next recording."""
        if self._settings.by == "file":
            self._rows.write(Predictions.of(self._settings, [searched]).file_rows())
        elif len(searched.records):
            durations = {searched.recording.file: searched.recording.duration_s}
            self._events.write(Predictions.of(self._settings, [searched]), durations)
        return self._take()

    def _take(self) -> str:
        text = self._text.getvalue()
        self._text.seek(0)
        self._text.truncate()
        return text


class GrowingOutput(ABC):
    """What `predict` writes at a path. Make one with `growing_output`."""

    def __init__(self, path: Path, settings: PredictSettings) -> None:
        self.path, self.settings, self.journal = path, settings, Journal(path)

    def exists(self) -> bool:
        """Whether an earlier run left anything here."""
        return self.path.is_file()

    def refuse_replacing(self) -> None:  # noqa: B027 (most outputs may be replaced)
        """Raise if a new run could not take the place of what is here."""

    def spare_path(self, word: str) -> Path:
        """A free name beside it, such as `events-WORD.csv` or `events-WORD2.csv`."""
        numbers = itertools.chain([""], itertools.count(2))
        paths = (self.path.with_stem(f"{self.path.stem}-{word}{number}") for number in numbers)
        return next(path for path in paths if not path.exists())

    def expect(self, files: Sequence[str]) -> None:  # noqa: B027 (most need not know)
        """Learn the names of all the recordings that it is to hold, and raise if it cannot."""

    def was_edited(self) -> bool:
        """Whether it holds something that its journal does not, so that `rebuild` would lose that."""
        return False

    @abstractmethod
    def rebuild(self) -> None:
        """Make it hold what the journal holds."""

    @abstractmethod
    def add(self, searched: Searched) -> None:
        """Take the recording that was last added to the journal."""

    def catch_up(self) -> None:  # noqa: B027 (most are never behind)
        """Write what `add` has put off."""


class TextOutput(GrowingOutput):
    """CSV, Raven or DCASE, to which rows are appended."""

    def was_edited(self) -> bool:
        # A kill can leave it short of its journal, and can even cut a letter in two.
        with self.path.open(encoding="utf-8-sig", errors="ignore", newline="") as file:
            for piece in self._pieces():
                expected = _encoded(piece).decode()
                if (found := file.read(len(expected))) != expected:
                    return not expected.startswith(found)
            return bool(file.read(1))

    def rebuild(self) -> None:
        with whole_text(self.path) as file:
            file.writelines(self._pieces())

    def add(self, searched: Searched) -> None:
        if rows := self._text.rows(searched):
            append_to(self.path, _encoded(rows))

    def _pieces(self) -> Iterator[str]:
        self._text = TableText(self.settings, separator_for(self.path))
        yield self._text.header
        yield from map(self._text.rows, self.journal.searched())


class WholeOutput(GrowingOutput):
    """A workbook, or one Audacity track. Neither can be appended to, so it is written after each round."""

    def expect(self, files: Sequence[str]) -> None:
        if self.settings.format == "audacity" and len(files) > 1:
            raise EarmarkError(
                f"Cannot write {self.path}: Audacity keeps a file of labels for each recording, and there "
                f"are {len(files):,}. Give a folder, such as {self.path.with_suffix('')}."
            )

    def was_edited(self) -> bool:
        return self.path.stat().st_mtime_ns > self.journal.path.stat().st_mtime_ns

    def rebuild(self) -> None:
        settings, nothing = self.settings, Predictions.of(self.settings, [])
        found = (Predictions.of(settings, [each]) for each in self.journal.searched())
        if settings.by == "file":
            write_rows(self.path, nothing.file_header(), (row for each in found for row in each.file_rows()))
        else:
            durations = {each.recording.file: each.recording.duration_s for each in self.journal.searched()}
            events = (event for each in found for event in each)
            write_events(events, self.path, settings.format, durations=durations, extra=nothing.extra_columns)
        self.journal.path.touch()
        self._is_behind = False

    def add(self, searched: Searched) -> None:
        self._is_behind = True

    def catch_up(self) -> None:
        if self._is_behind:
            self.rebuild()


class TracksOutput(GrowingOutput):
    """A folder with an Audacity track for each recording that has events. `rebuild` replaces none."""

    def exists(self) -> bool:
        return self.path.is_dir() and (self.journal.path.is_file() or any(self.path.iterdir()))

    def refuse_replacing(self) -> None:
        if self.path.exists() and (self.path.is_file() or any(self.path.iterdir())):
            raise EarmarkError(
                f"{self.path} is not an empty folder, so nothing was written. Choose a new name, "
                "or add to an earlier run's tracks with --resume."
            )

    def expect(self, files: Sequence[str]) -> None:
        self._tracks = track_paths(files, self.path)

    def rebuild(self) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        for searched in self.journal.searched():
            if not self._tracks[searched.recording.file].exists():
                self.add(searched)

    def add(self, searched: Searched) -> None:
        track = self._tracks[searched.recording.file]
        if len(searched.records) or track.exists():
            write_events(Predictions.of(self.settings, [searched]), track, "audacity")


def growing_output(path: Path, settings: PredictSettings) -> GrowingOutput:
    """The output for this name and format. One that cannot be written is refused."""
    check_table(path, settings.format, settings.by)
    if settings.format == "audacity" and path.suffix.lower() != ".txt":
        return TracksOutput(path, settings)
    if path.is_dir():
        raise EarmarkError(f"Cannot write {path}: it is a folder. Give a file name.")
    return (WholeOutput if is_workbook(path) or settings.format == "audacity" else TextOutput)(path, settings)


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
