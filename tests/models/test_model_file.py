"""`export model`, `predict` and `earmark.load`."""

import json
import shutil
import subprocess
import sys
from operator import attrgetter
from pathlib import Path

import numpy as np
import onnx
import pytest
import soundfile
import soxr

import earmark
from earmark.errors import EarmarkError

WITHOUT_EARMARK = """
import json, sys, numpy, onnxruntime
sys.modules["earmark"] = sys.modules["onnx"] = None
session = onnxruntime.InferenceSession(sys.argv[1])
about = {key: json.loads(text) for key, text in session.get_modelmeta().custom_metadata_map.items()}
windows = numpy.load(sys.argv[2]).reshape(-1, round(about["window_s"] * about["rate_hz"]))
print(json.dumps(about | {"probabilities": session.run(None, {"waveform": windows})[0].tolist()}))
"""


@pytest.mark.parametrize("embedder", ["spectral", "mn04"])
def test_onnx_runtime_alone_gives_the_projects_probabilities(embedder, request, survey, teach, tmp_path):
    if embedder == "spectral":
        project = request.getfixturevalue("taught")
    else:
        project = earmark.Project.create(tmp_path / "p", weights=request.getfixturevalue("mn04_weights"))
        request.addfinalizer(project.close)
        project.index(survey.folder, workers=1)
        teach(project)
    project.export_model(tmp_path / "model.onnx")
    recording = project.find_recording(survey.events[-1][0])
    np.save(tmp_path / "samples.npy", soxr.resample(*soundfile.read(recording.path, dtype="float32"), 32_000))
    command = [sys.executable, "-c", WITHOUT_EARMARK, tmp_path / "model.onnx", tmp_path / "samples.npy"]
    about = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    classifier, own = project.classifier(), project.pool.rows_of(recording.id)
    expected = project.snapshot().judge(own.start, own.stop).scores
    assert np.ptp(expected[:, 0]) > 0.3
    np.testing.assert_allclose(about["probabilities"], expected, atol=0.005)
    np.testing.assert_allclose(about["thresholds"], classifier.thresholds)
    assert (about["classes"], about["untaught"]) == (project.classes, ["never heard"])


def test_predict_finds_the_sounds_and_lists_what_it_skipped(model, survey, run, rows, tmp_path):
    shutil.copytree(survey.folder, tmp_path / "next year")
    (tmp_path / "next year/yard/broken.wav").write_bytes(b"RIFF")
    outcome = run("predict", model, "next year", "-o", "events.csv", "--workers", 1, "--json")
    assert [each["file"] for each in json.loads(outcome.out)["skipped"]] == ["yard/broken.wav"]

    found = rows(tmp_path / "events.csv")
    assert list(found[0])[:5] == ["file", "start", "end", "label", "score"]
    assert {(row["site"], row["time"][:10]) for row in found} == {
        (s, "2026-05-01") for s in ("marsh", "ridge", "yard")
    }
    for row, (file, start_s, end_s, label) in zip(found, sorted(survey.events), strict=True):
        assert (row["file"], row["label"]) == (file, label)
        assert (float(row["start"]), float(row["end"])) == pytest.approx((start_s, end_s), abs=0.35)


def test_a_long_recording_gives_its_projects_events(model, taught, survey, tmp_path):
    samples = np.concatenate([soundfile.read(path)[0] for path in sorted(survey.folder.glob("*/*.wav"))[:8]])
    soundfile.write(tmp_path / "long.wav", samples, 16_000)
    with earmark.Project.open(shutil.copytree(taught.folder, tmp_path / "p")) as project:
        project.index([tmp_path / "long.wav"], workers=1)
        project.export_model(tmp_path / "model.onnx")
        detected = [each for each in project.detect(gap_s=1.0) if each.file.endswith("long.wav")]
    predicted = earmark.load(tmp_path / "model.onnx").predict(tmp_path / "long.wav", gap_s=1.0, workers=1)
    assert len(detected) >= 14
    measured = attrgetter("label", "start_s", "end_s", "low_hz", "high_hz", "peak_hz", "level_db", "snr_db")
    assert list(map(measured, predicted)) == list(map(measured, detected))
    assert [each.score for each in predicted] == pytest.approx([each.score for each in detected], abs=1e-3)


def test_exclusive_classes_of_whole_files(survey, run, rows, tmp_path):
    for number, (file, start_s, end_s, label) in enumerate(survey.events[:8]):
        samples, rate_hz = soundfile.read(survey.folder / file)
        (folder := tmp_path / ("taught" if number < 6 else "new")).mkdir(exist_ok=True)
        soundfile.write(
            folder / f"{label} {number}.wav", samples[int(start_s * rate_hz) : int(end_s * rate_hz)], rate_hz
        )
    with earmark.Project.create("earmark-project", embedder="spectral", window_s="file") as project:
        project.index("taught", workers=1)
        project.set_classes(survey.classes, exclusive=True)
        for path in sorted((tmp_path / "taught").iterdir()):
            project.answer(project.clip(path), [path.name.split()[0]])
    assert run("export", "model", "model.onnx").status == 0
    assert run("predict", "model.onnx", "new", "--by", "file", "--workers", 1).status == 0
    labels = {row["file"]: row["label"] for row in rows(tmp_path / "events.csv")}
    assert labels == {"knock 7.wav": "knock", "whistle 6.wav": "whistle"}
    assert run("predict", "model.onnx", "new", "--threshold", 0.5).status == 2


def test_only_a_taught_default_model_is_exported(project, survey, teach, run, tmp_path):
    project.set_classes(survey.classes)
    assert "no example" in run("export", "model", "model.onnx").err
    teach(project)
    project.method = "margin"
    assert "default method" in run("export", "model", "model.onnx").err
    assert not (tmp_path / "model.onnx").exists()


def test_an_exported_model_is_not_taken_for_an_embedder(model, survey, run):
    assert "earmark predict" in run("index", survey.folder, "--weights", model).err


def test_predict_never_writes_over_its_input(model, survey, run, tmp_path):
    shutil.copy(model, "model.onnx")
    shutil.copy(survey.folder / survey.events[0][0], "recording.wav")
    for name in ("model.onnx", "recording.wav"):
        before = (tmp_path / name).read_bytes()
        assert run("predict", "model.onnx", "recording.wav", "-o", name).status != 0
        assert (tmp_path / name).read_bytes() == before


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({"earmark_format": "3"}, "newer Earmark"),
        ({"earmark_format": ""}, "not a model that Earmark exported"),
        ({"thresholds": "[0.5]"}, "one threshold for each class"),
        ({"thresholds": "[NaN, 0, 0]"}, "thresholds"),
        ({"classes": '["dog"]', "thresholds": "[0.5]"}, "should name 3 classes"),
        ({"classes": "[" * 100_000}, "damaged"),
        ({"edges": '{"profiles": 1}'}, "edges"),
        ({"hop_s": "1e-9"}, "hop must be"),
    ],
)
def test_other_metadata_is_refused_with_its_cause(model, tmp_path, entries, cause):
    changed = onnx.load(model)
    onnx.helper.set_model_props(changed, {each.key: each.value for each in changed.metadata_props} | entries)
    onnx.save(changed, tmp_path / "changed.onnx")
    with pytest.raises(EarmarkError, match=rf"changed\.onnx.*{cause}"):
        earmark.load(tmp_path / "changed.onnx")


def test_a_damaged_file_never_gives_results(model, tmp_path):
    content = model.read_bytes()
    flipped = bytearray(content)
    flipped[len(content) // 2] ^= 1
    not_text = content.replace(b'["whistle"', b'["whistl\xff"')
    for damaged in (b"", b"file,start,end\n", content[:-1000], flipped, not_text):
        (tmp_path / "damaged.onnx").write_bytes(damaged)
        with pytest.raises(EarmarkError, match=r"damaged\.onnx"):
            earmark.load(tmp_path / "damaged.onnx")


def test_a_model_saved_by_the_first_release_still_runs(survey):
    """It was taught on the synthetic survey, with `mfcc`."""
    model = earmark.load(Path(__file__).parents[1] / "saved/model-1.onnx")
    found = {(event.file, event.start_s, event.label) for event in model.predict(survey.folder, workers=1)}
    assert found == {(file, start_s - 0.5, label) for file, start_s, _, label in survey.events}
