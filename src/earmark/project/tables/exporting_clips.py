"""Answered clips as sound files, in a folder for each class, with a table."""

import re
import shutil
import unicodedata
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path

import numpy as np
import soundfile

from earmark import audio
from earmark.errors import EarmarkError
from earmark.files import StrPath, whole_folder
from earmark.formats import write_rows
from earmark.formats.text import join_labels
from earmark.project.answers.account import Account
from earmark.project.core.clip import Clip
from earmark.project.core.workspace import Workspace
from earmark.project.tables.exporting import Exported, Said, standing_answers
from earmark.store import Recording

TABLE = "labels.csv"
NO_CLASS = "none"
_HEADER = ["file", "label", "absent", "unsure", "site", "time", "group", "source", "source_from", "source_to"]
_BLOCK_S = 60
_MAX_NAME_BYTES = 80
_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^[-=+@. ]|[. ]$')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)", re.IGNORECASE)


def export_clips(workspace: Workspace, account: Account, folder: StrPath) -> Exported:
    """Write each clip that holds a class, or is known to hold none, as mono WAV at its own rate."""
    workspace.guard_output(folder)
    exported, classes, windowing = Exported(), workspace.class_names, workspace.windowing
    *class_folders, none_folder = _distinct([*classes, NO_CLASS], taken=[TABLE])
    folders = dict(zip([*classes, None], [*class_folders, none_folder], strict=True))

    def is_empty_clip(said: Said) -> bool:
        """Long stretches that a table left unmarked are not clips."""
        length_s = said.clip.end_s - said.clip.start_s
        return len(said.absent) == len(classes) and length_s <= 2 * (windowing.window_s or length_s)

    answers = [
        said for said in standing_answers(workspace, account, exported) if said.present or is_empty_clip(said)
    ]
    names = _distinct(f"{safe_name(said.clip.path.stem, 60)}_{said.clip.start_s:.3f}" for said in answers)
    rows, unread, trouble = [], dict[str, None](), cache(_trouble)
    with whole_folder(folder) as draft:
        for (clip, present, absent, unsure, *_), name in zip(answers, names, strict=True):
            files = {label: f"{folders[label]}/{name}.wav" for label in present or [None]}
            try:
                if reason := trouble(clip.recording):
                    raise audio.AudioError(clip.path, reason)
                _write(workspace, clip, [draft / file for file in files.values()])
            except audio.AudioError as error:
                unread[f"Clips left out: {error}"] = None
                continue
            # The copies of a clip with several classes each list them all.
            rows += [
                (
                    *(file, label, join_labels(absent), join_labels(unsure), clip.site, clip.clock),
                    *(clip.file, clip.path, clip.start_s, clip.end_s),
                )
                for file in files.values()
                for label in files
            ]
            exported.count += 1
        if not rows:
            raise EarmarkError(f"There are no clips to write. {next(iter(unread), 'Answer some first.')}")
        write_rows(draft / TABLE, _HEADER, rows)
    exported.notes += unread
    return exported


def safe_name(text: str, max_bytes: int = _MAX_NAME_BYTES) -> str:
    """A name for one file or folder that Windows, macOS and Linux all take.

    >>> safe_name("../dog: bark?"), safe_name("aux")
    ('_._dog_ bark_', '_aux')
    """
    short = unicodedata.normalize("NFC", text).encode(errors="replace")[:max_bytes].decode(errors="ignore")
    name = _UNSAFE.sub("_", short)
    return f"_{name}" if not name or _DEVICE.match(name) else name


def _distinct(texts: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Safe names that also differ where letter case is ignored."""
    uses, names = dict.fromkeys(taken, 1), []
    for name in map(safe_name, texts):
        base = name
        while name.casefold() in uses:
            uses[base.casefold()] += 1
            name = f"{base}-{uses[base.casefold()]}"
        uses[name.casefold()] = 1
        names.append(name)
    return names


def _write(workspace: Workspace, clip: Clip, paths: list[Path]) -> None:
    read = partial(audio.read, clip.path, channel=workspace.windowing.channel, cache=workspace.cache)
    starts = np.arange(clip.start_s, clip.end_s, _BLOCK_S).tolist()
    for path in paths:
        path.parent.mkdir(exist_ok=True)
    try:
        with soundfile.SoundFile(paths[0], "w", clip.recording.rate_hz, 1, "PCM_24") as sound:
            for start_s in starts:
                sound.write(read(start_s, min(start_s + _BLOCK_S, clip.end_s))[0])
    except soundfile.LibsndfileError as error:
        raise OSError(0, error.error_string) from error
    except audio.AudioError:
        paths[0].unlink()
        raise
    for copy in paths[1:]:
        shutil.copyfile(paths[0], copy)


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
