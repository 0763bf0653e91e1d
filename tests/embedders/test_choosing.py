"""The cache and the choice of embedder, against a server on loopback."""

import shutil

import numpy as np
import pytest

from earmark import embedders
from earmark.embedders import choose, load
from earmark.errors import EarmarkError, UsageError

pytestmark = pytest.mark.usefixtures("small_defaults")


@pytest.mark.parametrize("name", ["mn04", "whisper-tiny"])
def test_weights_are_downloaded_once(publisher, tmp_path, name):
    spec, note = choose(name)
    shutil.rmtree(tmp_path / "cache/graphs")
    assert load(spec).embed(np.ones((1, 4000))).shape == (1, 12)
    assert (spec.name, note, len(publisher.requests)) == (name, None, 1)


def test_the_default_is_mn04_and_its_download_shows_progress(capsys):
    spec, note = choose()
    assert (spec.name, note) == ("mn04", None)
    assert "100%" in capsys.readouterr().err


def test_damage_in_the_cache_is_mended(publisher, tmp_path):
    spec, _ = choose("mn04")
    vector = load(spec).embed(np.ones((1, 4000)))
    for path in (tmp_path / "cache").glob("*/*"):
        path.write_bytes(path.read_bytes()[:500])
    assert np.array_equal(load(spec).embed(np.ones((1, 4000))), vector)
    assert len(publisher.requests) == 2


def test_the_second_choice_says_why_and_how_to_switch(publisher, capsys):
    publisher.faults = [404]
    spec, note = choose()
    said = capsys.readouterr().err
    assert said.index("404") < said.index("151 MB") < said.index("Downloading model.safetensors")
    assert spec.name == "whisper-tiny"
    assert "404" in note and "--embedder mn04" in note


def test_a_network_that_never_answers_leaves_spectral(publisher, monkeypatch):
    monkeypatch.setattr("earmark.embedders.choosing.DEFAULT_REPLY_S", 0.2)
    publisher.faults = ["silent", "silent"]
    spec, note = choose()
    assert spec.name == "spectral"
    assert note.count("did not answer") == 2


def test_offline_nothing_is_asked_for(publisher, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    spec, note = choose()
    assert (spec.name, len(publisher.requests)) == ("spectral", 0)
    assert "HF_HUB_OFFLINE" in note


def test_weights_alone_are_mn04s_and_bring_the_names_beside_them(
    mn04_weights, publisher, monkeypatch, tmp_path
):
    monkeypatch.setitem(embedders.MODELS, "mn04", embedders.MODELS["mn10"])  # the real builder again
    spec, note = choose(weights=mn04_weights)
    assert (spec.name, note, len(publisher.requests)) == ("mn04", None, 0)
    assert load(spec).sound_names()[74] == "Dog"

    moved, _ = choose(weights=shutil.copy(mn04_weights, tmp_path))
    assert moved == spec
    assert load(moved).sound_names() == []


def test_lost_weights_matter_only_once_the_cache_is_gone_too(onnx_file, tmp_path):
    spec, _ = choose(weights=(path := onnx_file(rate_hz="8000")))
    path.write_bytes(b"changed")
    assert load(spec).rate_hz == 8000
    shutil.rmtree(tmp_path / "cache")
    with pytest.raises(EarmarkError, match=r"theirs\.onnx.*missing or have changed"):
        load(spec)


@pytest.mark.parametrize("name", ["mn10", "birdnet", "vggish", "cnn14", "onnx", "perch"])
def test_weights_of_another_network_are_refused(save_checkpoint, tmp_path, name):
    path = save_checkpoint(tmp_path / "other.pt", {"bias": np.ones(3, np.float32)})
    with pytest.raises(EarmarkError, match=rf"other\.pt does not fit the embedder {name}"):
        choose(name, path)


@pytest.mark.parametrize(
    ("name", "weights", "message"),
    [
        ("yamnet", None, "Choose from mn04"),
        ("spectral:fast=1", None, "takes none"),
        ("spectral", __file__, "has no weights"),
        ("onnx", None, "--weights FILE"),
        ("mn04+", None, "no embedder called ''"),
        ("mn10:version=3", None, "must be 1 or 2"),
        ("mn10+cnn14", [__file__], "takes 2 of --weights, not 1: the file for mn10, then cnn14"),
        ("mn10+spectral", [__file__, __file__], "takes 1 of --weights, not 2"),
    ],
)
def test_wrong_usage(name, weights, message):
    with pytest.raises(UsageError, match=message):
        choose(name, weights)


def test_a_device_that_is_not_installed_is_an_error():
    spec, _ = choose(" MFCC")
    assert load(spec, device="CPU").embed(np.ones((1, 9))).shape == (1, 230)
    with pytest.raises(UsageError, match=r"no device 'abacus', only .*cpu"):
        load(spec, device="abacus")
