"""`mn04` hears 44.1 and 48 kHz recordings as they are, and gives nearly the vectors of a resampled copy."""

import numpy as np
import pytest
import soxr

from earmark import audio
from earmark.embedders import choose, load


@pytest.fixture(scope="module")
def mn04(mn04_weights):
    return load(choose("mn04", mn04_weights)[0])


@pytest.fixture(scope="module")
def birdsong(shared):
    files = sorted((shared / "data/nips4b/audio").iterdir())[:8]
    return np.concatenate([audio.read(file, rate_hz=44_100)[0] for file in files])


def embed(embedder, samples, rate_hz, starts_s, window_s=2):
    starts = np.round(np.multiply(starts_s, rate_hz)).astype(np.int64)
    return embedder.embed_stretches([{rate_hz: (samples, starts, round(window_s * rate_hz))}])[0]


@pytest.mark.parametrize(
    ("heard_hz", "wanted_hz"),
    [(48_000, 48_000), (44_100.0, 44_100), (16_000, 32_000), (47_999.5, 32_000), (192_000, 32_000)],
)
def test_only_rates_that_save_work_are_heard_as_they_are(mn04, heard_hz, wanted_hz):
    assert mn04.rates_for(heard_hz) == [wanted_hz]


def test_the_first_version_is_always_resampled(mn04_weights):
    assert load(choose("mn04:version=1", mn04_weights)[0]).rates_for(48_000) == [32_000]


@pytest.mark.parametrize("rate_hz", [44_100, 48_000])
@pytest.mark.parametrize("rumble", [0, 0.4])
def test_vectors_differ_from_resampled_ones_by_less_than_their_rounding(mn04, birdsong, rate_hz, rumble):
    samples = soxr.resample(birdsong, 44_100, rate_hz)
    time = np.arange(len(samples)) / rate_hz
    samples += rumble * (1 + np.sin(2 * np.pi * 23 * time))  # an offset and wind, which pre-emphasis cuts
    starts_s = np.arange(0, len(samples) / rate_hz - 2, 2)
    resampled = embed(mn04, soxr.resample(samples, rate_hz, 32_000), 32_000, starts_s)
    errors = embed(mn04, samples, rate_hz, starts_s) - resampled
    varies = resampled.std(axis=0) > 0
    assert np.median(np.abs(errors).mean(axis=0)[varies] / resampled.std(axis=0)[varies]) < 0.03


@pytest.mark.parametrize(("window_s", "hop_s"), [(2, 0.5), (1.2345, 0.16), (0.05, 0.01), (31, 0.3)])
def test_overlapping_windows_are_as_if_embedded_alone(mn04, birdsong, window_s, hop_s):
    samples, starts_s = np.resize(birdsong, 33 * 44_100), hop_s * np.arange(4)
    alone = np.concatenate([embed(mn04, samples, 44_100, [start_s], window_s) for start_s in starts_s])
    errors = embed(mn04, samples, 44_100, starts_s, window_s) - alone
    assert np.abs(errors / mn04.calibration()[1]).max() < 1e-3
