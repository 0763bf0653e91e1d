"""Write results that cannot be taken up again: those of a stream, and those that are printed."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TextIO

import numpy as np

from earmark.errors import EarmarkError, UsageError
from earmark.files import refuse_overwrite
from earmark.learning.events import EVENT
from earmark.project.portable.journal import Journal, JournalEntry, PredictSettings, Searched
from earmark.project.portable.loaded import LoadedModel
from earmark.project.portable.outputs import GrowingOutput, TableText, TextOutput, growing_output
from earmark.project.portable.streaming import NAME
from earmark.project.portable.summary import PredictSummary
from earmark.project.results.detections import check_table


def print_table(settings: PredictSettings, entries: Iterable[JournalEntry], out: TextIO) -> PredictSummary:
    """Print each file's rows as they come."""
    text, summary = _begin_printing(settings, out), PredictSummary(settings)
    for entry in entries:
        summary.add(entry)
        if isinstance(entry, Searched):
            _print(text.rows(entry), out)
    summary.new_recordings = summary.recordings
    return summary


def write_stream(
    model: LoadedModel, settings: PredictSettings, found: Iterator[Searched], target: Path | TextIO
) -> PredictSummary:
    """Write what `search_stream` gives to a file, or print it."""
    if settings.by == "file":
        found = _at_the_end(found)
    if isinstance(target, Path):
        return _write_stream_file(model, settings, found, target)
    text, summary = _begin_printing(settings, target), PredictSummary(settings)
    for each in found:
        _print(text.rows(each), target)
        if each.recording.duration_s:
            summary.add(each)
        else:
            summary.count(each.records["label"].tolist())
    summary.new_recordings = 1
    return summary


def _write_stream_file(
    model: LoadedModel, settings: PredictSettings, found: Iterator[Searched], path: Path
) -> PredictSummary:
    output, summary = growing_output(path, settings), PredictSummary(settings)
    refuse_overwrite(path, [model.path])
    output.refuse_replacing()
    output.expect([NAME])

    def appended() -> Iterator[Searched]:
        for each in found:
            output.add(each)
            yield each

    with output.journal.locked():
        summary.notes += _keep_earlier_stream(output)
        output.journal.rewrite(settings, [])
        output.rebuild()
        (whole,) = _at_the_end(appended() if isinstance(output, TextOutput) else found)
        output.journal.add(whole)
        if not isinstance(output, TextOutput):
            output.rebuild()
    summary.add(whole)
    summary.new_recordings = 1
    return summary


def _keep_earlier_stream(output: GrowingOutput) -> list[str]:
    """Rename the table of an earlier stream, whose audio cannot be searched again. Gives a note of it."""
    if not (output.path.is_file() and output.journal.path.is_file()):
        return []
    with suppress(EarmarkError):  # a damaged journal may be a stream's
        if not output.journal.settings().stream:
            return []
    kept = output.spare_path("earlier")
    try:
        output.path.rename(kept)
        output.journal.path.replace(Journal(kept).path)
    except OSError as error:
        raise EarmarkError(f"Cannot rename {output.path}: {error.strerror}. Choose another name.") from error
    return [f"The table of an earlier stream is kept as {kept}."]


def _at_the_end(found: Iterator[Searched]) -> Iterator[Searched]:
    """The stream's last item, with all of its events."""
    records = bytearray()
    for last in found:
        records += last.records.tobytes()
    yield last._replace(records=np.frombuffer(records, EVENT))


def _begin_printing(settings: PredictSettings, out: TextIO) -> TableText:
    check_table("printed.csv", settings.format, settings.by)
    if settings.format == "audacity":
        raise UsageError("Audacity's labels go in files. Give -o a folder, or print csv, raven or dcase.")
    text = TableText(settings)
    _print(text.header, out)
    return text


def _print(rows: str, out: TextIO) -> None:
    out.write(rows.replace("\r\n", "\n"))
    out.flush()
