"""What a recording is: its true length, its fingerprint, and when it was made."""

from dataclasses import dataclass, field
from pathlib import Path

from earmark.audio.clock import Clock, read_clock
from earmark.audio.decoder import SeekTable
from earmark.audio.errors import NO_SAMPLES, AudioError
from earmark.audio.opening import open_audio
from earmark.files import StrPath

MAX_DAYS = 100
_SHORTFALL_S = 0.1  # less than this is an encoder's padding


@dataclass(frozen=True)
class AudioInfo:
    duration_s: float  # of the audio that is really there
    rate_hz: int
    channels: int
    fingerprint: str
    clock: Clock | None
    note: str | None  # what is amiss with a file that can still be read
    seek_table: SeekTable | None = field(default=None, repr=False, compare=False)


def probe(path: StrPath) -> AudioInfo:
    """Examine a recording. This reads a few places of a WAV or FLAC file, and all of any other."""
    path = Path(path)
    with open_audio(path) as (decoder, riff):
        duration_s = decoder.count_frames() / decoder.rate_hz
        if not duration_s:
            raise AudioError(path, NO_SAMPLES)
        if duration_s > MAX_DAYS * 86_400:
            raise AudioError(path, f"it claims to last more than {MAX_DAYS} days; if it does, split it")
        claimed_s = decoder.claimed_frames / decoder.rate_hz
        note = None
        if riff.runs_on:
            note = f"its header was never finished; all {duration_s:.1f} s were read"
        elif claimed_s - duration_s > _SHORTFALL_S:
            note = f"cut short: it holds {duration_s:.1f} s of the {claimed_s:.1f} s that its header claims"
        clock = read_clock(path.name, guano=riff.guano, comment=decoder.comment)
        fingerprint = decoder.fingerprint()
        return AudioInfo(
            duration_s, decoder.rate_hz, decoder.channels, fingerprint, clock, note, decoder.seek_table
        )


def whole_fingerprint(path: StrPath) -> str:
    """Digest all of the audio, to tell apart two recordings that agree wherever `probe` looked."""
    with open_audio(Path(path)) as (decoder, _):
        return decoder.fingerprint(whole=True)
