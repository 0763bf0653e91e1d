"""The record that `predict` keeps beside its table: what it searched, and what it found there.

It is JSON Lines: the settings, and then a line for each file. A line is written before the table's rows, so
after a kill the table can always be made again from the journal.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict

from earmark.errors import EarmarkError
from earmark.files import output_file
from earmark.learning.events import Records, new_events
from earmark.learning.pool import Floats
from earmark.project.portable.description import Description
from earmark.project.results.options import EventOptions
from earmark.store import Recording, Skipped

SUFFIX = ".searched.jsonl"


class PredictSettings(BaseModel):
    """All that decides a table's rows, besides the audio."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    model: str  # the file's name
    fingerprint: str  # of its graph and metadata
    description: Description  # with the thresholds in force, and without its bulky entries
    options: EventOptions
    format: str = "csv"
    by: str = "event"
    stream: bool = False

    def difference(self, other: "PredictSettings") -> str | None:
        """In words, the first setting by which the other would give different rows."""
        pairs = {
            "model": (self.fingerprint, other.fingerprint),
            "threshold": (self.description.thresholds, other.description.thresholds),
            "--edges, --gap or --min-length": (self.options, other.options),
            "--format or --by": ((self.format, self.by), (other.format, other.by)),
            "kind of input": (self.stream, other.stream),
        }
        return next((name for name, (own, others) in pairs.items() if own != others), None)


class Searched(NamedTuple):
    """What was found in one recording."""

    recording: Recording
    records: Records
    peaks: Floats  # each class's highest score
    means: Floats
    unknown_share: float  # of its windows
    unfamiliar_s: float


JournalEntry = Searched | Skipped


class Journal:
    """The journal of the table at a path."""

    def __init__(self, table: Path) -> None:
        table = table.absolute() if table.name not in ("", "..") else table.resolve()
        self.path = table.with_name(table.name + SUFFIX)

    def settings(self) -> PredictSettings:
        """Those of the run that began it."""
        with self._reading() as lines:
            return PredictSettings.model_validate_json(next(lines, b""))

    def entries(self) -> Iterator[JournalEntry]:
        """One at a time. A last line that a kill cut short is left out."""
        with self._reading() as lines:
            next(lines, None)
            yield from (_entry(json.loads(line)) for line in lines if line.endswith(b"\n"))

    def searched(self) -> Iterator[Searched]:
        """The entries of the recordings that were searched."""
        return (entry for entry in self.entries() if isinstance(entry, Searched))

    def rewrite(self, settings: PredictSettings, entries: Iterable[JournalEntry]) -> None:
        """Replace it, whole or not at all."""
        with output_file(self.path) as draft, draft.open("wb") as file:
            file.write(settings.model_dump_json().encode() + b"\n")
            file.writelines(map(_line, entries))

    def add(self, entry: JournalEntry) -> None:
        """Append an entry."""
        append_to(self.path, _line(entry))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Held by the one command that may write the table. The system frees it if that one dies."""
        from filelock import FileLock, Timeout

        path, table = self.path.with_name(f".{self.path.name}.lock"), str(self.path).removesuffix(SUFFIX)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            held = FileLock(path).acquire(timeout=0)
        except Timeout:
            raise EarmarkError(f"Another command is writing {table}. Wait for it, or stop it.") from None
        except OSError as error:
            raise EarmarkError(f"Cannot write {table}: {error.strerror}. Choose another folder.") from error
        try:
            with held:
                yield
        finally:
            with suppress(OSError):
                path.unlink()

    @contextmanager
    def _reading(self) -> Iterator[Iterator[bytes]]:
        with self.path.open("rb") as file:
            try:
                yield file
            except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
                raise EarmarkError(
                    f"{self.path} is damaged, or is from a newer Earmark. "
                    "Run `earmark predict` again, without --resume or --watch."
                ) from error


def append_to(path: Path, content: bytes) -> None:
    """Add to the end of an output."""
    try:
        with path.open("ab") as file:
            file.write(content)
    except OSError as error:
        raise EarmarkError(
            f"Cannot write {path}: {error.strerror}. Check that the disk has room and no program has the "
            "file open, and then go on with --resume."
        ) from error


def _line(entry: JournalEntry) -> bytes:
    if isinstance(entry, Skipped):
        fields: dict[str, Any] = {"skipped": entry._asdict()}
    else:
        names = entry.records.dtype.names if len(entry.records) else None
        fields = entry._asdict() | {
            "recording": entry.recording._asdict(),
            "records": {name: entry.records[name].tolist() for name in names or () if name != "recording"},
            "peaks": entry.peaks.tolist(),
            "means": entry.means.tolist(),
        }
    return json.dumps(fields, separators=(",", ":"), default=str).encode() + b"\n"


def _entry(fields: dict[str, Any]) -> JournalEntry:
    if skipped := fields.get("skipped"):
        return Skipped(**skipped | {"path": Path(skipped["path"])})
    records = new_events(len(fields["records"].get("label", ())))
    for name, column in fields["records"].items():
        records[name] = column
    recording = Recording(**fields["recording"] | {"path": Path(fields["recording"]["path"])})
    peaks, means = (np.array(fields[name], np.float32) for name in ("peaks", "means"))
    return Searched(recording, records, peaks, means, fields["unknown_share"], fields["unfamiliar_s"])
