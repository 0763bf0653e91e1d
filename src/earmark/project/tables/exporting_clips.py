"""Answered clips, or events, as sound files in a folder for each class, with a table."""

import math
import shutil
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from earmark import audio
from earmark.errors import EarmarkError, UsageError
from earmark.files import StrPath, whole_folder
from earmark.formats import Event, write_rows
from earmark.formats.text import join_labels
from earmark.project.answers.account import Account
from earmark.project.core.clip import Clip
from earmark.project.core.workspace import Workspace
from earmark.project.tables.clip_files import clip_name, distinct_names, write_clip
from earmark.project.tables.exporting import Exported, Said, standing_answers
from earmark.store import Recording

TABLE = "labels.csv"
NO_CLASS = "none"
_HEADER = ("file", "label", "absent", "unsure", "site", "time", "group", "source", "source_from", "source_to")
_EVENT_COLUMNS = ("score", "confirmed", "low_hz", "high_hz")


class _Cut(NamedTuple):
    """A stretch to write, before it is padded, and what the table says of it."""

    clip: Clip
    present: tuple[str, ...]
    absent: tuple[str, ...] = ()
    unsure: tuple[str, ...] = ()
    more: tuple[object, ...] = ()


def export_clips(workspace: Workspace, account: Account, folder: StrPath, *, pad_s: float = 0.0) -> Exported:
    """Write each answered clip that holds a class, or is known to hold none."""
    exported, class_count, window_s = Exported(), len(workspace.class_names), workspace.windowing.window_s

    def is_empty_clip(said: Said) -> bool:
        """Long stretches that a table left unmarked are not clips."""
        length_s = said.clip.end_s - said.clip.start_s
        return len(said.absent) == class_count and length_s <= 2 * (window_s or length_s)

    answers = standing_answers(workspace, account, exported)
    cuts = [_Cut(*said[:4]) for said in answers if said.present or is_empty_clip(said)]
    if not cuts:
        raise EarmarkError("There are no clips to write. Answer some first.")
    return _write_folder(workspace, cuts, folder, pad_s, (), exported)


def export_events(
    workspace: Workspace, events: Iterable[Event], folder: StrPath, *, pad_s: float = 0.0
) -> Exported:
    """Write a clip for each event. The table keeps its score, its band and whether a person confirmed it."""
    cuts = [
        _Cut(
            workspace.clip(event.path or event.file, event.start_s or 0.0, event.end_s),
            (event.label,),
            more=tuple(getattr(event, name) for name in _EVENT_COLUMNS),
        )
        for event in events
        if event.label
    ]
    if not cuts:
        raise EarmarkError("There are no events, so there are no clips to write.")
    return _write_folder(workspace, cuts, folder, pad_s, _EVENT_COLUMNS, Exported())


def _write_folder(
    workspace: Workspace,
    cuts: list[_Cut],
    folder: StrPath,
    pad_s: float,
    more_columns: Sequence[str],
    exported: Exported,
) -> Exported:
    if not 0 <= pad_s < math.inf:
        raise UsageError(f"The padding is a number of seconds from 0 up, not {pad_s:g}.")
    workspace.guard_output(folder)
    labels = list(dict.fromkeys([*workspace.class_names, *(label for cut in cuts for label in cut.present)]))
    folders = dict(zip([*labels, None], distinct_names([*labels, NO_CLASS], taken=[TABLE]), strict=True))
    clips = [_padded(cut.clip, pad_s) for cut in cuts]
    rows: list[Sequence[object]] = []
    unread: dict[str, None] = {}
    trouble = cache(_trouble)
    with whole_folder(folder) as draft:
        for cut, clip, name in zip(cuts, clips, distinct_names(map(clip_name, clips)), strict=True):
            files = [f"{folders[label]}/{name}.wav" for label in cut.present or [None]]
            try:
                if reason := trouble(clip.recording):
                    raise audio.AudioError(clip.path, reason)
                _write_copies(workspace, clip, [draft / file for file in files])
            except audio.AudioError as error:
                unread[f"Clips left out: {error}"] = None
                continue
            rows += _rows(cut, clip, files, is_padded=pad_s > 0)
            exported.count += 1
        if not rows:
            raise EarmarkError(f"There are no clips to write. {next(iter(unread))}")
        write_rows(draft / TABLE, [*_HEADER, *(("start", "end") if pad_s else ()), *more_columns], rows)
    exported.notes += unread
    return exported


def _padded(clip: Clip, pad_s: float) -> Clip:
    end_s = min(clip.end_s + pad_s, clip.recording.duration_s)
    return Clip(clip.recording, round(max(0.0, clip.start_s - pad_s), 6), round(end_s, 6))


def _write_copies(workspace: Workspace, clip: Clip, paths: list[Path]) -> None:
    for path in paths:
        path.parent.mkdir(exist_ok=True)
    write_clip(clip, paths[0], channel=workspace.windowing.channel, cache=workspace.cache)
    for copy in paths[1:]:
        shutil.copyfile(paths[0], copy)


def _rows(cut: _Cut, padded: Clip, files: list[str], *, is_padded: bool) -> Iterator[Sequence[object]]:
    """The copies of a clip with several classes each list them all. Nothing is said of the padding."""
    within = (cut.clip.start_s - padded.start_s, cut.clip.end_s - padded.start_s) if is_padded else ()
    for file in files:
        for label in cut.present or [None]:
            yield (
                *(file, label, join_labels(cut.absent), join_labels(cut.unsure), padded.site, padded.clock),
                *(padded.file, padded.path, padded.start_s, padded.end_s, *within, *cut.more),
            )


def _trouble(recording: Recording) -> str | None:
    """Why a recording's clips cannot be cut from the file that is at its path now."""
    try:
        found = recording.path.stat()
        if (found.st_size, found.st_mtime_ns) == (recording.size, recording.mtime_ns):
            return None
        if audio.probe(recording.path).fingerprint == recording.fingerprint:
            return None
    except (OSError, audio.AudioError):
        return "it is missing or cannot be read"
    return "it has changed since it was indexed"
