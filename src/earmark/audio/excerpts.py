"""Read many short stretches of one recording, decoding each moment once."""

from collections import OrderedDict
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from earmark.audio.decoder import Decoder, Samples
from earmark.audio.errors import blaming
from earmark.audio.opening import open_audio
from earmark.audio.reading import mono_blocks
from earmark.audio.seek_tables import load_seek_table

_BLOCK_SAMPLES = 1 << 13
_KEPT_BLOCKS = 1 << 11  # 64 MB


class RecordingAudio:
    """A `ReadAudio` for a file, which it opens at the first read. Use it in a `with` block.

    Channels count from 1, and are averaged if none is chosen. `cache` is as for `read`.
    """

    def __init__(self, path: Path, channel: int | None = None, cache: Path | None = None) -> None:
        self._path, self._channel, self._cache = path, channel, cache
        self._open = ExitStack()
        self._blocks: OrderedDict[int, Samples] = OrderedDict()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def __call__(self, start_s: float, end_s: float) -> tuple[Samples, int]:
        """Samples at the file's own rate, fewer if it ends first, and that rate. Raises `AudioError`."""
        rate_hz = self._decoder.rate_hz
        start, stop = round(max(0.0, start_s) * rate_hz), round(end_s * rate_hz)
        wanted = range(start // _BLOCK_SAMPLES, -(-stop // _BLOCK_SAMPLES))
        if missing := [block for block in wanted if block not in self._blocks]:
            self._decode(missing[0], missing[-1] + 1)
        for block in wanted:
            self._blocks.move_to_end(block)
        samples = np.concatenate([np.empty(0, np.float32), *(self._blocks[block] for block in wanted)])
        while len(self._blocks) > _KEPT_BLOCKS:
            self._blocks.popitem(last=False)
        offset = wanted.start * _BLOCK_SAMPLES
        return samples[start - offset : stop - offset], rate_hz

    @cached_property
    def _decoder(self) -> Decoder:
        seek_table = load_seek_table(self._cache, self._path) if self._cache else None
        decoder, _ = self._open.enter_context(open_audio(self._path, seek_table))
        return decoder

    def _decode(self, first: int, stop: int) -> None:
        with blaming(self._path):
            parts = mono_blocks(self._decoder, first * _BLOCK_SAMPLES, stop * _BLOCK_SAMPLES, self._channel)
            samples = np.concatenate([np.empty(0, np.float32), *(part for _, part in parts)])
        for at, block in enumerate(range(first, stop)):
            self._blocks[block] = samples[at * _BLOCK_SAMPLES : (at + 1) * _BLOCK_SAMPLES].copy()
