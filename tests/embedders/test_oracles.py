"""Each network gives what its publisher's own code gives, from waveform to vector."""

import importlib
import importlib.util
import sys
import types

import numpy as np
import pytest

from earmark import embedders


def sounds(rate_hz, seconds):
    """A quiet noise, and a loud chirp over a fainter one."""
    time = np.arange(round(rate_hz * seconds)) / rate_hz
    noise = np.random.default_rng(0).normal(size=(2, len(time))) * [[0.02], [0.004]]
    return (noise + [[0], [0.5]] * np.sin(2 * np.pi * (300 + 900 * time) * time)).astype(np.float32)


def load(name, weights):
    return embedders.load(embedders.choose(name, weights)[0])


def assert_matches(ours, theirs):
    theirs = np.asarray(theirs)
    assert np.abs(theirs[0] - theirs[1]).max() > 0.05, "the oracle must tell the sounds apart"
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-3)


@pytest.fixture
def torch(monkeypatch):
    monkeypatch.setattr("earmark.embedders.calibration.PROBES", 2)  # slow, and no part of a vector
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    with torch.no_grad():
        yield torch


def test_mn04_matches_the_publishers_outputs(shared, mn04_weights):
    reference = np.load(shared / "models/mn04-reference.npz")
    embedder = load("mn04", mn04_weights)
    log_mel = embedders.Session(embedder.blueprints[0].front)(reference["waveform"])
    vectors = embedder.embed(reference["waveform"])
    assert_matches((log_mel + 4.5) / 5, reference["log_mel"].reshape(log_mel.shape))
    assert_matches(vectors[:, :384], reference["features"])
    assert_matches(embedder.name_scores(vectors, range(527)), reference["logits"])
    assert embedder.parts == (384, 385, 431, 431, 385)


def test_whisper_matches_transformers(torch, monkeypatch):
    transformers, hub = pytest.importorskip("transformers"), pytest.importorskip("huggingface_hub")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    try:
        weights = hub.hf_hub_download("openai/whisper-tiny", "model.safetensors")
        encoder = transformers.WhisperModel.from_pretrained("openai/whisper-tiny").encoder
    except OSError:
        pytest.skip("needs openai/whisper-tiny from Hugging Face")
    embedder, positions = load("whisper-tiny", weights), encoder.embed_positions.weight
    for seconds in (2, 30):
        windows = sounds(16_000, seconds)
        extract = transformers.WhisperFeatureExtractor()
        features = extract(
            list(windows), sampling_rate=16_000, max_length=windows.shape[1], return_tensors="pt"
        )
        encoder.config.max_source_positions = 50 * seconds
        encoder.embed_positions = torch.nn.Embedding.from_pretrained(positions[: 50 * seconds])
        layers = encoder(features.input_features, output_hidden_states=True).hidden_states
        assert_matches(embedder.embed(windows), torch.cat([layers[2].mean(1), layers[1].mean(1)], 1))


def test_vggish_matches_torchvggish(torch, tmp_path):
    oracle = pytest.importorskip("torchvggish")
    network = oracle.VGG(oracle.make_layers(), postprocess=False).eval()
    for weight in network.parameters():
        if weight.ndim > 1:
            torch.nn.init.kaiming_uniform_(weight)
    torch.save(network.state_dict(), tmp_path / "vggish.pth", _use_new_zipfile_serialization=False)
    embedder = load("vggish", tmp_path / "vggish.pth")
    for seconds in (1, 2):
        windows = sounds(16_000, seconds)
        theirs = [network(oracle.waveform_to_examples(window, 16_000)).mean(0) for window in windows]
        assert_matches(embedder.embed(windows), torch.stack(theirs))

    window = sounds(16_000, 1.5)[:1]
    late_sound = np.where(np.arange(24_000) > 20_000, 0.3, window)
    assert np.abs(embedder.embed(window) - embedder.embed(late_sound)).max() > 0.05


def test_cnn14_matches_panns(torch, tmp_path, monkeypatch):
    pytest.importorskip("torchlibrosa")
    found = importlib.util.find_spec("panns_inference") or pytest.skip("needs panns-inference")
    package = types.ModuleType("panns")  # importing the package itself starts a download
    package.__path__ = list(found.submodule_search_locations)
    monkeypatch.setitem(sys.modules, "panns", package)
    network = importlib.import_module("panns.models").Cnn14(32_000, 1024, 320, 64, 50, 14_000, 527).eval()
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.weight.uniform_(1.2, 1.8), layer.bias.normal_(0, 0.1)
            layer.running_mean.normal_(0, 0.1), layer.running_var.uniform_(0.7, 1.3)
    network.bn0.running_mean.normal_(-20, 3), network.bn0.running_var.uniform_(200, 400)
    saved = {
        "iteration": 1,
        "model": network.state_dict(),
        "sampler": {"order": np.arange(9), "at": np.int64(2)},
    }
    torch.save(saved, tmp_path / "cnn14.pth", _use_new_zipfile_serialization=False)

    embedder, windows = load("cnn14", tmp_path / "cnn14.pth"), sounds(32_000, 1)
    theirs, vectors = network(torch.from_numpy(windows)), embedder.embed(windows)
    assert_matches(vectors, theirs["embedding"])
    logits = theirs["clipwise_output"][:, [7, 300, 1]].logit()
    np.testing.assert_allclose(embedder.name_scores(vectors, [7, 300, 1]), logits, atol=1e-3)


def test_mfcc_matches_librosa():
    librosa = pytest.importorskip("librosa")
    windows = sounds(22_050, 1)
    mels = librosa.feature.melspectrogram(y=windows, n_fft=512, hop_length=256, n_mels=40, pad_mode="reflect")
    theirs = [
        np.r_[mfccs.mean(axis=1), np.cov(mfccs, bias=True)[np.triu_indices(20)]]
        for mfccs in librosa.feature.mfcc(S=np.log(mels), n_mfcc=20)
    ]
    assert_matches(load("mfcc", None).embed(windows), theirs)
