"""Find the recordings below some paths, without waiting for the whole tree."""

import os
import re
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from earmark.audio.errors import AudioError, from_os_error
from earmark.errors import EarmarkError
from earmark.files import StrPath

# A file named like this is tried, and reported if it fails. Any other is tried if it begins like audio.
SUFFIXES = frozenset(
    {".3ga", ".3gp", ".aac", ".ac3", ".aif", ".aifc", ".aiff", ".amr", ".ape", ".au", ".bwf", ".caf", ".flac"}
    | {".m4a", ".mka", ".mp2", ".mp3", ".oga", ".ogg", ".opus", ".rf64", ".w64", ".wav", ".wave", ".webm"}
    | {".w4v", ".wac", ".wma", ".wv"}
)
_SIGNATURE = re.compile(
    rb"(RIFF|RIFX|RF64|BW64)....(WAVE|AVI )|riff\x2e\x91|FORM....AIF|fLaC[\x00\x80]|OggS\x00|caff\x00"
    rb"|\.snd\x00|ID3[\x02-\x04]|#!AMR|wvpk|NIST_1A|\x1a\x45\xdf\xa3|\x30\x26\xb2\x75"
    rb"|....ftyp(?!hei|mif1|msf1|avi[fs]|crx )"  # MP4, less the photographs in the same container
    rb"|\xff[\xe2\xe3\xf0-\xf5\xf8-\xfd]",  # an MPEG or AAC frame
    re.DOTALL,
)
_SYSTEM_FOLDERS = ("$RECYCLE.BIN", "System Volume Information", "__MACOSX", "@eaDir", "lost+found")
_MAX_DEPTH = 100


def find_recordings(
    paths: StrPath | Iterable[StrPath],
    *,
    mixed: bool = False,
    on_error: Callable[[AudioError], None] | None = None,
) -> Iterator[Path]:
    """Give each file that is named, and the audio files below each folder, as absolute paths.

    They come in order of name, or if `mixed` in a fixed order that takes from every folder in turn.
    A folder that cannot be listed is an error, unless there is an `on_error` to take it.
    """
    seen: set[str] = set()

    def walk(folder: str, depth: int) -> Iterator[Path]:
        try:
            if (real := os.path.realpath(folder)) in seen:
                return
            seen.add(real)
            if depth > _MAX_DEPTH:
                raise OSError(f"it is more than {_MAX_DEPTH} folders deep")
            with os.scandir(folder) as listing:
                entries = [e for e in listing if not e.name.startswith(".") and e.name not in _SYSTEM_FOLDERS]
        except OSError as error:
            if on_error is None:
                raise from_os_error(Path(folder), error) from error
            on_error(from_os_error(Path(folder), error))
            return
        entries.sort(key=lambda entry: entry.name)
        if mixed:
            # Names sort by site or by time, so the first few would be a poor sample of a large folder.
            files = sorted((e for e in entries if not _is_folder(e)), key=_scrambled)
            below = [walk(entry.path, depth + 1) for entry in entries if _is_folder(entry) and is_own(entry)]
            yield from _in_turn([(Path(entry.path) for entry in files if _is_audio(entry)), *below])
            return
        for entry in entries:
            if _is_folder(entry):
                yield from walk(entry.path, depth + 1) if is_own(entry) else ()
            elif _is_audio(entry):
                yield Path(entry.path)

    def is_own(folder: os.DirEntry[str]) -> bool:
        """A link is followed unless it leads to a place that is walked anyway, or back above one."""
        if not folder.is_symlink():
            return True
        target = Path(folder.path).resolve()
        return not any(target.is_relative_to(root) or root.is_relative_to(target) for root in real_roots)

    roots = existing_paths(paths)
    real_roots = [root.resolve() for root in roots if root.is_dir()]
    walks = [walk(str(root), 0) if root.is_dir() else iter([root]) for root in roots]
    return _in_turn(walks) if mixed else (path for found in walks for path in found)


def existing_paths(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    """Make the user's paths absolute, and refuse one that leads nowhere."""
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    absolute = [Path(os.path.abspath(Path(path).expanduser())) for path in given]  # noqa: PTH100 (keeps links)
    for path in absolute:
        if not os.path.lexists(path):
            raise EarmarkError(f"There is no file or folder at {path}. Check the name, and its drive.")
    return absolute


def _is_folder(entry: os.DirEntry[str]) -> bool:
    with suppress(OSError):  # a link that loops
        return entry.is_dir()
    return False


def _is_audio(entry: os.DirEntry[str]) -> bool:
    if entry.name[entry.name.rfind(".") :].lower() in SUFFIXES:
        return True
    with suppress(OSError):
        if entry.is_file():
            with Path(entry.path).open("rb", buffering=0) as file:
                return bool(_SIGNATURE.match(file.read(16)))
    return False


def _scrambled(entry: os.DirEntry[str]) -> int:
    return zlib.crc32(os.fsencode(entry.name))


def _in_turn(walks: Iterable[Iterator[Path]]) -> Iterator[Path]:
    waiting = deque(walks)
    while waiting:
        walk = waiting.popleft()
        if path := next(walk, None):
            waiting.append(walk)
            yield path
