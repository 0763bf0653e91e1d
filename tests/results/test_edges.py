"""Events have their calls' own edges, learned from answers about whole windows."""

import csv
import io
import shutil
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

import earmark
from earmark.audio.excerpts import RecordingAudio
from earmark.formats import read_table
from earmark.project.results.marks import TIMELINE_REASON

RATE, SECONDS = 16_000, 40
CHIRP_S = 0.3
CHIRPS = {  # their starts
    "a.wav": [2.4, 9.1, 14.8, 20.3, 21.4, 33.5],
    "b.wav": [4.3, 5.4, 11.85, 18.5, 18.9, 30.6],  # two in a window, one across two, and two 0.1 s apart
    "c.wav": [36.5],
}
HUMS = {"a.wav": (24.6, 31.3), "c.wav": (6.7, 27.4)}
CHIRPS_OF_B = [(4.3, 4.6), (5.4, 5.7), (11.85, 12.15), (18.5, 19.2), (30.6, 30.9)]


def write_recordings(folder, faster=1):
    """Chirps from 3 to 4 kHz and a hum at 300 Hz; or, with `faster`, the same higher and shorter."""
    folder.mkdir()
    rng, time = np.random.default_rng(0), np.arange(SECONDS * RATE) / RATE
    for file, starts_s in CHIRPS.items():
        samples = rng.normal(0, 0.003, len(time))
        for start_s in starts_s:
            since = time - start_s
            sweep = np.sin(2 * np.pi * (3000 + 500 / CHIRP_S * since) * since)
            samples += 0.1 * sweep * ((since >= 0) & (since < CHIRP_S))
        start_s, end_s = HUMS.get(file, (0, 0))
        samples += 0.05 * np.sin(2 * np.pi * 300 * time) * ((start_s <= time) & (time < end_s))
        soundfile.write(folder / file, samples, RATE * faster)


def heard(file, start_s):
    hum_s = HUMS.get(file, (0, 0))
    chirps = any(start_s <= at + CHIRP_S / 2 <= start_s + 2 for at in CHIRPS[file])
    return ["chirp"] * chirps + ["hum"] * (min(hum_s[1], start_s + 2) - max(hum_s[0], start_s) >= 0.5)


def taught_project(folder, *, faster=1, exclusive=False):
    """Each window of a.wav is answered, and one window of b.wav that holds half a chirp."""
    write_recordings(folder / "audio", faster)
    project = earmark.Project.create(folder / "project", embedder="spectral", speed=1 / faster)
    project.index([folder / "audio"], workers=1)
    project.set_classes(["chirp", "hum", *["quiet"] * exclusive], exclusive=exclusive)
    for file, start_s in [*(("a.wav", at) for at in range(0, SECONDS, 2)), ("b.wav", 12)]:
        clip = project.clip(file, start_s / faster, (start_s + 2) / faster)
        project.answer(clip, heard(file, start_s) or ["quiet"] * exclusive)
    return project


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    with taught_project(tmp_path_factory.mktemp("edges")) as project:
        return project.folder


@pytest.fixture
def project(original, tmp_path):
    with earmark.Project.open(shutil.copytree(original, tmp_path / "earmark-project")) as project:
        yield project


@pytest.fixture
def reads(monkeypatch):
    """Each stretch of audio that is read from now on."""
    stretches, read = [], RecordingAudio.__call__

    def noted(audio, start_s, end_s):
        stretches.append((start_s, end_s))
        return read(audio, start_s, end_s)

    monkeypatch.setattr(RecordingAudio, "__call__", noted)
    return stretches


def own(events, file="b.wav", label="chirp"):
    return [event for event in events if (event.file, event.label) == (file, label)]


def times(events):
    return np.reshape([(event.start_s, event.end_s) for event in events], (-1, 2))


def near(expected, seconds=0.03):
    return pytest.approx(np.array(expected), abs=seconds)


def test_each_call_is_one_event_with_its_own_edges_band_and_level(project):
    chirps = own(project.detect())
    assert times(chirps) == near(CHIRPS_OF_B)
    for chirp in chirps:
        assert (chirp.low_hz, chirp.high_hz) == pytest.approx((3000, 4000), abs=120)
        assert chirp.low_hz < chirp.peak_hz < chirp.high_hz
    assert (chirps[0].level_db, chirps[0].snr_db) == pytest.approx((-23, 36), abs=1)


def test_a_steady_sound_is_one_long_event(project):
    [hum] = own(project.detect(), "c.wav", "hum")
    assert (hum.start_s, hum.end_s) == pytest.approx(HUMS["c.wav"], abs=0.05)
    assert (hum.peak_hz, hum.level_db) == pytest.approx((300, -29), abs=1)


def test_the_gap_joins_calls_and_the_least_length_drops_them(project, run):
    assert times(own(project.detect(gap_s=1))) == near([(4.3, 5.7), *CHIRPS_OF_B[2:]])
    assert times(own(project.detect(gap_s=0.05)))[3:5] == near([(18.5, 18.8), (18.9, 19.2)])
    run("detect", "--gap", 1, "--min-length", 0.5)
    assert times(own(read_table("events.csv").events)) == near([(4.3, 5.7), (18.5, 19.2)])


def test_slowed_ultrasound_has_edges_in_its_own_seconds_and_hertz(tmp_path):
    with taught_project(tmp_path, faster=10) as project:
        chirps = own(project.detect())
    assert 10 * times(chirps) == near(CHIRPS_OF_B)
    assert (chirps[0].low_hz, chirps[0].high_hz) == pytest.approx((30_000, 40_000), abs=1200)


def test_exclusive_classes_have_edges_too(tmp_path):
    with taught_project(tmp_path, exclusive=True) as project:
        events = project.detect()
    assert times(own(events))[[0, 1, -1]] == near([*CHIRPS_OF_B[:2], CHIRPS_OF_B[-1]])
    assert len(own(events, "c.wav", "hum")) == 1


def test_a_yes_confirms_the_calls_in_its_window_and_does_not_widen_them(project):
    project.answer(project.clip("b.wav", 4, 6), ["chirp"])
    chirps = own(project.detect())
    assert times(chirps) == near(CHIRPS_OF_B)
    assert [chirp.confirmed for chirp in chirps] == [True, True, True, False, False]


def test_a_no_removes_the_calls_in_it(project):
    project.answer(project.clip("b.wav", 5.2, 6), [], purpose="verify")
    assert times(own(project.detect())) == near([CHIRPS_OF_B[0], *CHIRPS_OF_B[2:]])


@pytest.mark.parametrize("format", ["csv", "raven"])
def test_marks_come_out_exactly_as_given(project, run, format):
    marks = [(4.2513, 4.6789, 2750.5, 4321.0), (4.7, 4.75, 100.0, 200.0), (5.501, 5.517, 900.0, 7000.0)]
    with Path("marks.csv").open("w", newline="") as table:
        header = ("file", "label", "start", "end", "low_hz", "high_hz")
        csv.writer(table).writerows([header, *(("b.wav", "chirp", *mark) for mark in marks)])
    project.import_tables("marks.csv")
    project.answer(project.clip("b.wav", 30.55, 30.97, TIMELINE_REASON), ["chirp"])
    assert run("detect", "-o", "events.txt", "--format", format, "--min-length", 0.1).status == 0
    written = [event for event in read_table("events.txt").events if event.file.endswith("b.wav")]
    boxes = [(event.start_s, event.end_s, event.low_hz, event.high_hz) for event in written]
    assert [box for box in boxes if box[0] < 6] == marks
    assert boxes[-1][:2] == (30.55, 30.97)


def test_marks_teach_the_edges(tmp_path):
    """A note is always followed by a louder one in another band, which only marks can tell from it."""
    time = np.arange(SECONDS * RATE) / RATE
    samples = np.random.default_rng(0).normal(0, 0.003, len(time))
    for from_s, hz, amplitude in ((0.4, 5000, 0.03), (1.2, 1000, 0.1)):
        samples += amplitude * np.sin(2 * np.pi * hz * time) * (np.abs(time % 4 - from_s - 0.1) < 0.1)
    soundfile.write(tmp_path / "a.wav", samples, RATE)
    with earmark.Project.create(tmp_path / "project", embedder="spectral") as project:
        project.index([tmp_path / "a.wav"], workers=1)
        project.set_classes(["note"])
        for at in (0, 4, 8):
            project.answer(project.clip("a.wav", at + 0.4, at + 0.6), ["note"], band_hz=(4800, 5200))
            project.answer(project.clip("a.wav", at + 2, at + 4), [])
        later = [event for event in project.detect() if event.start_s > 12]
    assert times(later) == near([(at + 0.4, at + 0.6) for at in range(12, SECONDS, 4)])


def test_a_calibration_gives_sound_pressure(project, original, tmp_path):
    (tmp_path / "sites.csv").write_text("file,site,calibration\nb.wav,pond,120\n")
    project.index([original.parent / "audio"], sites=tmp_path / "sites.csv", workers=1)
    events = project.detect()
    assert own(events)[0].level_spl_db == pytest.approx(120 - 23, abs=0.5)
    assert own(events, "a.wav")[0].level_spl_db is None


@pytest.mark.parametrize("options", [{}, {"gap_s": 1, "min_length_s": 0.5}, {"edges": "windows"}])
def test_an_exported_model_gives_its_projects_events(project, original, tmp_path, options):
    project.export_model(tmp_path / "model.onnx")
    predicted = earmark.load(tmp_path / "model.onnx").predict(original.parent / "audio", workers=1, **options)
    ours, theirs = (
        [replace(each, score=None, confirmed=None) for each in events if each.file != "a.wav"]
        for events in (project.detect(**options), predicted)
    )
    assert len(ours) >= 3
    assert ours == theirs


@pytest.mark.parametrize("end_s", [26.6, 27.35, 28.3])
def test_a_stream_gives_a_steady_sound_within_five_seconds_of_its_end(project, tmp_path, end_s):
    project.export_model(tmp_path / "model.onnx")
    time = np.arange(SECONDS * RATE) / RATE
    samples = np.random.default_rng(1).normal(0, 0.003, len(time))
    samples += 0.05 * np.sin(2 * np.pi * 300 * time) * ((time >= 6.7) & (time < end_s))
    soundfile.write(file := io.BytesIO(), samples, RATE, "PCM_16", format="WAV")
    file.seek(0)
    microphone = SimpleNamespace(read=lambda size: file.read(min(size, 1600)))
    hum = next(
        each for each in earmark.load(tmp_path / "model.onnx").listen(microphone) if each.label == "hum"
    )
    assert hum.end_s == pytest.approx(end_s, abs=0.05)
    assert file.tell() / 2 / RATE - hum.end_s < 5


def test_only_flagged_audio_is_read_and_only_once(project, reads):
    progress = []
    project.detect(edges="windows")
    assert not reads
    first = list(project.detect(on_progress=progress.append))
    assert len(progress) > len(CHIRPS)
    assert progress[-1] == pytest.approx((len(CHIRPS) * SECONDS / 3600,) * 2)
    reads.clear()
    with earmark.Project.open(project.folder) as reopened:
        assert list(reopened.detect()) == first
    assert not reads

    shutil.rmtree(project.folder / "cache/calls")
    assert len(project.timeline(project.find_recording("b.wav").id).events) == len(CHIRPS_OF_B)
    assert not any(start_s < 25 < end_s or end_s > 34 for start_s, end_s in reads)


def test_where_audio_is_away_events_have_their_windows_edges_and_say_so(tmp_path):
    with taught_project(tmp_path) as project:
        (tmp_path / "audio/b.wav").unlink()
        events = project.detect()
    assert (own(events)[0].start_s, own(events)[0].end_s, own(events)[0].level_db) == (4, 6, None)
    assert own(events, "c.wav")[0].level_db is not None
    assert "b.wav" in events.notes[0]
