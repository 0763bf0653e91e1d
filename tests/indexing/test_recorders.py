"""Recorders that died, clipped, ran at another rate, were wired in reverse or slowed their sound."""

import json
import shutil

import numpy as np
import pytest
import soxr

pytestmark = pytest.mark.usefixtures("no_processes")

CALLS_S = (4, 14, 22)


def field(seed, rate_hz=32_000, calls_s=CALLS_S):
    """Half a minute of noise, with a whistle in the second that starts at each of `calls_s`."""
    rng, time = np.random.default_rng(seed), np.arange(rate_hz) / rate_hz
    samples = rng.normal(0, 0.01, 30 * rate_hz)
    for start_s in calls_s:
        whistle = np.sin(2 * np.pi * (rng.uniform(1400, 1600) + 200 * time) * time)
        samples[start_s * rate_hz :][:rate_hz] += 0.2 * np.hanning(rate_hz) * whistle
    return samples


def teach(project, file, unit_s=1):
    project.set_classes(["whistle"])
    for start in range(0, 30, 2):
        clip = project.clip(file, start * unit_s, (start + 2) * unit_s)
        project.answer(clip, ["whistle"] * (start in CALLS_S))


def windows_with_events(project, file):
    return [int((each.start_s + each.end_s) / 4) * 2 for each in project.detect() if each.file == file]


def test_faults_are_reported_by_recording_and_by_site_and_are_not_effort(new, record, run):
    samples = field(0, 8000, ())
    samples[4 * 8000 : 10 * 8000] = 0
    samples[12 * 8000 : 14 * 8000] = 0.25
    samples[20 * 8000 : 24 * 8000] *= 500
    record("pond/a.wav", 0, samples=samples.clip(-1, 1))
    record("ridge/a.wav", 1)
    project = new()
    recording = project.clip("pond/a.wav").recording
    assert recording.fault_spans() == [(4, 10, "silence"), (12, 14, "flat line"), (20, 24, "clipping")]
    assert recording.heard_spans() == [(0, 4), (10, 12), (14, 20), (24, 30)]
    first = project.pool.rows_of(recording.id).start
    assert (project.pool.dead_rows - first).tolist() == [2, 3, 4, 6]
    assert project.pool.is_dead(first + np.array([1, 2, 7, 10])).tolist() == [False, True, False, False]
    assert "site pond  6 s of silence, 2 s of flat line, 4 s of clipping (40%)" in run("status").out
    (faulty,) = json.loads(run("status", "--json").out)["faults"]
    assert (faulty["file"], faulty["fault_s"]) == (
        "pond/a.wav",
        {"silence": 6, "flat line": 2, "clipping": 4},
    )


@pytest.mark.parametrize("options", [{"hop_s": 0.5}, {"window_s": "file"}])
def test_silence_is_one_span_however_the_windows_are_cut(new, record, options):
    record("a.wav", 0, samples=np.zeros(130 * 1000), rate_hz=1000)
    project = new(**options)
    assert project.clip("a.wav").recording.fault_spans() == [(0, 130, "silence")]
    assert len(project.pool.dead_rows) == len(project.pool)


def test_a_dead_recorders_files_are_not_copies_of_each_other(new, record, tmp_path):
    for site in ("pond", "ridge"):
        for hour in range(3):
            record(f"{site}/Data/20240531_0{hour}0000.wav", 0, samples=np.zeros(16_000))
    project = new()
    ids = {each.file: each.id for each in project.find_recordings("")[1]}
    assert (len(ids), project.skipped_files()) == (6, [])
    shutil.copytree(tmp_path / "audio", tmp_path / "moved", copy_function=shutil.copy)
    shutil.rmtree(tmp_path / "audio")
    assert project.index(tmp_path / "moved").indexed == 0
    assert {each.file: each.id for each in project.find_recordings("")[1]} == ids


def test_other_rates_and_a_reversed_channel_give_the_same_events(new, record):
    for seed in range(2):
        record(f"a{seed}.wav", 0, samples=field(seed), rate_hz=32_000)
    project = new()
    teach(project, "a0.wav")
    record("lower.wav", 0, samples=soxr.resample(field(7), 32_000, 11_025), rate_hz=11_025)
    record("reversed.wav", 0, samples=field(8)[:, None] * [1, -1], rate_hz=32_000)
    assert project.index().indexed == 2
    for file in ("lower.wav", "reversed.wav"):
        assert windows_with_events(project, file) == list(CALLS_S)


def test_the_band_is_the_widest_until_there_are_answers_and_then_only_on_request(new, record, vectors):
    for name, rate_hz in (("a/x.wav", 8000), ("b/x.wav", 16_000)):
        record(name, 0, samples=field(rate_hz, rate_hz), rate_hz=rate_hz)
    together, in_turn = new("together"), new("in-turn", below="a")
    assert "embedded again" in in_turn.index(together.roots).warnings[0]
    assert vectors(in_turn) == vectors(together)

    teach(together, "b/x.wav")
    before = vectors(together)
    record("c/x.wav", 0, samples=soxr.resample(field(3, 16_000), 16_000, 32_000), rate_hz=32_000)
    summary = together.index()
    assert (summary.indexed, "--match-rates" in summary.warnings[0]) == (1, True)
    assert before.items() < vectors(together).items()
    assert windows_with_events(together, "c/x.wav") == list(CALLS_S)
    assert together.index(match_rates=True).indexed == 3
    assert vectors(together) == vectors(new("afresh"))


def test_a_bat_file_that_is_slowed_already_is_not_slowed_again(new, record):
    for seed in range(2):
        record(f"a{seed}.wav", 0, samples=field(seed), rate_hz=320_000)
    record("slowed.wav", 0, samples=field(7), rate_hz=32_000, guan=b"TE: 10\n")
    project = new(speed=0.1)
    teach(project, "a0.wav", unit_s=0.1)
    assert len(project.pool) == 45
    assert windows_with_events(project, "slowed.wav") == list(CALLS_S)
