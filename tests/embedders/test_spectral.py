import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from earmark import embedders

TIME = np.arange(32_000) / 32_000


@pytest.fixture(scope="module")
def spectral():
    return embedders.load(embedders.choose("spectral")[0])


def buzz(random):
    pitch = random.uniform(140, 160)
    return sum(np.sin(2 * np.pi * k * pitch * TIME + random.uniform(0, 7)) for k in range(10, 30))


def chirp(random):
    time = TIME - random.uniform(0.2, 0.8)
    return np.sin(2 * np.pi * (random.uniform(2800, 3200) + 3000 * time) * time) * (abs(time) < 0.12)


@pytest.mark.parametrize(("sound", "decibels"), [(buzz, -15), (chirp, -18)])
def test_a_few_examples_find_a_faint_sound_over_any_background(spectral, sound, decibels):
    random, present = np.random.default_rng(0), np.arange(90) % 6 == 0
    noise = random.normal(size=(90, len(TIME)))
    windows = noise + random.uniform(-0.5, 0.9, (90, 1)) * np.roll(noise, 1, axis=1)
    for row in np.flatnonzero(present):
        windows[row] += (added := sound(random)) / added.std() * windows[row].std() * 10 ** (decibels / 20)
    vectors = spectral.embed(windows * 10 ** random.uniform(-3, -1, (90, 1)))
    vectors = (vectors - vectors.mean(axis=0)) / vectors.std(axis=0)
    scores = vectors[30:] @ np.linalg.lstsq(vectors[:30], present[:30] - present.mean())[0]
    assert average_precision_score(present[30:], scores) > 0.9


def test_the_level_of_a_recording_does_not_matter(spectral):
    window = np.random.default_rng(0).normal(0, 0.1, (1, len(TIME))) + 0.01 * buzz(np.random.default_rng(0))
    np.testing.assert_allclose(spectral.embed(window * 0.01), spectral.embed(window), atol=0.01)
