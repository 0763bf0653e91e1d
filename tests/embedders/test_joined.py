"""Several embedders as one."""

import json
from dataclasses import asdict

import numpy as np
import onnx
import pytest
import soxr

from earmark.embedders import Embedder, EmbedderSpec, Session, choose, load
from earmark.embedders.resampling import resampler
from earmark.embedders.whole_graph import blueprints_in, layout

NOISE = np.random.default_rng(0).normal(0, 0.1, (2, 32_000)).astype(np.float32)


@pytest.fixture(scope="module")
def their_model(onnx_file):
    return onnx_file(sample_rate="8000")


@pytest.fixture(scope="module")
def joined(their_model):
    """Three members, at three rates."""
    return load(choose("MFCC + onnx + spectral", [their_model])[0])


def test_a_vector_is_its_members_side_by_side(joined):
    members = [load(member) for member in joined.spec.members]
    stretch = {}
    for rate_hz in joined.rates_for(32_000):
        stretch[rate_hz] = (soxr.resample(NOISE.ravel(), 32_000, rate_hz), np.array([0, rate_hz]), rate_hz)
    (vectors,) = joined.embed_stretches([stretch])
    assert np.array_equal(vectors, np.hstack([member.embed_stretches([stretch])[0] for member in members]))
    assert (joined.spec.name, joined.rate_hz) == ("mfcc+onnx+spectral", 32_000)
    assert joined.parts == sum((member.parts for member in members), ())
    assert np.array_equal(joined.calibration(), np.hstack([member.calibration() for member in members]))


@pytest.mark.parametrize("length", [1, 1001, 32_000])
def test_its_graph_runs_alone_and_gives_it_back(joined, length):
    graph, windows = joined.graph(), NOISE[:, :length]
    onnx.checker.check_model(graph)
    again = Embedder(joined.spec, blueprints_in(graph, json.loads(json.dumps(layout(joined.blueprints)))))
    for vectors in (Session(graph.SerializeToString())(windows), again.embed(windows)):
        assert np.abs((vectors - joined.embed(windows)) / joined.calibration()[1]).max() < 1e-3


def test_its_spec_is_saved_whole(joined, their_model):
    spec = EmbedderSpec(**json.loads(json.dumps(asdict(joined.spec))))
    assert {spec} == {joined.spec}
    assert spec.files == [str(their_model)]


def test_a_project_keeps_its_own_weights_when_it_joins_another(joined, their_model):
    present, _ = choose(weights=their_model)
    assert choose("mfcc+onnx+spectral", present=present)[0] == joined.spec


@pytest.mark.parametrize(("from_hz", "to_hz"), [(48_000, 32_000), (44_100, 32_000), (32_000, 22_050)])
def test_resampling_keeps_what_is_heard_and_lets_nothing_alias_into_it(from_hz, to_hz):
    def tone(hz, rate_hz):
        return np.sin(2 * np.pi * hz * np.arange(rate_hz) / rate_hz)

    top_hz = 0.45 * to_hz
    kept, aliasing = top_hz - 10, to_hz - top_hz + 10
    waveform = np.array([tone(300, from_hz), tone(kept, from_hz), tone(aliasing, from_hz)], np.float32)
    lowered = Session(resampler(from_hz, to_hz, top_hz))(waveform)
    expected = np.array([tone(300, to_hz), tone(kept, to_hz), np.zeros(to_hz)])
    assert lowered.shape == expected.shape
    np.testing.assert_allclose(lowered[:, 100:-100], expected[:, 100:-100], atol=1e-4)
