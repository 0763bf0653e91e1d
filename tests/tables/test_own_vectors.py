import json
from pathlib import Path

import numpy as np
import pytest

import earmark


def test_the_loop_runs_on_vectors_with_no_audio_in_any_order(tmp_path):
    rng = np.random.default_rng(0)
    windows = [(f"site-{n % 3}/{n % 6}.wav", 7.0 * n, 7.0 * n + 3) for n in rng.permutation(300).tolist()]
    owls = {window for window in windows if window[1] % 10 == 0}
    vectors = 1000 + rng.normal(size=(300, 16)) + [[4 * (window in owls)] for window in windows]
    with earmark.Project.from_vectors(tmp_path / "p", vectors, windows, audio_folder=tmp_path) as project:
        rows = np.arange(300)
        order = [windows.index((c.file, c.start_s, c.end_s)) for c in project.pool.clips(rows)]
        np.testing.assert_allclose(project.pool.take(rows), vectors[order], atol=0.05)
        project.set_classes(["owl"])
        for _ in range(30):
            clip = project.next_clip()
            project.answer(clip, ["owl"] * ((clip.file, clip.start_s, clip.end_s) in owls))
        assert {(event.file, event.start_s, event.end_s) for event in project.detect()} == owls
        assert clip.site == clip.file[:6]


def test_the_command_finds_the_audio_and_its_clock(survey, run):
    np.save("v.npy", np.eye(3, dtype=np.float16))
    Path("v.csv").write_text(
        "file;start;end\n" + "".join(f"yard\\20260501_060000.wav;{n};{n},5\n" for n in (4, 0, 2))
    )
    made = json.loads(run("import-vectors", "v.npy", "v.csv", "--audio", survey.folder, "--json").out)
    assert made == {"recordings": 1, "windows": 3, "without_audio": 0}
    with earmark.Project.open("earmark-project") as project:
        clip = project.pool.clips([2])[0]
        assert (clip.end_s, clip.recording.duration_s, str(clip.clock)) == (4.5, 30, "2026-05-01 06:00:04")
    assert "already holds a project" in run("import-vectors", "v.npy", "v.csv").err


@pytest.mark.parametrize(
    ("vectors", "rows", "cause"),
    [
        (np.eye(3), "a,0,1\nb,0,1", "3 rows, but 2 windows"),
        (np.array([[0, 1], [np.nan, 1]]), "a,0,1\nb,0,1", "NaN, infinite or huge number in row 1"),
        (np.zeros(2), "a,0,1\nb,0,1", "shape (2,)"),
        (np.array([[{}], [{}]]), "a,0,1\nb,0,1", "not one plain array"),
        (np.eye(2), "a,0,1\nb,1,0", "on line 3"),
        (np.eye(2), "a,0,1\na,0,1", "same window twice"),
    ],
)
def test_vectors_that_are_refused_leave_no_project(run, vectors, rows, cause):
    np.save("v.npy", vectors)
    Path("v.csv").write_text(f"file,start,end\n{rows}")
    outcome = run("import-vectors", "v.npy", "v.csv")
    assert (outcome.status, cause in outcome.err, Path("earmark-project").exists()) == (1, True, False)
