"""What a recording is: its true length, its fingerprint, and when it was made."""

import sys
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from earmark.audio.clock import Clock, read_clock
from earmark.audio.decoder import Decoder, SeekTable
from earmark.audio.errors import NO_SAMPLES, AudioError, blaming
from earmark.audio.faults import Meter, is_dead
from earmark.audio.headers import Header, HeaderTime
from earmark.audio.opening import open_audio
from earmark.audio.riff import Riff
from earmark.files import StrPath

MAX_DAYS = 100
_SHORTFALL_S = 0.1  # less than this is not worth a note
_FASTEST_RECORDER_HZ = 1_500_000


@dataclass(frozen=True)
class AudioInfo:
    """What `probe` finds. Times and the rate are the file's own, even if it is stored slowed."""

    duration_s: float  # of the audio that is really there
    rate_hz: int
    channels: int
    fingerprint: str
    clock: Clock | None
    note: str | None  # what is amiss with a file that can still be read
    header_time: HeaderTime | None = None
    expansion: float = 1.0  # how many times slower than life it is stored
    is_fingerprint_whole: bool = False  # whether it covers all of the audio, or only samples it
    seek_table: SeekTable | None = field(default=None, repr=False, compare=False)


def probe(path: StrPath) -> AudioInfo:
    """Examine a recording. This reads a few places of a WAV or FLAC file, and all of any other."""
    with open_audio(Path(path)) as (decoder, riff):
        return _examine(decoder, riff)


def probe_opening(path: Path, first_s: float, if_longer_s: float) -> AudioInfo | None:
    """Examine the first seconds of a recording as if they were all of it, which is quick for any file.

    Gives None unless the file seems to last more than `if_longer_s`.
    """
    with open_audio(path) as (decoder, riff):
        if decoder.rough_frames <= if_longer_s * decoder.rate_hz:
            return None
        decoder.end_at(round(first_s * decoder.rate_hz))
        decoder.claimed_frames = 0
        return _examine(decoder, riff)


def whole_fingerprint(path: StrPath) -> str:
    """Digest all of the audio, to tell apart two recordings that agree wherever `probe` looked."""
    with open_audio(Path(path)) as (decoder, _):
        return decoder.fingerprint(whole=True)


def has_sound(path: Path) -> bool:
    """Whether a file holds anything but silence or a flat line. It reads until it finds something."""
    with open_audio(path) as (decoder, _):
        for block in decoder.blocks(0, sys.maxsize):
            for channel in np.ascontiguousarray(block.T):
                meter = Meter(np.array([0]), np.array([len(channel)]))
                meter.add(channel, first=0)
                if not is_dead(meter.faults()).all():
                    return True
    return False


def began_as(path: Path, fingerprint: str, duration_s: float, size: int) -> bool:
    """Whether a file is what has grown from one with this fingerprint, length and size in bytes.

    That is so when the shorter one was still being copied or recorded.
    """
    with open_audio(path) as (decoder, _):
        decoder.end_at(round(duration_s * decoder.rate_hz))
        if decoder.fingerprint() == fingerprint:
            return True
    from earmark.audio.ffmpeg import FfmpegDecoder  # which reads what ends midway, in any format

    with (
        suppress(AudioError),
        blaming(path),
        path.open("rb", buffering=0) as file,
        closing(FfmpegDecoder(path, file, runs_on=True, size=size)) as cut_off,
    ):
        return cut_off.fingerprint() == fingerprint
    return False


def _examine(decoder: Decoder, riff: Riff) -> AudioInfo:
    path, duration_s = decoder.path, decoder.count_frames() / decoder.rate_hz
    if not duration_s:
        raise AudioError(path, NO_SAMPLES)
    if duration_s > MAX_DAYS * 86_400:
        raise AudioError(path, f"it claims to last more than {MAX_DAYS} days; if it does, split it")
    claimed_s = decoder.claimed_frames / decoder.rate_hz
    note = None
    if riff.runs_on:
        note = f"its header was never finished; all {duration_s:.1f} s were read"
    elif claimed_s - duration_s > max(_SHORTFALL_S, decoder.padding_frames / decoder.rate_hz):
        note = f"cut short: it holds {duration_s:.1f} s of the {claimed_s:.1f} s that its header claims"
    header = _header(decoder, riff)
    return AudioInfo(
        duration_s=duration_s,
        rate_hz=decoder.rate_hz,
        channels=decoder.channels,
        fingerprint=decoder.fingerprint(),
        clock=read_clock(path.name, header),
        note=note,
        header_time=header.time(),
        expansion=expansion_of(decoder, riff),
        is_fingerprint_whole=decoder.is_fingerprint_whole,
        seek_table=decoder.seek_table,
    )


def expansion_of(decoder: Decoder, riff: Riff) -> float:
    """How many times slower than life an open recording is stored."""
    # A file that has been put back to its real rate may keep its old header.
    expansion = _header(decoder, riff).expansion()
    return expansion if expansion * decoder.rate_hz <= _FASTEST_RECORDER_HZ else 1.0


def _header(decoder: Decoder, riff: Riff) -> Header:
    guano, wamd, bext = (riff.metadata.get(name, b"") for name in (b"guan", b"wamd", b"bext"))
    return Header(guano.decode(errors="replace"), wamd, decoder.comment, bext)
