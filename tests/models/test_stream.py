"""`predict MODEL - -o -` and `Model.listen`."""

import csv
import io
import subprocess
import sys
import threading
import tracemalloc
from datetime import datetime
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
import soxr

import earmark
from earmark.errors import EarmarkError
from earmark.project.portable.reading import read_predictions


class Microphone(io.RawIOBase):
    """Gives bytes a little at a time, and knows how many it has given."""

    def __init__(self, content):
        self.content = io.BytesIO(content)

    def read(self, size=-1):
        return self.content.read(min(size, 3200))


def endless_wav(samples, rate_hz, claimed=b"\xff" * 4):
    """As programs write WAV to a pipe: its header cannot give the true length."""
    soundfile.write(file := io.BytesIO(), samples, rate_hz, "PCM_16", format="WAV")
    content = file.getvalue()
    return content[:4] + claimed + content[8:40] + claimed + content[44:]


def encoded(samples, rate_hz, format, codec):
    with av.open(file := io.BytesIO(), "w", format=format) as container:
        stream = container.add_stream(codec, rate=rate_hz, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None].astype("f4"), format="flt", layout="mono")
        frame.rate = rate_hz
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


@pytest.fixture(scope="module")
def samples(survey):
    """A minute and a bit at 16 kHz, with four events."""
    return np.concatenate([soundfile.read(path)[0] for path in sorted(survey.folder.glob("marsh/*"))[:2]])[
        :-4321
    ]


@pytest.mark.parametrize(
    "kind", ["wav", "wav of no length", "wav of a short length", "stereo", "flac", "mpegts"]
)
def test_a_stream_gives_the_events_of_the_same_audio_in_a_file(loaded, samples, tmp_path, kind):
    faster = soxr.resample(samples, 16_000, 44_100)
    content = {
        "wav": lambda: endless_wav(samples, 16_000),
        "wav of no length": lambda: endless_wav(samples, 16_000, bytes(4)),
        "wav of a short length": lambda: endless_wav(samples, 16_000, (64_000).to_bytes(4, "little")),
        "stereo": lambda: endless_wav(np.column_stack([faster, -faster]), 44_100),
        "flac": lambda: encoded(samples, 16_000, "flac", "flac"),
        "mpegts": lambda: encoded(samples, 16_000, "mpegts", "mp2"),
    }[kind]()
    (tmp_path / "recording").write_bytes(content)
    from_file = loaded.predict(tmp_path / "recording")
    streamed = sorted(loaded.listen(Microphone(content)), key=lambda event: event.start_s)
    assert len(from_file) in ((4, 5) if kind == "mpegts" else (4,))  # MP2 can make a knock a whistle too
    for one, other in zip(streamed, from_file, strict=True):
        assert (one.label, one.start_s, one.end_s) == (other.label, other.start_s, other.end_s)
        assert (one.peak_hz, one.level_db) == (other.peak_hz, other.level_db)
        assert one.score == pytest.approx(other.score, abs=0.01)


def test_an_event_comes_before_three_more_seconds_of_audio(loaded, samples):
    microphone = Microphone(endless_wav(samples, 16_000))
    delays_s = [microphone.content.tell() / 32_000 - event.end_s for event in loaded.listen(microphone)]
    assert len(delays_s) == 4
    assert max(delays_s) < 3


def test_a_model_of_the_first_release_takes_a_stream(samples, tmp_path):
    model = earmark.load(Path(__file__).parents[1] / "saved/model-1.onnx")
    soundfile.write(tmp_path / "x.wav", samples, 16_000)
    found = model.predict(tmp_path / "x.wav"), model.listen(Microphone((tmp_path / "x.wav").read_bytes()))
    from_file, streamed = (
        sorted((each.start_s, each.end_s, each.label) for each in events) for events in found
    )
    assert len(from_file) == 4
    assert streamed == from_file


def test_memory_does_not_grow(loaded, samples):
    microphone = Microphone(endless_wav(np.tile(samples[: 30 * 16_000], 6), 16_000))
    tracemalloc.start()
    held = [tracemalloc.get_traced_memory()[0] for _ in loaded.listen(microphone)]
    tracemalloc.stop()
    assert max(held[8:]) - max(held[:4]) < 1e6  # the minute between them is 4 MB of samples


def test_the_command_prints_each_event_before_its_input_ends(model, samples):
    command = [
        sys.executable,
        "-m",
        "earmark",
        "predict",
        model,
        "-",
        "-o",
        "-",
        "--start",
        "2026-05-01 04:00",
    ]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as process:
        (patience := threading.Timer(120, process.kill)).start()
        process.stdin.write(endless_wav(np.append(samples, samples[:64_000]), 16_000))
        process.stdin.flush()
        lines = [process.stdout.readline().decode() for _ in range(5)]
        _, said = process.communicate()
        patience.cancel()
    assert {(row["file"], row["time"][:15]) for row in csv.DictReader(lines)} == {
        ("stream", "2026-05-01T04:0")
    }
    assert (process.returncode, b"in 1 recording" in said) == (0, True)


def test_a_stream_can_be_written_to_a_table_with_its_effort(loaded, samples, rows, tmp_path):
    stream = Microphone(endless_wav(np.append(samples[: 30 * 16_000], np.zeros(10 * 16_000)), 16_000))
    summary = loaded.predict_to(tmp_path / "live.csv", stream, start=datetime(2026, 5, 1))
    found = read_predictions(tmp_path / "live.csv")
    assert summary.rows == len(rows(tmp_path / "live.csv")) == len(found) == 2
    assert (found.recordings[0].duration_s, found.recordings[0].heard_s, found.notes) == (40, 30, [])


def test_a_restart_keeps_the_earlier_streams_table(loaded, samples, tmp_path):
    for seconds in (30, 4, 6):
        loaded.predict_to(tmp_path / "live.csv", io.BytesIO(endless_wav(samples[: seconds * 16_000], 16_000)))
    kept = [read_predictions(tmp_path / f"live{ending}.csv") for ending in ("-earlier", "-earlier2", "")]
    assert [each.recordings[0].duration_s for each in kept] == [30, 4, 6]
    assert len(kept[0]) == 2


def test_a_dead_microphone_is_announced_once_while_it_is_dead(loaded, samples):
    dropout = np.concatenate([samples[:64_000], np.zeros(64_000), samples[:64_000]])
    microphone, announced = Microphone(endless_wav(np.append(dropout, np.zeros(20 * 16_000)), 16_000)), []

    def on_fault(fault):
        announced.append((fault.kind, fault.start_s, microphone.content.tell() < 24 * 32_000))

    list(loaded.listen(microphone, on_fault=on_fault))
    assert announced == [("silence", 12, True)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "nothing came"), (b"no audio " * 999, "not audio"), (endless_wav(np.zeros(0), 8000), "no ")],
    ids=["empty", "text", "header"],
)
def test_a_stream_with_no_audio_is_refused(loaded, content, cause):
    with pytest.raises(EarmarkError, match=f"the stream: .*{cause}"):
        list(loaded.listen(io.BytesIO(content)))
