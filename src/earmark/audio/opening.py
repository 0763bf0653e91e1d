"""Open a recording with the decoder that suits its content, whatever its name says."""

import os
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import soundfile

from earmark.audio.decoder import Decoder, SeekTable
from earmark.audio.errors import NOT_AUDIO, AudioError, blaming
from earmark.audio.riff import Riff, read_riff
from earmark.audio.sndfile import SIGNATURES, SndfileDecoder

RATES_HZ = (50, 5_000_000)


@contextmanager
def open_audio(path: Path, seek_table: SeekTable | None = None) -> Iterator[tuple[Decoder, Riff]]:
    """Give a decoder, and what the chunks say if it is a WAV file. Raises `AudioError`."""
    with blaming(path):
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise AudioError(path, "it is not a file")
        if not status.st_size:
            raise AudioError(path, "the file is empty (0 bytes); copy it from the recorder again")
        # Opened by descriptor, the file has no name for a decoder to guess its format from.
        with os.fdopen(os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0)), "rb", buffering=0) as file:
            riff = read_riff(file)
            with closing(_decoder(path, file, riff, seek_table)) as decoder:
                if not RATES_HZ[0] <= decoder.rate_hz <= RATES_HZ[1]:
                    raise AudioError(path, f"its header is damaged: it gives a rate of {decoder.rate_hz} Hz")
                yield decoder, riff


def _decoder(path: Path, file: BinaryIO, riff: Riff, seek_table: SeekTable | None) -> Decoder:
    file.seek(0)
    if file.read(4) in SIGNATURES and not riff.runs_on:
        with suppress(soundfile.SoundFileError):
            decoder = SndfileDecoder(path, file)
            if riff.declared_bytes > riff.present_bytes > 0:
                decoder.claimed_frames = decoder.claimed_frames * riff.declared_bytes // riff.present_bytes
            return decoder
    if riff.overruns:  # FFmpeg would set aside all the memory that it claims, and then fail
        raise AudioError(path, NOT_AUDIO)
    from earmark.audio.ffmpeg import FfmpegDecoder  # slow to import, and most surveys never need it

    return FfmpegDecoder(path, file, runs_on=riff.runs_on, seek_table=seek_table)
