"""Decode audio from a pipe as it arrives: WAV of unknown length, or any container that needs no seeking."""

import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from earmark.audio.decoder import Samples
from earmark.audio.errors import AudioError
from earmark.audio.ffmpeg import FORMATS, FfmpegDecoder, open_container
from earmark.audio.opening import RATES_HZ
from earmark.audio.riff import Riff, read_riff

_PIPED_FORMATS = "dts,loas,nut,sox,truehd,voc"  # beside those of files
_BLOCK_S = 0.1
_LONGEST_HEADER_BYTES = 1 << 20
_TRAILING_CHUNKS = (b"LIST", b"guan", b"wamd", b"bext", b"iXML", b"id3 ", b"ID3 ", b"cue ", b"JUNK", b"_PMX")


class PipeDecoder(FfmpegDecoder):
    """Reads a stream once, from start to end. Lost audio becomes silence, as in a file."""

    def __init__(self, stream: BinaryIO, name: str) -> None:
        """`name` is what errors call the stream."""
        self._pipe = _Pipe(stream)
        if not self._pipe.head:
            raise AudioError(Path(name), "nothing came through it; check the command that feeds it")
        self.riff = self._pipe.riff
        super().__init__(Path(name), stream, runs_on=True)
        if not RATES_HZ[0] <= self.rate_hz <= RATES_HZ[1]:
            raise AudioError(self.path, f"its header is damaged: it gives a rate of {self.rate_hz} Hz")
        self._block_samples = max(1, round(_BLOCK_S * self.rate_hz)) * self.channels

    def __iter__(self) -> Iterator[Samples]:
        """Blocks of frames by channels, until the stream ends."""
        return self.blocks(0, sys.maxsize)

    def _open_container(self) -> Any:
        # FFmpeg would otherwise listen for some seconds before it gave the first samples.
        options = {"format_whitelist": f"{FORMATS},{_PIPED_FORMATS}", "analyzeduration": "500000"}
        if self._pipe.is_wav:
            options |= {"max_probe_packets": "1", "max_size": "4096"}
        return open_container(self._pipe, self._options | options)


class _Pipe:
    """A stream as FFmpeg reads it. A WAV's stated length counts only if a known chunk comes after it."""

    def __init__(self, stream: BinaryIO) -> None:
        # A buffered stream's `read` waits for all that is asked for, and its `read1` for any of it.
        self._read = getattr(stream, "read1", stream.read)
        self.head = b""
        self._position = 0
        self._audio_end: int | None = None
        self.riff = Riff()
        self._peek(12)
        self.is_wav = self.head[:4] in (b"RIFF", b"RF64", b"BW64") and self.head[8:12] == b"WAVE"
        while self.is_wav and not self.riff.present_bytes and len(self.head) < _LONGEST_HEADER_BYTES:
            if not self._peek(len(self.head) + 1):
                break
            self.riff = read_riff(io.BytesIO(self.head))
        if self.riff.declared_bytes:
            self._audio_end = len(self.head) - self.riff.present_bytes + self.riff.declared_bytes

    def read(self, size: int) -> bytes:
        if self._position == self._audio_end:
            self._peek(5)
            if self.head.removeprefix(b"\0").startswith(_TRAILING_CHUNKS) or len(self.head) < 5:
                return b""
            self._audio_end = None
        if self._audio_end is not None:
            size = min(size, self._audio_end - self._position)
        self._peek(1)
        data, self.head = self.head[:size], self.head[size:]
        self._position += len(data)
        return data

    def _peek(self, size: int) -> bool:
        """Hold at least so many unread bytes in `head`. False if the stream ends first."""
        while len(self.head) < size:
            if not (more := self._read(1 << 16)):
                return False
            self.head += more
        return True
