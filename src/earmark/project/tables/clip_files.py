"""One exported clip: a name that every system takes, and a WAV file that says when it starts."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from earmark import audio
from earmark.project.core.clip import Clip

_BLOCK_S = 60
_MAX_NAME_BYTES = 80
_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^[-=+@. ]|[. ]$')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)", re.IGNORECASE)


def safe_name(text: str, max_bytes: int = _MAX_NAME_BYTES) -> str:
    """A name for one file or folder that Windows, macOS and Linux all take.

    >>> safe_name("../dog: bark?"), safe_name("aux")
    ('_._dog_ bark_', '_aux')
    """
    short = unicodedata.normalize("NFC", text).encode(errors="replace")[:max_bytes].decode(errors="ignore")
    name = _UNSAFE.sub("_", short)
    return f"_{name}" if not name or _DEVICE.match(name) else name


def distinct_names(texts: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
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


def clip_name(clip: Clip) -> str:
    """Its site, its own clock time and its second in the recording; with no clock, the recording's name.

    A stamp in the recording's name is never kept, since any program would take it for the clip's start.
    """
    if clip.clock:
        source = f"{safe_name(clip.site or 'clip', 40)}_{clip.clock:%Y%m%d_%H%M%S}"
    elif clip.recording.clock_source:  # it has a stamp, but its sounds have no clock time
        source = f"{safe_name(clip.site or 'clip', 40)}_recording{clip.recording.id}"
    else:
        source = safe_name(clip.path.stem, 60)
    return f"{source}_at{clip.start_s:.3f}s"


def write_clip(clip: Clip, path: Path, *, channel: int | None = None, cache: Path | None = None) -> None:
    """Write mono WAV at the recording's rate: 24-bit, or float where that would cut a peak off."""

    @lru_cache(maxsize=1)
    def block(start_s: float) -> NDArray[np.float32]:
        end_s = min(start_s + _BLOCK_S, clip.end_s)
        return audio.read(clip.path, start_s, end_s, channel=channel, cache=cache)[0]

    starts = np.arange(clip.start_s, clip.end_s, _BLOCK_S).tolist()
    is_loud = any(np.abs(block(start_s)).max(initial=0) > 1 for start_s in starts)
    try:
        with soundfile.SoundFile(
            path, "w", clip.recording.rate_hz, 1, "FLOAT" if is_loud else "PCM_24"
        ) as sound:
            for start_s in starts:
                sound.write(block(start_s))
    except soundfile.LibsndfileError as error:
        raise OSError(0, error.error_string) from error
    audio.stamp_wav(path, clip.clock, source=clip.file, expansion=clip.recording.expansion)
