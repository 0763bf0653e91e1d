import pickle

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from earmark.embedders import Session, choose, load
from earmark.errors import EarmarkError, UsageError

WINDOW = np.random.default_rng(0).normal(0.2, 0.1, (1, 160_000)).astype(np.float32)


@pytest.mark.parametrize("shape", [["samples"], ["batch", "samples"], [1, 1, 8000]])
def test_a_vector_is_the_mean_of_the_models_frames(onnx_file, shape):
    path, window = onnx_file(shape, ["embeddings", "scores"]), WINDOW[:, :8000]
    embedder = load(choose("onnx:rate_hz=4000,output=scores", path)[0])
    frames = Session(path.read_bytes())(window.reshape(*[1] * (len(shape) - 1), -1))
    assert embedder.rate_hz == 4000
    np.testing.assert_allclose(embedder.embed(window), frames.mean(axis=1), atol=1e-5)


def test_the_file_can_stand_for_the_name_and_state_its_rate(onnx_file):
    embedder = load(choose(str(onnx_file(outputs=["Embedding", "logits"], sample_rate="6000")))[0])
    assert (embedder.spec.name, embedder.rate_hz) == ("onnx", 6000)
    assert (embedder.embed(WINDOW) > 0).all()  # the logits are negative


def test_perch_hears_each_window_centred_with_a_peak_of_a_quarter(onnx_file):
    path = onnx_file(["batch", 160_000], ["embedding"])
    centred = WINDOW - WINDOW.mean()
    frames = Session(path.read_bytes())(0.25 * centred / np.abs(centred).max())
    np.testing.assert_allclose(load(choose("perch", path)[0]).embed(WINDOW), frames.mean(axis=1), atol=1e-4)


def test_what_cannot_be_known_is_asked_for(onnx_file):
    with pytest.raises(UsageError, match="onnx:rate_hz=16000"):
        choose(weights=onnx_file())
    with pytest.raises(UsageError, match=r"\(b, a\) with --embedder onnx:output=NAME"):
        choose(weights=onnx_file(outputs=["a", "b"], sample_rate="4000"))


def test_a_model_that_takes_spectrograms_is_refused(onnx_file):
    with pytest.raises(EarmarkError, match="not one waveform"):
        choose("onnx:rate_hz=16000", onnx_file(["batch", 96, 64]))


def test_layers_that_the_vector_does_not_need_are_left_out(onnx_file, tmp_path):
    model = onnx.load(onnx_file(["batch", 160_000], ["embedding"]))
    model.graph.initializer.append(numpy_helper.from_array(np.ones((12, 100_000), np.float32), "species"))
    model.graph.node.append(helper.make_node("MatMul", ["embedding", "species"], ["label"]))
    model.graph.output.append(helper.make_tensor_value_info("label", onnx.TensorProto.FLOAT, None))
    onnx.save(model, path := tmp_path / "with-head.onnx")
    embedder = load(choose("perch", path)[0])
    assert embedder.embed(WINDOW).shape == (1, 12)
    assert len(pickle.dumps(embedder)) < path.stat().st_size / 100
