"""BirdNET, from the file that its makers publish."""

import hashlib
import io
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import tflite

from earmark import audio, embedders
from earmark.embedders import choose, load
from earmark.errors import EarmarkError

VECTOR, LOGITS = 545, 546  # the numbers of these tensors in the file


@pytest.fixture(autouse=True)
def few_probes(monkeypatch):
    monkeypatch.setattr("earmark.embedders.calibration.PROBES", 8)


@pytest.fixture
def birdnet(birdnet_weights):
    return load(choose("birdnet", birdnet_weights)[0])


def litert(weights, windows, tensor):
    interpreter = pytest.importorskip("ai_edge_litert.interpreter")
    content = bytearray(weights.read_bytes())
    tflite.Model.GetRootAs(content).Subgraphs(0).OutputsAsNumpy()[0] = tensor
    model = interpreter.Interpreter(model_content=bytes(content), num_threads=1)
    model.allocate_tensors()
    outputs = []
    for window in windows:
        model.set_tensor(0, window[None])
        model.invoke()
        outputs.append(model.get_tensor(tensor)[0])
    return np.array(outputs)


def test_vectors_and_species_match_litert(birdnet, birdnet_weights):
    time = np.arange(96_000) / 48_000
    noise = np.random.default_rng(0).normal(size=(2, len(time))) * [[0.02], [0.001]]
    windows = (noise + [[0], [0.5]] * np.sin(2 * np.pi * (300 + 3000 * time) * time)).astype(np.float32)
    repeated = np.hstack([windows, windows[:, :48_000]])

    vectors = birdnet.embed(windows)
    assert np.abs(vectors[0] - vectors[1]).max() > 0.5
    np.testing.assert_allclose(vectors, litert(birdnet_weights, repeated, VECTOR), atol=1e-3)
    logits = litert(birdnet_weights, repeated, LOGITS)[:, [6521, 0, 77]]
    np.testing.assert_allclose(birdnet.name_scores(vectors, [6521, 0, 77]), logits, atol=1e-2)


def test_it_names_a_real_robin_when_joined_in_either_order(birdnet_weights, mn04_weights, shared):
    samples, _ = audio.read(shared / "data/nips4b/audio/047.ogg", 2, 4, rate_hz=48_000)
    weights = {"birdnet": birdnet_weights, "mn04": mn04_weights}
    for order in (["birdnet", "mn04"], ["mn04", "birdnet"]):
        embedder = load(choose("+".join(order), [weights[name] for name in order])[0])
        names = embedder.sound_names()
        asked = ["Erithacus rubecula_European Robin", "Bubo bubo_Eurasian Eagle-Owl", "Bird", "Piano"]
        scores = embedder.name_scores(embedder.embed([samples]), [names.index(name) for name in asked])
        robin, owl, bird, piano = scores[0]
        assert len(names) == 6522 + 527
        assert robin > owl + 3 and bird > piano + 3


def test_a_name_keeps_its_meaning_when_the_species_turn_up_later(birdnet_weights, mn04_weights, tmp_path):
    alone = shutil.copy(birdnet_weights, tmp_path)
    embedder = load(choose("birdnet+mn04", [alone, mn04_weights])[0])
    vectors = np.random.default_rng(0).normal(size=(3, embedder.width))
    dog = embedder.sound_names().index("Dog")
    before = embedder.name_scores(vectors, [dog])

    shutil.copy(next(birdnet_weights.parent.glob("*Labels.txt")), tmp_path)
    assert len(embedder.sound_names()) == 527 + 6522
    assert np.array_equal(embedder.name_scores(vectors, [dog]), before)


def test_the_makers_archive_is_downloaded_after_the_licence_is_stated(
    birdnet_weights, publisher, monkeypatch, capsys
):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.write(birdnet_weights, "audio-model.tflite")
        archive.write(next(birdnet_weights.parent.glob("*Labels.txt")), "labels/en_us.txt")
    publisher.content = packed.getvalue()
    preset = embedders.MODELS["birdnet"]
    assert hashlib.sha256(birdnet_weights.read_bytes()).hexdigest() == preset.published.sha256
    published = replace(preset.published, url=f"{publisher.address}/birdnet.zip")
    monkeypatch.setitem(embedders.MODELS, "birdnet", replace(preset, published=published))
    monkeypatch.setattr("earmark.embedders.species.BIRDNET", published)

    spec, note = choose("birdnet")
    said = capsys.readouterr().err
    assert said.index("CC BY-NC-SA 4.0") < said.index("Downloading")
    assert "non-commercial" in note
    assert "Turdus merula_Eurasian Blackbird" in load(spec).sound_names()
    assert choose(weights=published.path)[0] == spec
    assert len(publisher.requests) == 1


def test_another_file_is_refused(birdnet_weights, tmp_path):
    (cut := tmp_path / "cut.tflite").write_bytes(birdnet_weights.read_bytes()[:100_000])
    (empty := tmp_path / "empty.tflite").touch()
    for path in (cut, empty, next(birdnet_weights.parent.glob("*MData*"))):
        with pytest.raises(EarmarkError, match=f"{path.name} does not fit the embedder birdnet"):
            choose(weights=path)
    zipfile.ZipFile(other := tmp_path / "other.zip", "w").close()
    with pytest.raises(EarmarkError, match=r"does not hold audio-model\.tflite"):
        choose("birdnet", other)
