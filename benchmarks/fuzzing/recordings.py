"""Recordings: their chunks, their sound, and the names and text that give a time or a site."""

from collections.abc import Iterator
from dataclasses import replace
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
_CHUNKS = {
    b"guan": f"{_GUANO}TE: 10\n".encode().ljust(200),
    b"wamd": b"\5\0\x18\0\0\0" + b"2025-06-01 04:30:00-4:00" + b"\x0f\0\2\0\0\0\x0a\0",
    b"bext": bytes(320) + b"2025-06-0104:30:00" + bytes(264),
}
_NAMES = (
    "s/2024/05/31/pond/20240531T223911+1000_a.wav",
    "s/May 2024/ridge/5E8860BC.WAV",
    "s/1-2-24/fen/1234.250601043000_part2.wav",
    "s/7/20250601_DAWN [-27.4 153.0]/WhatsApp Audio 2024-05-31 at 10.39.11 PM.ogg",
    "s/8/Data/2025-06-01-birdnet-04:30:00_Z_40.0s_43.0s.wav",
)


def _tone(seconds: int) -> np.ndarray:
    return (0.3 * np.sin(np.arange(seconds * _RATE_HZ) ** 1.1)).astype(np.float32)


def _wavs(folder: Path) -> Iterator[Path]:
    kinds = [("PCM_16", "FILE", "WAV"), ("PCM_24", "BIG", "WAV"), ("FLOAT", "FILE", "RF64")]
    kinds += [("MS_ADPCM", "FILE", "WAV"), ("PCM_U8", "FILE", "WAVEX")]
    for number, (subtype, endian, container) in enumerate(kinds):
        path = folder / f"{subtype}.wav"
        channels = 1 + number % 2
        with soundfile.SoundFile(path, "w", _RATE_HZ, channels, subtype, endian, container) as sound:
            sound.comment = _COMMENT if number < 2 else "none"
            sound.write(np.column_stack([_tone(1), -_tone(1)][:channels]))
        with path.open("ab") as file:
            for name, data in list(_CHUNKS.items())[number % 3 :]:
                file.write(name + len(data).to_bytes(4, endian.replace("FILE", "little").lower()) + data)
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
    windowing = audio.Windowing(0.2, speed=0.1) if info.expansion > 1 else audio.Windowing()
    for stretch in islice(audio.stretches(path, info, windowing), 1):
        meter, matched = stretch.meter(), replace(stretch, band=audio.Band(6000, 8000))
        samples, starts, length = matched.read(16_000, meter=meter)
        assert len(meter.faults()) == len(starts)
        assert np.isfinite(samples).all() and 0 <= starts.min() <= starts.max() <= len(samples) - length
    assert np.isfinite(audio.read(path, info.duration_s - 1, info.duration_s, rate_hz=16_000)[0]).all()


def _texts(folder: Path) -> Iterator[Path]:
    for number, text in enumerate([_COMMENT, _GUANO, "\n".join(_NAMES)]):
        (path := folder / f"{number}.txt").write_text(text)
        yield path


def _place(path: Path) -> None:
    text = path.read_text(errors="surrogateescape")
    files = [PurePosixPath(line[:4096]) for line in text.splitlines()]  # no system allows a longer path
    files = [file.parent / file.name[:255] for file in files]
    header = audio.Header(guano=text[:65_536], comment=text)
    header.expansion()
    for copied in (None, header.time()):
        audio.settle_clocks([audio.Timed(file, len(file.name), copied) for file in files])
    folders = [file.parent for file in files]
    named = {folder: site for folder, site in audio.sites_of(folders[::2]).items() if site}
    assert named.items() <= audio.sites_of(folders, settled=named).items()


_CHUNK_NAMES = [b"data", b"fmt ", b"ds64", b"LIST", b"RF64", b"data\0\0\0\0", *_CHUNKS]
_TIME_WORDS = [b"2024", b"UTC", b"+", b"-", b":", b"T", b" ", b"PM", b"_Z"]

TARGETS = {
    "wav": Target(_wavs, _listen, _CHUNK_NAMES),
    "compressed": Target(_compressed, _listen, [b"OggS", b"Xing", b"ID3\3", b"\xff\xfb", b"moov", b"stts"]),
    "clocks-and-sites": Target(_texts, _place, [b"/", b"\n", *_TIME_WORDS]),
}
