import json
import subprocess
import sys

import numpy as np
import pytest

import earmark
from earmark import EarmarkError


def test_embed_gives_the_vectors_that_a_project_stores(small, tmp_path):
    paths = [recording.path for recording in small.store.recordings.indexed()]
    codec = small.store.vectors.shards().codec
    embedded = earmark.embed(paths, "spectral", window_s=2, workers=2)
    assert embedded.dtype == np.float32
    assert np.array_equal(codec.decode(codec.encode(embedded)), small.pool.take(np.arange(8)))


def test_each_file_has_a_row_however_long_or_often_named(record):
    short, long = record("short.wav", 0, seconds=0.01), record("long.wav", 1, seconds=90)
    rows = earmark.embed([long, short, long], "spectral", workers=1)
    assert np.isfinite(rows).all()
    assert np.array_equal(rows[0], rows[2])
    thirds = earmark.embed(long, "spectral", window_s=30, workers=1)
    assert rows[0] == pytest.approx(thirds.mean(axis=0), abs=1e-4)


def test_embed_never_leaves_a_file_out_quietly(record, tmp_path):
    (bad := tmp_path / "bad.wav").write_text("no sound")
    with pytest.raises(EarmarkError, match=r"bad\.wav: not audio"):
        earmark.embed([record("good.wav", 0), bad], "spectral", workers=1)


def test_bats_bring_a_warning_until_the_speed_is_changed(record, run):
    folder = record("20240903_193130T.WAV", 0, seconds=1, rate_hz=250_000).parent
    assert "--speed 0.1" in run("index", folder, "--embedder", "spectral", "--workers", 1).err
    assert json.loads(run("index", "--speed", 0.1, "--workers", 1, "--json").out)["warnings"] == []
    status = json.loads(run("status", "--json").out)
    assert status["windows"] == 5
    assert "packed" in status["notes"][0]["reason"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "Name a folder"),
        (["typo"], 1, "no file or folder"),
        ([".", "--window", "long"], 2, "the word file"),
        ([".", "--hop", "0.0001"], 2, "hop must be"),
        ([".", "--workers", "0"], 2, "--workers"),
    ],
)
def test_wrong_usage_makes_no_project(run, tmp_path, arguments, status, message):
    outcome = run("index", *arguments, "--embedder", "spectral")
    assert (outcome.status, message in outcome.err, list(tmp_path.iterdir())) == (status, True, [])


SCRIPT = """
import multiprocessing
from pathlib import Path
import earmark

multiprocessing.set_start_method("spawn")
print("started")
paths = sorted(Path("audio").glob("*.wav"))
vectors = earmark.embed(paths, embedder="spectral", weights=None, window_s=None)
learner = earmark.Learner(vectors, ["dog"], exclusive=False, method="default", seed=0)
learner.tell(learner.ask(), ["dog"])
print(learner.predict_proba(vectors).shape, learner.predict(vectors).dtype)

earmark.Project.create("survey", embedder="spectral", window_s=2.0)
project = earmark.Project.open("survey")
project.index(["audio/"])
project.set_classes(["dog", "buzz"], exclusive=False)
clip = project.next_clip(focus="buzz")
project.answer(clip, ["buzz"])
print(any(event.label == "buzz" for event in project.detect()))
"""


def test_a_plain_script_needs_no_main_guard(record, tmp_path):
    for seed in range(3):
        record(f"{seed}.wav", seed)
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout.splitlines(), done.stderr) == (["started", "(3, 1) bool", "True"], "")
