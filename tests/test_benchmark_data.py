"""The benchmarks' data can be made from the public sets as their publishers lay them out."""

import numpy as np
import pytest
import soundfile

from benchmarks import mixer, prepare


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            soundfile.write(folder / name, np.random.default_rng(0).normal(0, 0.1, (44_100, 2)), 44_100)
        else:
            (folder / name).write_text(text)


@pytest.mark.parametrize(
    ("name", "files", "table", "row", "rate_hz"),
    [
        (
            "esc50",
            {
                "meta/esc50.csv": "filename,fold,category,src_file\n1-7-A-0.wav,1,dog,7",
                "audio/1-7-A-0.wav": None,
            },
            "labels.csv",
            "audio/1-7-A-0.ogg,dog,1,7",
            16_000,
        ),
        (
            "urbansound8k",
            {
                "UrbanSound8K.csv": "slice_file_name,fsID,fold,class\n9-3.wav,9,2,siren\n8-3.wav,8,3,siren",
                "audio/fold2/9-3.wav": None,
            },
            "labels.csv",
            "audio/9-3.ogg,siren,2,9",
            22_050,
        ),
        (
            "nips4b",
            {
                "times/annotation_train001.csv": "0.25,0.5,Erirub_call\n\n0.1,0.1,Unknown\n",
                "times/annotation_train044.csv": "0.25,0.5,Erirub_call\n",
                "train/nips4b_birds_trainfile001.wav": None,
            },
            "events.csv",
            "001.ogg,0.25,0.75,Erirub_call",
            44_100,
        ),
    ],
)
def test_a_download_becomes_a_benchmark_set(tmp_path, name, files, table, row, rate_hz):
    write(tmp_path / "download", files)
    prepare.SETS[name](tmp_path / "download", tmp_path / "set")
    assert (tmp_path / "set" / table).read_text().splitlines()[1:] == [row]
    (copy,) = map(soundfile.info, (tmp_path / "set/audio").iterdir())
    assert (copy.samplerate, copy.channels, copy.duration) == (rate_hz, 1, 1)


def test_a_mixed_event_is_heard_where_its_row_says(tmp_path):
    time, rng = np.arange(mixer.RATE_HZ) / mixer.RATE_HZ, np.random.default_rng(0)
    clips = {"tone": np.sin(2 * np.pi * 500 * time), "other": np.sin(2 * np.pi * 7000 * time)}
    clips |= {name: rng.normal(0, 0.2, len(time)) for name in mixer.BACKGROUNDS}
    for label, samples in clips.items():
        soundfile.write(tmp_path / f"{label}.wav", samples / 2, mixer.RATE_HZ)
    (tmp_path / "labels.csv").write_text("file,label,fold\n" + "".join(f"{c}.wav,{c},1\n" for c in clips))
    mixer.mix(tmp_path / "labels.csv", mixer.Recipe((1,), 0.1, 0, ("tone",)), tmp_path / "mix")

    events = [row for row in prepare.read_table(tmp_path / "mix/events.csv") if row["label"] == "tone"]
    assert events
    for event in events:
        start = round(float(event["start"]) * mixer.RATE_HZ)
        samples, _ = soundfile.read(tmp_path / "mix" / event["file"], mixer.RATE_HZ, start)
        assert np.abs(np.fft.rfft(samples))[:2000].argmax() == 500
