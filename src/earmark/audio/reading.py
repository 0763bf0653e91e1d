"""Read any part of a recording as one channel at any rate."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import soxr

from earmark.audio.decoder import Decoder, Samples
from earmark.audio.errors import AudioError
from earmark.audio.opening import open_audio
from earmark.audio.seek_tables import load_seek_table, save_seek_table
from earmark.files import StrPath

_MARGIN_S = 0.04  # read on each side for the resampler; a whole number of samples at the usual rates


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

    Times are real seconds. Channels count from 1, and are averaged if none is chosen. `cache` is a
    folder that remembers where each moment of a long MP3 lies.
    """
    path = Path(path)
    known = load_seek_table(cache, path) if cache else None
    with open_audio(path, known) as (decoder, _):
        rate_hz = rate_hz or max(1, round(decoder.rate_hz * speed))
        samples = read_from(decoder, start_s, end_s, rate_hz=rate_hz, channel=channel, speed=speed)
        if cache and known is None:
            save_seek_table(cache, path, decoder.seek_table)
    return samples, rate_hz


def read_from(
    decoder: Decoder, start_s: float, end_s: float | None, *, rate_hz: int, channel: int | None, speed: float
) -> Samples:
    if channel is not None and not 1 <= channel <= decoder.channels:
        raise AudioError(decoder.path, f"it has no channel {channel}, only {decoder.channels}")
    start_s = max(0.0, start_s)
    heard_hz = decoder.rate_hz * speed
    margin = 0 if heard_hz == rate_hz else round(_MARGIN_S * max(1, speed) * decoder.rate_hz)
    start = round(start_s * decoder.rate_hz)
    length = sys.maxsize // 2 if end_s is None else max(0, round((end_s - start_s) / speed * rate_hz))
    stop = start + round(length * heard_hz / rate_hz)
    first = max(0, start - margin)
    blocks: Iterable[Samples] = (_mono(block, channel) for block in decoder.blocks(first, stop + margin))
    if heard_hz != rate_hz:
        blocks = _resampled(blocks, heard_hz, rate_hz)
    skip = round((start - first) * rate_hz / heard_hz)
    return np.concatenate([np.empty(0, np.float32), *blocks])[skip : skip + length]


def _mono(block: Samples, channel: int | None) -> Samples:
    channels = block.shape[1]
    if channel or channels == 1:
        return np.ascontiguousarray(block[:, (channel or 1) - 1])
    total: Samples = block[:, 0] + block[:, 1]  # far quicker than a mean along a short axis
    for other in range(2, channels):
        total += block[:, other]
    total /= channels
    return total


def _resampled(blocks: Iterable[Samples], from_hz: float, to_hz: float) -> Iterator[Samples]:
    stream = soxr.ResampleStream(from_hz, to_hz, 1, "float32", "HQ")
    for block in blocks:
        yield stream.resample_chunk(block)
    yield stream.resample_chunk(np.empty(0, np.float32), last=True)
