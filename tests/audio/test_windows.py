import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark import audio
from earmark.audio import Windowing
from earmark.errors import UsageError


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(1, 10**8), st.integers(5, 1000), st.integers(1, 100))
def test_windows_cover_a_recording_in_order_and_never_pass_its_end(frames, centiseconds, percent):
    duration_s, window_s = frames / 44_100, centiseconds / 100
    windowing = Windowing(window_s, max(0.01, window_s * percent / 100))
    starts, ends = windowing.bounds(np.arange(windowing.count(duration_s)), duration_s)
    assert (starts[0], ends[-1]) == (0, pytest.approx(duration_s, abs=2e-7))
    assert ends.max() <= duration_s
    assert (np.diff(starts) > 0).all()
    assert (starts[1:] <= ends[:-1] + 2e-7).all()
    assert np.allclose(ends - starts, min(window_s, duration_s), atol=2e-7)


def test_a_short_hop_does_not_drift():
    windowing = Windowing(2, 0.1)
    assert windowing.count(54_000) == 539_981
    assert windowing.bounds(539_973, 54_000) == (53_997.3, 53_999.3)


@pytest.mark.parametrize(
    "settings",
    [(0,), (-1,), (1e9,), (float("nan"),), (2, 0), (2, 1e-6), (None, 1), (2, 2, 0), (2, 2, None, 0)],
)
def test_settings_past_the_limits_are_refused(settings):
    with pytest.raises(UsageError):
        Windowing(*settings)


def windows(path, windowing, rate_hz):
    cuts = (stretch.read(rate_hz) for stretch in audio.stretches(path, audio.probe(path), windowing))
    return np.array([samples[start:][:length] for samples, starts, length in cuts for start in starts])


@pytest.mark.parametrize("windowing", [Windowing(2), Windowing(1, 0.7), Windowing(0.5, 45)])
def test_stretches_hold_the_same_windows_as_the_whole_file(tmp_path, sweeps, windowing):
    soundfile.write(path := tmp_path / "long.wav", sweeps(131.3, 12_000), 12_000)
    whole, _ = audio.read(path, rate_hz=8000)
    bounds = np.transpose(windowing.bounds(np.arange(windowing.count(131.3)), 131.3))
    expected = [whole[start:end] for start, end in np.round(bounds * 8000).astype(int)]
    assert np.abs(windows(path, windowing, 8000) - expected).max() < 1e-3


def test_a_short_file_is_repeated_and_never_padded(tmp_path):
    soundfile.write(path := tmp_path / "short.wav", [0.25, 0.5, -0.5], 8000)
    assert windows(path, Windowing(2), 8000).tolist() == [np.resize([0.25, 0.5, -0.5], 16_000).tolist()]
