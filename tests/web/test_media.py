import io

import numpy as np
import pytest
import soundfile

import earmark
from earmark.project.core import media


@pytest.fixture
def clip_of(tmp_path):
    def clip_of(samples, rate_hz, **options):
        soundfile.write(tmp_path / "sound.wav", samples, rate_hz, "FLOAT")
        project = earmark.Project.create(tmp_path / "project", embedder="spectral", **options)
        project.index([tmp_path / "sound.wav"], workers=1)
        return project, project.clip(1)

    return clip_of


def tone(hz, rate_hz, seconds, level=0.1):
    return level * np.sin(2 * np.pi * hz * np.arange(int(seconds * rate_hz)) / rate_hz)


def heard(project, clip, **options):
    samples, rate_hz = soundfile.read(io.BytesIO(project.sound(clip, **options)))
    pitch_hz = np.abs(np.fft.rfft(samples)).argmax() * rate_hz / len(samples)
    return samples, len(samples) / rate_hz, pitch_hz


@pytest.mark.parametrize("level", [0.001, 0.9, 20.0])
def test_loudness_is_evened_out(clip_of, level):
    samples, _, _ = heard(*clip_of(tone(440, 16_000, 2, level) + level / 2, 16_000))
    assert samples.std() == pytest.approx(0.08, rel=0.05)


def test_a_bat_is_heard_slowed_and_drawn_at_its_true_frequency(clip_of):
    project, clip = clip_of(tone(45_000, 384_000, 0.4), 384_000, speed=0.1)
    assert heard(project, clip)[1:] == pytest.approx((4, 4500), rel=0.01)
    assert heard(project, clip, speed=0.5)[1:] == pytest.approx((8, 2250), rel=0.01)
    drawn = project.spectrogram(clip)
    height = 1 - (drawn.levels.mean(axis=1).argmax() + 0.5) / len(drawn.levels)
    frequencies, heights = zip(*drawn.ticks, strict=True)
    assert np.interp(height, heights, frequencies) == pytest.approx(45_000, rel=0.05)


def test_a_faint_steady_tone_stands_out_of_loud_rumble(clip_of):
    noise = np.random.default_rng(0).normal(0, 1, 48_000 * 4)
    rumble = np.convolve(noise, 0.99 ** np.arange(1000), "same") / 100
    project, clip = clip_of(rumble + tone(9000, 48_000, 4, 0.004), 48_000)
    drawn = project.spectrogram(clip, low_hz=1000, high_hz=12_000)
    height = 1 - drawn.levels.mean(axis=1).argmax() / len(drawn.levels)
    frequencies, heights = zip(*drawn.ticks, strict=True)
    assert np.interp(height, heights, frequencies) == pytest.approx(9000, rel=0.05)


def test_a_click_shows_however_long_the_view(clip_of):
    samples = np.random.default_rng(0).normal(0, 1e-3, 8000 * 100)
    samples[8000 * 37 + 123] = 1
    project, clip = clip_of(samples, 8000, window_s="file")
    levels = project.spectrogram(clip, columns=100).levels
    assert levels.mean(axis=0).argmax() == 37


def test_a_long_clip_is_cut_and_a_tiny_or_silent_one_still_works(clip_of):
    project, clip = clip_of(np.zeros(8000 * 200), 8000, window_s="file")
    assert heard(project, clip, rate_hz=8000)[1] == media.LONGEST_S
    tiny = project.clip(1, 1, 1.00001)
    assert not heard(project, tiny)[0].any()
    assert project.spectrogram(tiny, low_hz=10**6).levels.max() < 64
