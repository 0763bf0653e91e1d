"""Compressed and damaged files through FFmpeg. Time follows the stream's timestamps, as in a player."""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, dropwhile
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import av
import numpy as np

from earmark.audio.decoder import BLOCK_SAMPLES, Decoder, Samples, SeekTable, finite
from earmark.audio.errors import NOT_AUDIO, AudioError

# Only formats that hold their own audio: a playlist would have FFmpeg open other files, or addresses.
FORMATS = "aac,ac3,aiff,amr,ape,asf,au,avi,caf,eac3,flac,flv,matroska,mov,mp3,mpeg,mpegts,ogg,tta,w64,wav,wv"
# These have no timestamps, so the time at a byte is known only by counting the packets before it.
_BARE_STREAMS = ("aac", "ac3", "amr", "eac3", "mp3")
_SEEK_POINT_EVERY_S = 5
_COUNTED_S = 600  # a place this early is found by counting packets, without the table of the whole file
_RUN_UP_S = 1.0  # decoded and dropped before the start, so that the codec has settled
_OGG_PAGE_BYTES = 65_307  # at most
_GAP_S = 0.06  # a smaller jump in the timestamps is rounding; a larger one is lost audio
_PADDING_FRAMES = 4096  # the longest packet in common use, which is Apple Lossless's
# Before release 19, PyAV refuses a file whose tags are not UTF-8 without this option, which 19 removed.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}


def open_container(source: Any, options: dict[str, str]) -> Any:
    """Open a file-like `source` for reading with FFmpeg's `options`, whatever its tags' encoding."""
    return av.open(source, "r", options=options, **_ANY_TAGS)


class _Source:
    """A file as FFmpeg expects it: a seek to where a damaged index points fails, but does not raise.

    With a `size`, the file seems to end there.
    """

    def __init__(self, file: BinaryIO, size: int | None) -> None:
        self._file, self._size, self.tell = file, size, file.tell
        file.seek(0)

    def read(self, count: int) -> bytes:
        return self._file.read(count if self._size is None else max(0, min(count, self._size - self.tell())))

    def seek(self, offset: int, whence: int) -> int:
        try:
            if whence == os.SEEK_END and self._size is not None:
                return self._file.seek(self._size + offset)
            return self._file.seek(offset, whence)
        except OSError:
            return -1


class _Scan(NamedTuple):
    digest: str
    last_packet_frame: int
    seek_table: SeekTable


class FfmpegDecoder(Decoder):
    """`runs_on` reads a WAV file past the length in its header. `size` reads only that many bytes."""

    is_fingerprint_whole = True
    _block_samples = BLOCK_SAMPLES  # gathered before any are given

    def __init__(
        self,
        path: Path,
        file: BinaryIO,
        *,
        runs_on: bool = False,
        seek_table: SeekTable | None = None,
        size: int | None = None,
    ) -> None:
        self.path, self._file, self.seek_table, self._size = path, file, seek_table, size
        self._end_frame = sys.maxsize
        self._converters: dict[tuple[str, str], Any] = {}
        self._options = {"format_whitelist": FORMATS, "ignore_length": str(int(runs_on))}
        self._open()
        stream = self._stream
        self.rate_hz, self.channels = stream.codec_context.sample_rate, stream.codec_context.channels
        self.comment = self._container.metadata.get("comment", "")
        self._origin = stream.start_time or 0
        self._frames_per_tick = float(stream.time_base * self.rate_hz)
        self._bare = self._container.format.name in _BARE_STREAMS
        # A bare stream's length is a guess from its bit rate, unless an encoder's header set its start.
        guessed = runs_on or (self._bare and not self._origin)
        whole_s = (self._container.duration or 0) / av.time_base
        self.claimed_frames = 0 if guessed else round((stream.duration or 0) * self._frames_per_tick)
        self.rough_frames = self.claimed_frames or round(whole_s * self.rate_hz)
        self.padding_frames = 0 if stream.codec_context.name.startswith("pcm_") else _PADDING_FRAMES

    def blocks(self, start: int, stop: int) -> Iterator[Samples]:
        position = start
        for first, block in self._placed_blocks(start, stop):
            while position < min(first, stop):  # lost audio becomes silence, so later times stay true
                count = min(first, stop, position + BLOCK_SAMPLES // self.channels) - position
                yield np.zeros((count, self.channels), np.float32)
                position += count
            if len(block := block[position - first : max(0, stop - first)]):
                yield block
                position += len(block)

    def count_frames(self) -> int:
        last = self._scan.last_packet_frame
        for start in (last, max(0, last - 60 * self.rate_hz), 0):  # the last packets may not decode
            placed = self._placed_blocks(start, self._end_frame)
            if (end := max((first + len(block) for first, block in placed), default=0)) > 0:
                return min(end, self._end_frame)
        return 0

    def end_at(self, frame: int) -> None:
        self._end_frame = frame

    def fingerprint(self, *, whole: bool = False) -> str:
        # Of the packets, because a lossy decoder's last bits differ from one machine to another.
        return self._scan.digest

    def close(self) -> None:
        self._container.close()

    def _open(self) -> None:
        try:
            self._container = self._open_container()
        except (av.FFmpegError, ValueError) as error:
            raise AudioError(self.path, NOT_AUDIO) from error
        self._stream: Any = next(iter(self._container.streams.audio), None)
        self._at_start = True
        if self._stream is None or not self._stream.codec_context or not self._stream.codec_context.channels:
            silent_film = self._stream is None and self._container.streams.video
            self.close()
            raise AudioError(self.path, "it has no sound track" if silent_film else NOT_AUDIO)
        self._stream.codec_context.thread_count = 1

    def _open_container(self) -> Any:
        return open_container(_Source(self._file, self._size), self._options)

    def _rewind(self) -> None:
        if not self._at_start:
            self.close()
            self._open()

    def _packets(self) -> Iterator[Any]:
        """The packets from here to the end, or to where the container breaks."""
        self._at_start = False
        with suppress(av.FFmpegError, IndexError):  # PyAV's IndexError is a stream that appears midway
            for packet in self._container.demux(self._stream):
                if packet.size:
                    yield packet

    def _frame_at(self, timestamp: int) -> int:
        return round((timestamp - self._origin) * self._frames_per_tick)

    @cached_property
    def _scan(self) -> _Scan:
        """Read every packet, without decoding."""
        self._rewind()
        digest, last, points = hashlib.sha256(), self._origin, []
        step = _SEEK_POINT_EVERY_S * self.rate_hz / self._frames_per_tick
        next_point = step if self._bare else np.inf
        end = self._origin + self._end_frame / self._frames_per_tick
        for packet in self._packets():
            if (packet.pts or 0) >= end:
                break
            digest.update(packet)
            last = packet.pts or last
            if last >= next_point and packet.pos:
                points.append((last, packet.pos))
                next_point = last + step
        table = np.array(points, np.int64).reshape(-1, 2)
        self.seek_table = table if self._bare else None
        return _Scan(digest.hexdigest()[:32], max(0, self._frame_at(last)), table)

    def _packets_from(self, frame: int) -> Iterator[Any]:
        """The packets from a little before `frame`, with true timestamps."""
        if frame <= _SEEK_POINT_EVERY_S * self.rate_hz:
            self._rewind()
            return self._packets()
        target = self._origin + int((frame - _RUN_UP_S * self.rate_hz) / self._frames_per_tick)
        packets = self._seek_by_table(target) if self._bare else self._seek_by_time(target)
        if packets is None:
            self._rewind()
            packets = self._packets()
        return dropwhile(lambda packet: (packet.pts or 0) + (packet.duration or 0) < target, packets)

    def _seek_by_time(self, target: int) -> Iterator[Any] | None:
        # After a seek into the last page of an Ogg file, FFmpeg's timestamps are wrong.
        is_ogg = self._container.format.name == "ogg"
        last_page = self._container.size - _OGG_PAGE_BYTES if is_ogg else np.inf
        for earlier_s in (0, 15, 240):
            if (timestamp := target - earlier_s * self.rate_hz / self._frames_per_tick) < self._origin:
                break
            with suppress(av.FFmpegError):
                self._at_start = False
                self._container.seek(int(timestamp), stream=self._stream)
                first = next(packets := self._packets(), None)
                if (
                    first is not None
                    and first.pts is not None
                    and first.pts <= target
                    and (first.pos or 0) < last_page
                ):
                    return chain([first], packets)
        return None

    def _seek_by_table(self, target: int) -> Iterator[Any] | None:
        def restamped(timestamp: int) -> Iterator[Any]:
            for packet in self._packets():
                packet.pts = packet.dts = timestamp
                timestamp += packet.duration or 0
                yield packet

        if self.seek_table is None and self._frame_at(target) < _COUNTED_S * self.rate_hz:
            return None
        table = self._scan.seek_table if self.seek_table is None else self.seek_table
        if passed := np.searchsorted(table[:, 0], target, "right"):
            timestamp, offset = table[passed - 1].tolist()
            with suppress(av.FFmpegError):
                self._container.seek(offset, unsupported_byte_offset=True)
                return restamped(timestamp)
        return None

    def _decoded(self, start: int) -> Iterator[Any]:
        packets = self._packets_from(start)
        codec = self._stream.codec_context
        for packet in chain(packets, [None]):  # None drains the codec
            try:  # noqa: SIM105 (`suppress` costs as much as a small packet)
                yield from codec.decode(packet)
            except av.FFmpegError:
                pass

    def _placed_blocks(self, start: int, stop: int = sys.maxsize) -> Iterator[tuple[int, Samples]]:
        """Give unbroken runs of samples that cover `start` to `stop`, each with its first frame."""
        run, first, end = av.AudioFifo(), 0, -np.inf
        gap, full = _GAP_S * self.rate_hz, self._block_samples // self.channels
        shape = None
        for piece in self._decoded(start):
            stamped = max(end, 0) if piece.pts is None else self._frame_at(piece.pts)
            jumped = stamped > end + gap
            new_shape = (piece.rate, piece.layout.nb_channels, piece.format.name)
            if jumped or new_shape != shape or end - first >= full:
                if run.samples:
                    yield first, self._as_samples(run.read())
                end = stamped if jumped else end
                run, first, shape = av.AudioFifo(), round(end), new_shape
            piece.pts = None
            with suppress(ValueError):
                run.write(piece)
                end += piece.samples * self.rate_hz / piece.rate
            if end >= stop:
                break
        if run.samples:
            yield first, self._as_samples(run.read())

    def _as_samples(self, run: Any) -> Samples:
        """Convert to floats in the file's first rate and channels: joined files can change them midway."""
        try:
            pieces = self._converted(run)
        except (av.FFmpegError, ValueError) as error:
            raise AudioError(self.path, NOT_AUDIO) from error
        flat = np.concatenate([np.empty(0, np.float32), *(piece.to_ndarray().ravel() for piece in pieces)])
        samples = finite(np.asarray(flat, np.float32).reshape(-1, run.layout.nb_channels))
        if samples.shape[1] != self.channels:
            return np.repeat(samples.mean(axis=1, keepdims=True), self.channels, axis=1)
        return samples

    def _converted(self, run: Any) -> list[Any]:
        """Making a converter costs more than a short run does, so one that holds nothing back is kept."""
        if run.rate != self.rate_hz:
            converter = av.AudioResampler("flt", run.layout, self.rate_hz)
            return [*converter.resample(run), *converter.resample(None)]
        shape = run.layout.name, run.format.name
        if shape not in self._converters:
            self._converters[shape] = av.AudioResampler("flt", run.layout, self.rate_hz)
        return list(self._converters[shape].resample(run))
