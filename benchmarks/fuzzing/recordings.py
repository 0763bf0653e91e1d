"""Recordings: their chunks, their sound, and the names and text that give a time or a site."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePosixPath

import av
import numpy as np
import soundfile

from benchmarks.fuzzing import Target
from earmark import audio

_RATE_HZ = 8000
_COMMENT = "Recorded at 19:31:30 03/09/2024 (UTC-3:30) by AudioMoth 24E1"
_GUANO = "GUANO|Version:1.0\nTimestamp:2024-09-03T19:31:30+01:00\nOriginal Filename:20240903_193130T.WAV\n"


def _tone(seconds: int) -> np.ndarray:
    return (0.3 * np.sin(np.arange(seconds * _RATE_HZ) ** 1.1)).astype(np.float32)


def _wavs(folder: Path) -> Iterator[Path]:
    kinds = [("PCM_16", "FILE", "WAV"), ("PCM_24", "BIG", "WAV"), ("FLOAT", "FILE", "RF64")]
    for subtype, endian, container in [*kinds, ("MS_ADPCM", "FILE", "WAV"), ("PCM_U8", "FILE", "WAVEX")]:
        path = folder / f"{subtype}.wav"
        with soundfile.SoundFile(path, "w", _RATE_HZ, 1, subtype, endian, container) as sound:
            sound.comment = _COMMENT
            sound.write(_tone(1))
        with path.open("ab") as file:
            file.write(b"guan" + len(_GUANO).to_bytes(4, "little") + _GUANO.encode())
        yield path


def _compressed(folder: Path) -> Iterator[Path]:
    codecs = {"flac": "flac", "mp3": "libmp3lame", "m4a": "aac", "aac": "aac", "caf": "alac"}
    for suffix, codec in (codecs | {"webm": "libopus", "ogg": "libopus", "aiff": "pcm_s16be"}).items():
        with av.open(str(path := folder / f"take.{suffix}"), "w") as output:
            stream = output.add_stream(codec, _RATE_HZ, layout="mono")
            frame = av.AudioFrame.from_ndarray(_tone(8)[None], "flt", "mono")
            frame.rate, frame.pts = _RATE_HZ, 0
            output.mux([*stream.encode(frame), *stream.encode(None)])
        yield path


def _listen(path: Path) -> None:
    info = audio.probe(path)
    for stretch in islice(audio.stretches(path, info, audio.Windowing()), 1):
        samples, starts, length = stretch.read(16_000)
        assert np.isfinite(samples).all() and 0 <= starts.min() <= starts.max() <= len(samples) - length
    assert np.isfinite(audio.read(path, info.duration_s - 1, info.duration_s, rate_hz=16_000)[0]).all()


def _texts(folder: Path) -> Iterator[Path]:
    names = "s/2024/05/31/pond/20240531T223911+1000_a.wav\ns/May 2024/ridge/5E8860BC.WAV\ns/1-2-24/fen/a.wav"
    for number, text in enumerate([_COMMENT, _GUANO, names]):
        (path := folder / f"{number}.txt").write_text(text)
        yield path


def _place(path: Path) -> None:
    text = path.read_text(errors="surrogateescape")
    files = [PurePosixPath(line[:4096]) for line in text.splitlines()]  # no system allows a longer path
    audio.sites_of(file.parent for file in files)
    for file in files:
        audio.read_clock(file.name[:255])
    audio.read_clock("a.wav", audio.Header(guano=text[:65_536], comment=text))


TARGETS = {
    "wav": Target(_wavs, _listen, [b"data", b"fmt ", b"guan", b"ds64", b"LIST", b"RF64", b"data\0\0\0\0"]),
    "compressed": Target(_compressed, _listen, [b"OggS", b"Xing", b"ID3\3", b"\xff\xfb", b"moov", b"stts"]),
    "clocks-and-sites": Target(_texts, _place, [b"/", b"\n", b"2024", b"UTC", b"+", b"-", b":", b"T", b" "]),
}
