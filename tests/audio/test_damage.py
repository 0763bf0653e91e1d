import os

import numpy as np
import pytest
import soundfile

from earmark import audio


def with_data_size(path, size):
    content = bytearray(path.read_bytes())
    at = content.index(b"data") + 4
    content[4:8], content[at : at + 4] = bytes(4), size.to_bytes(4, "little")
    path.write_bytes(content)


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "FLOAT"])
@pytest.mark.parametrize("size", [0, 9600, 0xFFFFFFFF])
def test_a_wav_whose_header_was_never_finished_is_read_whole(tmp_path, sweeps, subtype, size):
    samples, path = sweeps(10, 8000), tmp_path / "battery.wav"
    soundfile.write(path, samples, 8000, subtype)
    with_data_size(path, size)
    info = audio.probe(path)
    assert info.duration_s == 10
    assert "cut short" not in (info.note or "")
    assert audio.read(path, 8, 9)[0] == pytest.approx(samples[64_000:72_000], abs=1e-4)


@pytest.mark.parametrize(
    "tail", [b"TAG" + b"x" * 125, b"ID3\3" + b"x" * 9000, bytes(50_000), b"junk\4\0\0\0abcd"]
)
def test_what_follows_the_audio_is_not_taken_for_audio(wav, tail):
    before = audio.probe(wav)
    wav.write_bytes(wav.read_bytes() + tail)
    assert audio.probe(wav) == before


@pytest.mark.parametrize("container", ["WAV", "RF64", "AIFF", "FLAC", "MP3"])
def test_a_cut_off_file_gives_what_is_there_and_says_so(tmp_path, sweeps, container):
    samples, path = sweeps(20, 16_000), tmp_path / "cut"
    soundfile.write(path, samples, 16_000, format=container)
    os.truncate(path, path.stat().st_size // 2)
    info = audio.probe(path)
    assert info.duration_s == pytest.approx(10, abs=1)
    assert "of the 20" in info.note
    assert len(audio.read(path)[0]) == round(info.duration_s * 16_000)


@pytest.mark.parametrize("claim", [0, 0.5, 2])
def test_a_flac_is_read_at_its_true_length_whatever_it_claims(tmp_path, sweeps, claim):
    samples, path = sweeps(20, 8000), tmp_path / "liar.flac"
    soundfile.write(path, samples, 8000)
    content = bytearray(path.read_bytes())
    content[22:26] = int(claim * len(samples)).to_bytes(4)
    path.write_bytes(content)
    info = audio.probe(path)
    assert info.duration_s == 20
    assert claim < 1 or "20.0 s of the 40.0 s" in info.note
    assert audio.read(path, 18, 19)[0] == pytest.approx(samples[144_000:152_000], abs=1e-4)


def test_damage_inside_a_flac_leaves_later_times_true(tmp_path, sweeps):
    samples, path = sweeps(30, 8000), tmp_path / "scratched.flac"
    soundfile.write(path, samples, 8000)
    content = bytearray(path.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 9000] = bytes(9000)
    path.write_bytes(content)
    assert audio.probe(path).duration_s == 30
    assert audio.read(path)[0][200_000:] == pytest.approx(samples[200_000:], abs=1e-4)


def test_nan_and_infinite_samples_become_silence(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", [0.5, np.nan, np.inf, -np.inf] * 2000, 8000, "FLOAT")
    assert audio.read(path)[0][:4].tolist() == [0.5, 0, 0, 0]
    assert np.isfinite(audio.read(path, rate_hz=32_000)[0]).all()


@pytest.mark.parametrize("name", ["a.wav", "a.mp3", "a.flac", "a.m4a"])
@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b"Dear diary,\n" * 500, "not audio"),
        (bytes(100_000), "not audio"),
        (np.random.default_rng(0).bytes(100_000), "not audio"),
        (b"ffconcat version 1.0\nfile take.wav\n", "not audio"),  # would have FFmpeg open another file
    ],
    ids=["empty", "text", "zeros", "noise", "playlist"],
)
def test_what_is_not_audio_is_refused_with_its_reason(wav, monkeypatch, name, content, reason):
    monkeypatch.chdir(wav.parent)
    (path := wav.with_name(name)).write_bytes(content)
    with pytest.raises(audio.AudioError, match=f"{name}: .*{reason}"):
        audio.probe(path)


def test_a_header_alone_is_refused(wav):
    os.truncate(wav, 44)
    with pytest.raises(audio.AudioError, match="header but no audio"):
        audio.probe(wav)


def test_a_fingerprint_ignores_tags_and_lossless_conversion(wav, tmp_path):
    with soundfile.SoundFile(tmp_path / "tagged.flac", "w", 8000, 1) as tagged:
        tagged.title = "Dawn"
        tagged.write(soundfile.read(wav, dtype="int16")[0])
    assert audio.probe(tmp_path / "tagged.flac").fingerprint == audio.probe(wav).fingerprint


def test_a_fingerprint_ignores_the_tags_of_a_lossy_file(tmp_path, sweeps):
    soundfile.write(path := tmp_path / "a.mp3", sweeps(3, 8000), 8000)
    before = audio.probe(path).fingerprint
    path.write_bytes(b"ID3\3\0\0\0\0\0\x20" + bytes(32) + path.read_bytes() + b"TAG" + b"x" * 125)
    assert audio.probe(path).fingerprint == before


def test_mostly_silent_files_have_their_own_fingerprints(tmp_path):
    fingerprints = set()
    for place in range(0, 80_000, 4000):
        soundfile.write(path := tmp_path / "click.wav", (np.arange(80_000) == place) * 0.5, 8000)
        fingerprints.add(audio.probe(path).fingerprint)
    assert len(fingerprints) == 20


def test_a_tag_that_claims_a_gigabyte_is_refused_before_ffmpeg_believes_it(wav, monkeypatch):
    monkeypatch.delattr("av.open")
    content, claim = wav.read_bytes(), (2**30).to_bytes(4, "little")
    wav.write_bytes(content.replace(b"data", b"LIST" + claim + b"INFOICMT" + claim + b"data", 1))
    with pytest.raises(audio.AudioError, match="damaged"):
        audio.probe(wav)
