"""WAV, FLAC and their kin through libsndfile, which is quick to start and seeks to the sample."""

import hashlib
import re
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soundfile

from earmark.audio.decoder import BLOCK_SAMPLES, Decoder, Samples, finite

SIGNATURES = (b"RIFF", b"RIFX", b"RF64", b"riff", b"FORM", b"fLaC", b"caff", b".snd", b"NIST")
_TRAILING_TAG_BYTES = 4096
_PROBE_FRAMES = 1024
_PROBE_EVERY_S = 4
_PROBES = (3, 16)


class SndfileDecoder(Decoder):
    """Raises `soundfile.SoundFileError` for a file that libsndfile cannot read to its end."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self.path = path
        file.seek(0)
        # On Windows, libsndfile need not share Python's table of descriptors.
        source = file if sys.platform == "win32" else file.fileno()
        self._sound = sound = soundfile.SoundFile(source, closefd=False)
        self.rate_hz, self.channels, self.comment = sound.samplerate, sound.channels, sound.comment
        self._frames: int = sound.frames
        self.claimed_frames = self.rough_frames = self._frames
        try:
            if not sound.seekable() or sound.subtype.startswith("MPEG"):
                raise soundfile.SoundFileError
            if sound.format == "FLAC":  # its header's length is only a claim
                sound.seek(max(0, sound.frames - 1))
                if not len(sound.read(1)) or file.tell() < path.stat().st_size - _TRAILING_TAG_BYTES:
                    raise soundfile.SoundFileError
            elif sound.format == "AIFF" and (claim := re.search(r"Frames +: (\d+)", sound.extra_info)):
                self.claimed_frames = int(claim[1])
        except soundfile.SoundFileError:
            sound.close()
            raise

    def blocks(self, start: int, stop: int) -> Iterator[Samples]:
        stop = min(stop, self._frames)
        try:
            if start < stop:
                self._sound.seek(start)
            while start < stop and len(
                block := self._read(min(stop - start, BLOCK_SAMPLES // self.channels))
            ):
                yield block
                start += len(block)
        except soundfile.SoundFileError:  # FFmpeg steps over damage, where libsndfile gives up
            from earmark.audio.ffmpeg import FfmpegDecoder

            with self.path.open("rb") as file, closing(FfmpegDecoder(self.path, file)) as decoder:
                yield from decoder.blocks(start, stop)

    def count_frames(self) -> int:
        return self._frames

    def end_at(self, frame: int) -> None:
        self._frames = min(self._frames, frame)

    def fingerprint(self, *, whole: bool = False) -> str:
        digest = hashlib.sha256(f"{self._frames} {self.rate_hz} {self.channels}".encode())
        probes = [] if whole else list(self._probes())
        # Digital silence is the same in every file, so it tells nothing about the rest of this one.
        if whole or any((probe == probe[0]).all() for probe in probes):
            for block in self.blocks(0, self._frames):
                digest.update(block.data)
        for probe in probes:
            digest.update(probe.data)
        return digest.hexdigest()[:32]

    def close(self) -> None:
        self._sound.close()

    def _probes(self) -> Iterator[Samples]:
        count = min(max(self._frames // (_PROBE_EVERY_S * self.rate_hz), _PROBES[0]), _PROBES[1])
        for place in range(count):
            start = self._frames * (2 * place + 1) // (2 * count)
            yield from self.blocks(start, start + _PROBE_FRAMES)

    def _read(self, frames: int) -> Samples:
        if self._sound.subtype == "PCM_16":  # NumPy converts several times faster than libsndfile
            samples: Samples = self._sound.read(frames, "int16", always_2d=True) * np.float32(2**-15)
            return samples
        return finite(self._sound.read(frames, "float32", always_2d=True))
