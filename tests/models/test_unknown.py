"""Exclusive classes, and sounds like none of them."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import soundfile
import soxr

import earmark
from benchmarks.deployment import machines

PAGE = Path(__file__).parents[2] / "docs/machines.md"


def record(folder, state, takes, duration_s=4):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for take in takes:
        samples = machines.recording(state, 0, take, duration_s)
        soundfile.write(Path(folder, f"{state} {take}.wav"), samples, machines.RATE_HZ)


def test_the_walk_through_for_machines(run, rows, mn04_weights):
    def follow(block):
        for line in block.splitlines():
            arguments = shlex.split(line)[1:]
            offline = ["--weights", mn04_weights, "--workers", 1] if arguments[0] == "index" else []
            outcome = run(*arguments, *offline)
            assert outcome.status == 0, outcome.err
        return outcome

    def verdicts():
        return {row["file"]: row["label"] for row in rows("verdicts.csv")}

    teach, check, teach_again, look = re.findall(
        r"```sh\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL
    )
    for state in ("normal", "bearing", "looseness"):
        record(f"known/{state}", state, range(8))
        record("today", state, [20])
    record("today", "misalignment", [20])
    soundfile.write("today/dead.wav", np.zeros(64_000), 16_000)
    follow(teach)
    assert "dead.wav: silence" in follow(check).out
    expected = {f"{state} 20.wav": state for state in ("normal", "bearing", "looseness", "misalignment")}
    assert verdicts() == expected | {"misalignment 20.wav": "unknown", "dead.wav": "unknown"}
    assert {row["nearest"] for row in rows("verdicts.csv")} <= {"normal", "bearing", "looseness"}

    record("known/misalignment", "misalignment", range(6))
    follow(teach_again)
    assert verdicts() == expected | {"dead.wav": "unknown"}

    shutil.copytree("known/normal", "archive")
    record("archive", "misalignment", [30])
    assert "misalignment 30.wav" in follow(look).out.splitlines()[1]


@pytest.fixture(scope="module")
def pump(tmp_path_factory):
    """A project in which one class is named "Unknown", and whose pool also holds a siren and silence."""
    folder = tmp_path_factory.mktemp("pump")
    record(folder / "audio", "normal", range(7))
    record(folder / "audio", "imbalance", range(7))
    time_s = np.arange(64_000) / 16_000
    soundfile.write(
        folder / "audio/siren.wav", 0.3 * np.sin(6000 * time_s + 300 * np.sin(9 * time_s)), 16_000
    )
    soundfile.write(folder / "audio/silence.wav", 0 * time_s, 16_000)
    with earmark.Project.create(folder / "p", embedder="spectral") as project:
        project.index([folder / "audio"], workers=1)
        project.set_classes(["normal", "Unknown"], exclusive=True)
        for take in range(6):
            project.answer(project.clip(f"normal {take}.wav"), ["normal"])
            project.answer(project.clip(f"imbalance {take}.wav"), ["Unknown"])
        project.export_model(folder / "model.onnx")
        yield project


def test_a_class_named_unknown_is_not_confused_with_an_unknown_sound(pump):
    model = earmark.load(pump.folder.with_name("model.onnx"))
    for found in (pump.detect(), model.predict(pump.folder.with_name("audio"))):
        labels = {event.file: event.label for event in found}
        assert (labels["normal 6.wav"], labels["imbalance 6.wav"]) == ("normal", "Unknown")
        assert labels["siren.wav"] == labels["silence.wav"] == model.unknown_label == "unknown (not taught)"
        assert {event.nearest for event in found} == {"normal", "Unknown"}


@pytest.mark.parametrize(("name", "unknown"), [("normal 6", False), ("siren", True), ("silence", True)])
def test_the_graph_alone_says_unknown(pump, name, unknown):
    path = pump.folder.with_name("model.onnx")
    samples, rate_hz = soundfile.read(pump.folder.with_name("audio") / f"{name}.wav", dtype="float32")
    windows = soxr.resample(samples, rate_hz, 32_000).reshape(2, -1)
    (probabilities,) = onnxruntime.InferenceSession(path).run(None, {"waveform": windows})
    assert (probabilities.sum(axis=1) < 0.5).tolist() == [unknown] * 2
    model = earmark.load(path)
    np.testing.assert_allclose(model.predict_proba(windows), probabilities, rtol=0.01, atol=1e-6)
    assert model.is_unknown(probabilities).all() == unknown != model.decide(probabilities).any()


def test_silence_keeps_a_class_that_was_taught_on_it(pump, tmp_path):
    with earmark.Project.open(shutil.copytree(pump.folder, tmp_path / "p")) as project:
        project.set_classes([*project.classes, "off"], exclusive=True)
        project.answer(project.clip("silence.wav"), ["off"])
        project.export_model(tmp_path / "model.onnx")
    soundfile.write(tmp_path / "quiet.wav", np.zeros(96_000), 16_000)
    assert [
        event.label for event in earmark.load(tmp_path / "model.onnx").predict(tmp_path / "quiet.wav")
    ] == ["off"]
