"""A call's measurements, on signals whose level and band are known."""

import math

import numpy as np
import pytest

from earmark.audio.measuring import CallMeter

RATE = 32_000


def measured(call, noise_rms=1e-4, *, rate=RATE, speed=1.0, before_s=3.0, **options):
    start = round(before_s * rate)
    samples = np.random.default_rng(0).normal(0, noise_rms, start + len(call) + rate)
    samples[start : start + len(call)] += call

    def read(start_s, end_s):
        return samples[round(start_s * rate) : round(end_s * rate)].astype("f4"), rate

    return CallMeter(read, before_s, speed).measure(before_s + len(call) / rate, **options)


def tone(hz, amplitude, seconds=0.5, rate=RATE):
    return amplitude * np.sin(2 * np.pi * hz * np.arange(round(seconds * rate)) / rate)


def band_of_noise(low_hz, high_hz, rms, seconds=1.0):
    spectrum = np.fft.rfft(np.random.default_rng(1).normal(size=round(seconds * RATE)))
    hz = np.arange(len(spectrum)) / seconds
    samples = np.fft.irfft(spectrum * ((low_hz <= hz) & (hz <= high_hz)))
    return rms * samples / samples.std()


@pytest.mark.parametrize("amplitude", [1.0, 0.1, 0.003])
@pytest.mark.parametrize(("hz", "seconds", "rate"), [(440, 0.5, 8000), (3123, 0.05, 44_100), (997, 25, 8000)])
def test_a_sine_at_full_scale_is_at_minus_three_decibels(amplitude, hz, seconds, rate):
    call = measured(tone(hz, amplitude, seconds, rate), rate=rate)
    assert call.level_db == pytest.approx(20 * math.log10(amplitude) - 3.01, abs=0.3)
    assert call.peak_hz == pytest.approx(hz, rel=0.005)
    assert 0.85 * hz < call.low_hz < hz < call.high_hz < 1.15 * hz


@pytest.mark.parametrize("above_db", [10, 20, 40])
def test_a_band_of_noise_has_its_limits_its_level_and_its_ratio_to_the_background(above_db):
    in_band_rms = 0.001 * math.sqrt(2000 / (RATE / 2))
    call = measured(band_of_noise(3000, 5000, in_band_rms * 10 ** (above_db / 20)), 0.001)
    with_background_db = 10 * math.log10(1 + 10 ** (above_db / 10))
    assert (call.low_hz, call.high_hz) == pytest.approx((3000, 5000), abs=100)
    assert call.snr_db == pytest.approx(with_background_db, abs=0.5)
    assert call.level_db == pytest.approx(20 * math.log10(in_band_rms) + with_background_db, abs=0.5)


def test_a_faint_call_has_its_whole_band_and_not_just_its_loudest_frequency():
    call = measured(band_of_noise(3000, 5000, 0.001 * math.sqrt(2000 / (RATE / 2))), 0.001)
    assert (call.low_hz, call.high_hz) == pytest.approx((3000, 5000), abs=250)


def test_a_sound_that_began_before_its_event_is_measured_all_the_same():
    samples = (tone(1000, 0.1, 6) + np.random.default_rng(0).normal(0, 0.001, 6 * RATE)).astype("f4")
    call = CallMeter(lambda a, b: (samples[round(a * RATE) : round(b * RATE)], RATE), 3.0).measure(5.0)
    assert call[2:] == pytest.approx((1000, -23, 0), abs=0.5)


def test_a_given_band_is_kept_and_only_it_is_measured():
    call = measured(tone(1000, 0.5) + tone(6000, 0.01), band=(5500.5, 6500.25))
    assert call[:2] == (5500.5, 6500.25)
    assert (call.peak_hz, call.level_db) == pytest.approx((6000, -43.01), abs=0.5)


def test_a_louder_sound_far_from_the_classs_band_is_left_out():
    call = measured(tone(300, 0.5) + tone(6000, 0.01), expected=(5000, 7000))
    assert 5000 < call.low_hz < call.high_hz < 7000


def test_ultrasound_is_measured_in_its_own_hertz():
    call = measured(tone(45_000, 0.1, 0.008, 250_000), rate=250_000, speed=0.1, before_s=0.5)
    assert call.peak_hz == pytest.approx(45_000, rel=0.005)
    assert call.level_db == pytest.approx(-23.01, abs=0.5)


def test_what_cannot_be_measured_is_not_made_up():
    assert np.isnan(measured(np.zeros(RATE), noise_rms=0)).all()
    in_silence = measured(tone(1000, 0.1), noise_rms=0)
    assert in_silence.level_db == pytest.approx(-23.01, abs=0.3)
    assert math.isnan(in_silence.snr_db)
