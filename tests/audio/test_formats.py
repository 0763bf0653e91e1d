import av
import numpy as np
import pytest
import soundfile

from earmark import audio


def lag(part, whole, start):
    """How many samples from `start` the part really lies in the whole."""
    around = whole[start - 3000 : start + len(part) + 3000]
    return int(np.correlate(around, part).argmax()) - 3000


@pytest.mark.parametrize(
    ("container", "subtype", "endian"),
    [
        *(
            ("WAV", subtype, "FILE")
            for subtype in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")
        ),
        *(("WAV", subtype, "FILE") for subtype in ("ALAW", "ULAW", "IMA_ADPCM", "MS_ADPCM", "GSM610")),
        ("WAV", "PCM_16", "BIG"),
        *((container, "PCM_24", "FILE") for container in ("RF64", "W64", "AIFF", "CAF", "FLAC", "AU")),
        ("OGG", "VORBIS", "FILE"),
        ("OGG", "OPUS", "FILE"),
        ("MP3", "MPEG_LAYER_III", "FILE"),
    ],
)
def test_every_encoding_is_read_at_the_right_time_under_any_name(
    tmp_path, sweeps, container, subtype, endian
):
    samples, path = sweeps(12, 8000), tmp_path / "misnamed.dat"
    soundfile.write(path, samples, 8000, subtype, endian, container)
    assert list(audio.find_recordings(tmp_path)) == [path]
    info = audio.probe(path)
    assert (info.duration_s, info.note) == (pytest.approx(12, abs=0.07), None)
    part, _ = audio.read(path, 9, 9.5, rate_hz=8000)
    assert np.corrcoef(part, samples[72_000:76_000])[0, 1] > 0.97


@pytest.mark.parametrize(
    ("container", "codec", "options"),
    [
        ("ipod", "aac", {}),
        ("ipod", "alac", {}),
        ("3gp", "aac", {}),
        ("adts", "aac", {}),
        ("webm", "libopus", {}),
        ("webm", "libopus", {"live": "1"}),  # as a browser records: no length and no index
        ("caf", "alac", {}),
        ("ogg", "flac", {}),
        ("mp3", "libmp3lame", {"write_xing": "0"}),
    ],
)
def test_seeking_in_a_compressed_file_agrees_with_playing_it(
    tmp_path, sweeps, encode, container, codec, options
):
    path = encode(tmp_path / "take", sweeps(20, 16_000), 16_000, container, codec, **options)
    assert list(audio.find_recordings(tmp_path)) == [path]
    info, (whole, _) = audio.probe(path), audio.read(path, rate_hz=16_000)
    assert (info.duration_s, info.note) == (pytest.approx(20, abs=0.15), None)
    assert len(whole) / 16_000 == pytest.approx(info.duration_s, abs=0.002)
    for start_s in (1.0, 5.2, 11.3, 19.0):
        part, _ = audio.read(path, start_s, start_s + 0.5, rate_hz=16_000)
        assert abs(lag(part, whole, round(start_s * 16_000))) <= (16 if container == "webm" else 0)


def test_a_long_variable_rate_mp3_seeks_exactly_from_its_saved_table(tmp_path, sweeps, monkeypatch):
    samples, path = sweeps(620, 8000), tmp_path / "night.mp3"
    samples[: 300 * 8000] = 0  # takes few bytes, so a guess from the bit rate lands far off
    soundfile.write(path, samples, 8000, bitrate_mode="VARIABLE", compression_level=0.9)
    first, _ = audio.read(path, 610, 610.5, cache=tmp_path / "cache")
    monkeypatch.delattr("earmark.audio.ffmpeg.FfmpegDecoder._scan")
    again, _ = audio.read(path, 610, 610.5, cache=tmp_path / "cache")
    assert lag(first, samples, 610 * 8000) == 0
    assert np.array_equal(first, again)


def test_joined_mp3s_of_different_rates_are_read_to_the_end(tmp_path, sweeps, encode):
    parts = [
        encode(tmp_path / f"{rate}", sweeps(8, rate), rate, "mp3", "libmp3lame") for rate in (44_100, 32_000)
    ]
    (path := tmp_path / "joined.mp3").write_bytes(b"".join(part.read_bytes() for part in parts))
    info = audio.probe(path)
    assert info.duration_s == pytest.approx(16, abs=0.3)
    assert audio.read(path, 14, 15)[0].std() > 0.2


def test_channels_are_averaged_unless_one_is_chosen(tmp_path):
    soundfile.write(path := tmp_path / "array.wav", np.tile(np.arange(14) / 16, (800, 1)), 8000)
    assert audio.read(path)[0] == pytest.approx(6.5 / 16)
    assert audio.read(path, channel=14)[0] == pytest.approx(13 / 16)
    with pytest.raises(audio.AudioError, match=r"array\.wav: it has no channel 15"):
        audio.read(path, channel=15)


@pytest.mark.parametrize("rate_hz", [8000, 22_050, 44_100, 48_000, 96_000, 312_500, 500_000])
def test_resampling_keeps_time_and_level_and_folds_nothing_back(tmp_path, rate_hz):
    time = np.arange(3 * rate_hz) / rate_hz
    too_high = np.sin(2 * np.pi * 19_000 * time) if rate_hz > 40_000 else 0
    soundfile.write(path := tmp_path / "a.wav", np.sin(2 * np.pi * 1234 * time) + too_high, rate_hz, "FLOAT")
    samples, _ = audio.read(path, 1, 2, rate_hz=32_000)
    assert np.abs(samples - np.sin(2 * np.pi * 1234 * (1 + np.arange(32_000) / 32_000))).max() < 1e-3


def test_slowing_brings_a_bat_into_range_and_times_stay_real(tmp_path):
    time = np.arange(250_000) / 250_000
    soundfile.write(path := tmp_path / "bat.wav", np.sin(2 * np.pi * 45_000 * time) * (time >= 0.5), 250_000)
    samples, _ = audio.read(path, 0.4, 0.6, rate_hz=32_000, speed=0.1)
    assert len(samples) == 64_000
    assert np.abs(np.fft.rfft(samples)).argmax() / 2 == 4500
    assert np.argmax(np.abs(samples) > 0.5) == pytest.approx(32_000, abs=5)


def test_real_recorder_files_have_their_true_lengths(shared):
    frames = {"bach.ogg": 133_632, "format_test.m4a": 425_984, "wrong_extension.aac": 425_984}
    paths = list(audio.find_recordings(shared / "data/recorders"))
    assert len(paths) == 19
    for path in paths:
        if path.name == "empty_2c.wav":
            with pytest.raises(audio.AudioError, match="no audio"):
                audio.probe(path)
            continue
        info = audio.probe(path)
        expected = frames.get(path.name) or len(soundfile.read(path)[0])
        assert round(info.duration_s * info.rate_hz) == len(audio.read(path)[0]) == expected, path.name


def test_tags_that_are_not_utf8_do_not_hide_the_sound(tmp_path, sweeps):
    with av.open(str(path := tmp_path / "take.m4a"), "w") as output:
        output.metadata["comment"] = "cafXX"
        stream = output.add_stream("aac", 16_000, layout="mono")
        frame = av.AudioFrame.from_ndarray(sweeps(3, 16_000)[None], "flt", "mono")
        frame.rate, frame.pts = 16_000, 0
        output.mux([*stream.encode(frame), *stream.encode(None)])
    assert b"cafXX" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"cafXX", b"caf\xe9\xff"))
    assert audio.probe(path).duration_s == pytest.approx(3, abs=0.1)


@pytest.mark.parametrize(("container", "codec"), [("caf", "alac"), ("mp3", "libmp3lame"), ("ipod", "aac")])
def test_an_encoders_padding_is_not_taken_for_lost_audio(tmp_path, sweeps, encode, container, codec):
    for seconds in (1.03, 1.3, 1.5):  # at this rate, a packet lasts up to half a second
        assert (
            audio.probe(encode(tmp_path / "take", sweeps(seconds, 8000), 8000, container, codec)).note is None
        )
