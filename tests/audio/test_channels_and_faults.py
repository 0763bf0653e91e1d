import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark import audio
from earmark.audio import Fault


def faults_of(path):
    (stretch,) = audio.stretches(path, audio.probe(path), audio.Windowing())
    stretch.measure(meter := stretch.meter())
    return set(meter.faults())


@pytest.mark.parametrize(
    ("make", "subtype", "fault"),
    [
        (lambda noise: 0 * noise, "PCM_16", Fault.SILENCE),
        (lambda noise: np.sign(noise) * 2.0**-15, "PCM_16", Fault.SILENCE),  # dither
        (lambda noise: np.nan * noise, "FLOAT", Fault.SILENCE),
        (lambda noise: 0 * noise - 1, "PCM_24", Fault.FLAT_LINE),
        (lambda noise: (5 * noise).clip(-1, 1), "PCM_16", Fault.CLIPPING),
        (lambda noise: (5 * noise).clip(-0.7, 0.7), "FLOAT", Fault.CLIPPING),
        (lambda noise: 1e-4 * noise, "PCM_16", Fault.NONE),  # a quiet night
        (lambda noise: 1e-5 * noise, "PCM_24", Fault.NONE),
        (lambda noise: 1000 * noise, "FLOAT", Fault.NONE),  # in units of its own
        (lambda noise: np.sin(0.37 * np.arange(len(noise))), "PCM_16", Fault.NONE),  # a tone at full scale
    ],
)
def test_a_fault_is_told_from_quiet_or_loud_sound(tmp_path, make, subtype, fault):
    soundfile.write(tmp_path / "a.wav", make(np.random.default_rng(0).normal(size=32_000)), 8000, subtype)
    assert faults_of(tmp_path / "a.wav") == {fault}


@pytest.mark.parametrize("gains", [(1, -1), (1, -0.5), (1, 1, -1, -1), (0, 1, -1)])
def test_a_reversed_channel_does_not_cancel_the_others(tmp_path, sweeps, gains):
    sound = sweeps(3, 8000)
    soundfile.write(tmp_path / "a.wav", sound[:, None] * gains, 8000, "FLOAT")
    np.testing.assert_allclose(audio.read(tmp_path / "a.wav")[0], sound * np.abs(gains).mean(), atol=1e-6)


@pytest.fixture(scope="module")
def wandering_stereo(tmp_path_factory):
    """Two channels whose polarity changes twice."""
    path, left = tmp_path_factory.mktemp("stereo") / "a.wav", np.random.default_rng(0).normal(0, 0.1, 5000)
    soundfile.write(path, np.c_[left, left * np.repeat([1, -1, 1], [1700, 1600, 1700])], 1000)
    return path


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(0, 4999), st.integers(1, 2000))
def test_any_part_is_mixed_as_it_is_in_the_whole(wandering_stereo, start, length):
    part, _ = audio.read(wandering_stereo, start / 1000, (start + length) / 1000)
    np.testing.assert_array_equal(part, audio.read(wandering_stereo)[0][start : start + length])


def test_a_stretch_is_the_same_read_at_several_rates_or_at_each_alone(wav):
    (stretch,) = audio.stretches(wav, audio.probe(wav), audio.Windowing(2, 0.7))
    for rate_hz, together in stretch.read_at([8000, 32_000]).items():
        for one, other in zip(together, stretch.read(rate_hz), strict=True):
            np.testing.assert_array_equal(one, other)
