"""Read any part of a recording as one channel at any rate."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import soxr

from earmark.audio.decoder import Decoder, Samples
from earmark.audio.errors import AudioError
from earmark.audio.faults import Meter
from earmark.audio.mixing import averaged, frames_to_mix
from earmark.audio.opening import open_audio
from earmark.audio.seek_tables import load_seek_table, save_seek_table
from earmark.files import StrPath

_MARGIN_S = 0.04  # read on each side for the resampler; a whole number of samples at the usual rates
_ENDLESS_S = 1e10


def read(
    path: StrPath,
    start_s: float = 0.0,
    end_s: float | None = None,
    *,
    rate_hz: int | None = None,
    channel: int | None = None,
    speed: float = 1.0,
    cache: Path | None = None,
) -> tuple[Samples, int]:
    """Give mono samples, fewer if the file ends first, and the rate at which to play them at `speed`.

    Times are seconds in the file. Channels count from 1, and are averaged if none is chosen. `cache` is a
    folder that remembers where each moment of a long MP3 lies.
    """
    path = Path(path)
    known = load_seek_table(cache, path) if cache else None
    with open_audio(path, known) as (decoder, _):
        rate_hz = rate_hz or max(1, round(decoder.rate_hz * speed))
        (samples,) = read_from(decoder, start_s, end_s, rates_hz=[rate_hz], channel=channel, speed=speed)
        if cache and known is None:
            save_seek_table(cache, path, decoder.seek_table)
    return samples, rate_hz


def read_from(
    decoder: Decoder,
    start_s: float,
    end_s: float | None,
    *,
    rates_hz: Sequence[int],
    channel: int | None,
    speed: float,
    meter: Meter | None = None,
) -> list[Samples]:
    """As `read`, from an open recording, at each of several rates. A `meter` sees the file's own samples."""
    start_s = max(0.0, start_s)
    heard_hz = decoder.rate_hz * speed
    is_resampled = any(rate_hz != heard_hz for rate_hz in rates_hz)
    margin = round(_MARGIN_S * max(1, speed) * decoder.rate_hz) if is_resampled else 0
    heard_s = _ENDLESS_S if end_s is None else max(0, end_s - start_s) / speed
    start = round(start_s * decoder.rate_hz)
    first, stop = max(0, start - margin), start + round(heard_s * heard_hz)
    resamplers = [Resampler(heard_hz, rate_hz) for rate_hz in rates_hz]
    outputs: list[list[Samples]] = [[] for _ in rates_hz]
    for position, block in mono_blocks(decoder, first, stop + margin + 1, channel):
        if meter:
            meter.add(block, position)
        for resampler, output in zip(resamplers, outputs, strict=True):
            output.append(resampler.push(block))
    wanted = []
    for rate_hz, resampler, output in zip(rates_hz, resamplers, outputs, strict=True):
        skip = round((start - first) * rate_hz / heard_hz)
        wanted.append(np.concatenate([*output, resampler.finish()])[skip : skip + round(heard_s * rate_hz)])
    return wanted


def mono_blocks(
    decoder: Decoder, start: int, stop: int, channel: int | None
) -> Iterator[tuple[int, Samples]]:
    """One channel's samples from frame `start` to `stop`, in blocks, each with its first frame."""
    if channel is not None and not 1 <= channel <= decoder.channels:
        raise AudioError(decoder.path, f"it has no channel {channel}, only {decoder.channels}")
    is_mixed = channel is None and decoder.channels > 1
    position, last = frames_to_mix(start, stop, decoder.rate_hz) if is_mixed else (start, stop)
    for block in mono(decoder.blocks(position, last), decoder.rate_hz, decoder.channels, channel):
        if len(wanted := block[max(0, start - position) : max(0, stop - position)]):
            yield max(start, position), wanted
        position += len(block)


def mono(blocks: Iterable[Samples], rate_hz: int, channels: int, channel: int | None) -> Iterator[Samples]:
    """Blocks of frames by channels as one channel: the chosen one, from 1, or else their average."""
    if channel is None and channels > 1:
        return averaged(blocks, rate_hz)
    return (np.ascontiguousarray(block[:, (channel or 1) - 1]) for block in blocks)


class Resampler:
    """Changes the rate of mono samples block by block. Between equal rates it changes nothing."""

    def __init__(self, from_hz: float, to_hz: float) -> None:
        self._stream = None if from_hz == to_hz else soxr.ResampleStream(from_hz, to_hz, 1, "float32", "HQ")

    def push(self, block: Samples, *, last: bool = False) -> Samples:
        """The samples that are ready once this block is in."""
        return block if self._stream is None else self._stream.resample_chunk(block, last=last)

    def finish(self) -> Samples:
        """The samples that were still held back."""
        return self.push(np.empty(0, np.float32), last=True)
