"""What every embedder promises. A new one joins by a line in `WEIGHTS`, if it needs any."""

import json
import pickle
import tracemalloc

import numpy as np
import onnx
import pytest
from safetensors.numpy import save_file

from earmark import embedders
from earmark.embedders.whole_graph import blueprints_in, layout
from earmark.errors import UsageError

RANDOM = np.random.default_rng(0)


def layers(shapes):
    """Random weights, for narrow copies of the large networks."""
    weights = {}
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = RANDOM.normal(size=shape) * (2 / np.prod(shape[1:])) ** 0.5
        weights[f"{name}.bias"] = RANDOM.normal(0.1, 0.1, shape[0])
        if len(shape) == 1:
            weights[f"{name}.weight"] = weights[f"{name}.running_var"] = RANDOM.uniform(0.8, 1.2, shape)
            weights[f"{name}.running_mean"] = RANDOM.normal(0, 0.1, shape)
    return {name: values.astype(np.float32) for name, values in weights.items()}


def whisper(path, save_checkpoint):
    shapes = {"conv1": (64, 80, 3), "conv2": (64, 64, 3), "embed_positions": (1500, 64)}
    for layer in ("layers.0", "layers.1"):
        dense = ["fc1", "fc2", *(f"self_attn.{part}_proj" for part in ("q", "k", "v", "out"))]
        shapes |= {f"{layer}.{name}": (64, 64) for name in dense}
        shapes |= {f"{layer}.{name}_layer_norm": (64,) for name in ("self_attn", "final")}
    save_file({f"model.encoder.{name}": values for name, values in layers(shapes).items()}, path)


def vggish(path, save_checkpoint):
    shapes = {f"features.{n}": (8, 8 if n else 1, 3, 3) for n in (0, 3, 6, 8, 11, 13)}
    save_checkpoint(
        path,
        layers(shapes | {"embeddings.0": (16, 192), "embeddings.2": (16, 16), "embeddings.4": (128, 16)}),
    )


def cnn14(path, save_checkpoint):
    shapes = {"bn0": (64,), "fc1": (32, 8)}
    for block, n in np.ndindex(6, 2):
        shapes[f"conv_block{block + 1}.conv{n + 1}"] = (8, 8 if block or n else 1, 3, 3)
        shapes[f"conv_block{block + 1}.bn{n + 1}"] = (8,)
    save_checkpoint(path, layers(shapes))


WEIGHTS = {"whisper-tiny": whisper, "vggish": vggish, "cnn14": cnn14}


@pytest.fixture(scope="module", params=sorted(embedders.MODELS.keys() - {"mn10"}))  # which is mn04's code
def embedder(request, tmp_path_factory, onnx_file, save_checkpoint):
    name, weights = request.param, None
    if name in ("mn04", "birdnet"):
        weights = request.getfixturevalue(f"{name}_weights")
    elif name == "onnx":
        weights = onnx_file(sample_rate="8000")
    elif name == "perch":
        weights = onnx_file(("batch", 160_000), ("embedding", "spatial_embedding"))
    elif embedders.MODELS[name].needs_weights:
        WEIGHTS[name](weights := tmp_path_factory.mktemp(name) / "weights", save_checkpoint)
    with pytest.MonkeyPatch.context() as patch:
        if name in (*WEIGHTS, "birdnet"):
            patch.setattr("earmark.embedders.calibration.PROBES", 8)
        return embedders.load(embedders.choose(name, weights)[0])


def sound(embedder, seconds, count=1):
    """Noise whose level keeps changing, so that no two stretches are alike."""
    length = round(seconds * embedder.rate_hz)
    random = np.random.default_rng(length)
    levels = random.uniform(0.01, 0.3, (count, length // 999 + 1)).repeat(999, axis=1)[:, :length]
    return (random.standard_normal((count, length), np.float32) * levels).astype(np.float32)


def assert_same(ours, theirs, embedder):
    """To far less than the 8-bit step that a vector is stored with."""
    assert ours.shape == theirs.shape
    assert np.abs((ours - theirs) / embedder.calibration()[1]).max() < 1e-3


def traced(function, argument):
    """The result, and the most memory that making it took."""
    tracemalloc.start()
    result = function(argument)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return result, peak


def test_each_window_has_its_own_vector_whatever_its_batch(embedder):
    windows = sound(embedder, 0.5, count=5)
    vectors = embedder.embed(windows)
    assert (vectors.shape, vectors.dtype) == ((5, sum(embedder.parts)), np.float32)
    assert len(np.unique(vectors, axis=0)) == 5
    assert_same(np.concatenate([embedder.embed(window[None]) for window in windows]), vectors, embedder)
    assert embedder.embed(windows[:0]).shape == (0, embedder.width)


def test_broken_samples_give_finite_vectors_and_spoil_no_other(embedder):
    windows = sound(embedder, 0.5, count=6)
    clean = embedder.embed(windows[:1])
    windows[1], windows[2], windows[3, 100], windows[4, 100], windows[5] = 0, 1, np.nan, -np.inf, 3e38
    vectors = embedder.embed(windows)
    assert np.isfinite(vectors).all()
    assert_same(vectors[:1], clean, embedder)


@pytest.mark.parametrize("length", [1, 317])
def test_a_window_too_short_is_repeated(embedder, length):
    window = sound(embedder, 1)[:, :length]
    assert_same(
        embedder.embed(window),
        embedder.embed(np.resize(window, (1, embedder.blueprints[0].min_samples))),
        embedder,
    )


def test_a_long_window_is_the_mean_of_its_pieces_in_bounded_memory(embedder):
    pieces = sound(embedder, embedder.blueprints[0].max_samples / embedder.rate_hz, count=3)
    vectors, peaks = zip(*(traced(embedder.embed, piece[None]) for piece in pieces), strict=True)
    vector, peak = traced(embedder.embed, pieces.reshape(1, -1))
    assert_same(vector, np.mean(vectors, axis=0), embedder)
    assert peak < min(peaks) + pieces[0].nbytes / 2


@pytest.mark.parametrize(("window_s", "hop_s"), [(2, 1), (1.2345, 0.16), (1, 0.2513), (1, 1.5), (0.05, 0.01)])
def test_windows_of_a_stretch_are_as_if_embedded_alone(embedder, window_s, hop_s):
    (samples,), length = sound(embedder, 11.003), round(window_s * embedder.rate_hz)
    starts = np.r_[np.arange(7) * round(hop_s * embedder.rate_hz), len(samples) - length]
    alone = embedder.embed([samples[start : start + length] for start in starts])
    whole, first = embedder.embed_stretches([(samples, starts, length), (samples, starts[:1], length)])
    assert_same(whole, alone, embedder)
    assert_same(first, alone[:1], embedder)


@pytest.mark.parametrize("seconds", [0.01, 1.5, 31])
def test_the_graph_alone_gives_the_same_vectors(embedder, seconds):
    graph, windows = embedder.graph(), sound(embedder, seconds, count=2)
    onnx.checker.check_model(graph)
    assert_same(embedders.Session(graph.SerializeToString())(windows), embedder.embed(windows), embedder)


def test_an_exported_graph_gives_the_embedder_back(embedder):
    saved = json.loads(json.dumps(layout(embedder.blueprints)))
    again = embedders.Embedder(embedder.spec, blueprints_in(embedder.graph(), saved))
    assert_same(again.embed(window := sound(embedder, 1)), embedder.embed(window), embedder)


def test_a_pickled_embedder_needs_no_cache_or_weights(embedder, monkeypatch, tmp_path):
    window = sound(embedder, 1)
    vector = embedder.embed(window)
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path))
    assert np.array_equal(pickle.loads(pickle.dumps(embedder)).embed(window), vector)
    assert not list(tmp_path.iterdir())


def test_the_calibration_can_scale_every_number(embedder):
    centre, spread = embedder.calibration()
    assert centre.shape == spread.shape == (embedder.width,)
    assert np.isfinite(centre).all() and (spread > 0).all()
    assert embedder.rate_hz / 4 < embedder.top_hz <= embedder.rate_hz / 2


def test_what_is_not_windows_is_refused(embedder):
    with pytest.raises(UsageError, match="windows by samples"):
        embedder.embed(np.zeros(100))
    with pytest.raises(UsageError, match="outside"):
        embedder.embed_stretches([(np.zeros(100), np.array([50]), 60)])
