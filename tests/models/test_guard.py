"""Overlapping classes, on sound that the model cannot judge."""

import shutil
from itertools import islice

import numpy as np
import onnxruntime
import pytest
import soundfile
import soxr

import earmark
from benchmarks.deployment import backgrounds
from benchmarks.deployment.backgrounds import RATE_HZ, WHISTLES_S
from benchmarks.deployment.guards import whistle_model


@pytest.fixture(scope="module")
def whistle(tmp_path_factory):
    """The path of a model that has heard a whistle over one background. Its project is beside it."""
    return whistle_model(tmp_path_factory.mktemp("whistle"), "spectral")


def over(kind):
    rng = np.random.default_rng(1)
    return (backgrounds.background(kind, rng) + backgrounds.whistles(rng)).astype(np.float32)


@pytest.mark.parametrize("kind", ["hum", "bare hum", "rumble", "insects"])
def test_a_new_background_gives_no_event_but_its_calls(whistle, tmp_path, kind):
    soundfile.write(tmp_path / "new.wav", over(kind), RATE_HZ)
    found = earmark.load(whistle).predict(tmp_path / "new.wav", edges="windows")
    assert [(event.start_s, event.end_s) for event in found] == [(s, s + 2) for s in WHISTLES_S]
    assert found.unfamiliar_s[0] > 30


def test_other_rates_reversed_channels_and_dropouts_give_the_same_calls(whistle, tmp_path):
    samples = over("usual")
    soundfile.write(tmp_path / "lower.wav", soxr.resample(samples, RATE_HZ, 11_025), 11_025)
    soundfile.write(tmp_path / "higher.wav", soxr.resample(samples, RATE_HZ, 96_000), 96_000)
    soundfile.write(tmp_path / "reversed.wav", np.column_stack([samples, -samples]), RATE_HZ)
    samples[8 * RATE_HZ : 18 * RATE_HZ], samples[24 * RATE_HZ : 30 * RATE_HZ] = 0, 0.3
    soundfile.write(tmp_path / "dropouts.wav", samples, RATE_HZ)
    model = earmark.load(whistle)
    assert [event.start_s for event in model.predict(tmp_path, edges="windows")] == [*WHISTLES_S] * 4
    model.thresholds[:] = 1e-9
    assert not model.decide(model.predict_proba(np.zeros((3, 64_000)))).any()


def test_the_project_the_file_and_the_graph_agree_where_the_guard_acts(whistle, tmp_path):
    samples = np.concatenate([over("hum"), np.zeros(4 * RATE_HZ, np.float32), over("usual"), over("clicks")])
    soundfile.write(tmp_path / "mixed.wav", samples, RATE_HZ, "FLOAT")
    with earmark.Project.open(shutil.copytree(whistle.with_suffix(""), tmp_path / "p")) as project:
        project.index([tmp_path / "mixed.wav"], workers=1)
        project.export_model(tmp_path / "model.onnx")
        snapshot, rows = (
            project.snapshot(),
            project.pool.rows_of(project.find_recording(tmp_path / "mixed.wav").id),
        )
        flagged = snapshot.decide(snapshot.judge(rows.start, rows.stop).scores)
        unguarded = snapshot.classifier.scan(snapshot.pool, rows.start, rows.stop)
    model, windows = earmark.load(tmp_path / "model.onnx"), samples.reshape(-1, 2 * RATE_HZ)
    (in_graph,) = onnxruntime.InferenceSession(model.path).run(None, {"waveform": windows})
    assert np.abs(in_graph - unguarded).max() > 0.01
    np.testing.assert_allclose(in_graph, model.predict_proba(windows), atol=1e-4)
    assert np.array_equal(model.decide(in_graph), flagged)
    events = model.predict(tmp_path / "mixed.wav", edges="windows")
    assert [s for event in events for s in np.arange(event.start_s, event.end_s, 2)] == (
        2 * np.flatnonzero(flagged)
    ).tolist()


def test_an_audited_class_keeps_its_guard_and_its_figures_go_in_the_file(taught, survey, tmp_path):
    with earmark.Project.open(shutil.copytree(taught.folder, tmp_path / "p")) as project:
        audit = project.audit("whistle")
        for clip in islice(audit, 30):
            audit.answer(clip, "whistle" in survey.truth(clip))
        before = project.snapshot().judge(0, len(project.pool)).scores[:, 0]
        file, start_s, *_ = survey.events[-1]
        project.answer(project.clip(file, start_s - 0.5, start_s + 1.5), ["knock"], asked=["knock"])
    with earmark.Project.open(tmp_path / "p") as project:
        assert len(project.snapshot().members[0]) == 2
        assert np.array_equal(project.snapshot().judge(0, len(project.pool)).scores[:, 0], before)
        project.export_model(tmp_path / "model.onnx")
    model = earmark.load(tmp_path / "model.onnx")
    assert (list(model.quality), model.quality["whistle"]["answers"]) == (["whistle"], 30)
    assert model.predict(survey.folder / "yard").counts() == {"whistle": 4, "knock": 4, "never heard": 0}
