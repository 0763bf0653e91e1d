"""Synthetic sounds of the countryside. Each function draws one variation, at about unit level."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Sound = NDArray[np.float64]

RATE_HZ = 16_000


def wind(rng: Generator, seconds: float) -> Sound:
    return _noise(rng, seconds, 250, 1.6) * (1 + 0.5 * _drift(rng, seconds, 0.3))


def stream(rng: Generator, seconds: float) -> Sound:
    water = _noise(rng, seconds, 1400, 1.3) * (1 + 0.3 * _drift(rng, seconds, 14))
    for _ in range(int(12 * seconds)):
        time = _time(0.04)
        bubble = _tone(rng.uniform(500, 1600) * (1 + 12 * time)) * np.exp(-110 * time)
        _add(water, bubble * rng.uniform(0.5, 3), rng.uniform(0, seconds))
    return water


def crickets(rng: Generator, seconds: float) -> Sound:
    time, chorus = _time(seconds), 0.8 * wind(rng, seconds)
    for level in (0.6, 0.3):
        chirps = np.sin(2 * np.pi * rng.uniform(2, 3) * time + rng.uniform(0, 6)).clip(0) ** 2
        pulses = np.sin(np.pi * rng.uniform(28, 34) * time) ** 2
        chorus += level * chirps * pulses * np.sin(2 * np.pi * rng.uniform(4300, 4800) * time)
    return chorus


def owl(rng: Generator) -> Sound:
    """A hoot, a catch of breath, and a long wavering hoot."""
    call, pitch_hz, start_s = _silence(2.8), rng.uniform(600, 720), 0.0
    for seconds, waver, rest_s in ((0.55, 0.0, 0.25), (0.14, 0.0, 0.1), (rng.uniform(1.1, 1.5), 1.0, 0.0)):
        time = _time(seconds)
        tremble, arch = waver * np.sin(2 * np.pi * 11 * time), np.sin(np.pi * time / seconds)
        hoot = _tone(pitch_hz * (0.9 + 0.1 * arch + 0.015 * tremble), (1, 0.15, 0.04))
        _add(call, hoot * arch**0.6 * (1 + 0.25 * tremble), start_s)
        start_s += seconds + rest_s
    return _outdoors(rng, call[: int(start_s * RATE_HZ)])


def woodpecker(rng: Generator) -> Sound:
    """A drum roll on a dead branch, quickening as it fades."""
    seconds, branch_hz, gap_s = rng.uniform(1.3, 1.8), rng.uniform(850, 1100), rng.uniform(0.058, 0.066)
    time, roll, start_s = _time(0.04), _silence(seconds), 0.0
    knock = sum(np.sin(2 * np.pi * branch_hz * mode * time) / mode for mode in (1, 1.6, 2.4))
    while start_s < seconds - 0.04:
        strike = (knock + 0.4 * rng.normal(size=len(time))) * np.exp(-170 * time)
        _add(roll, strike * (1 - 0.5 * start_s / seconds), start_s)
        start_s += gap_s * (1 - 0.15 * start_s / seconds)
    return _outdoors(rng, roll)


def songbird(rng: Generator) -> Sound:
    song, start_s = _silence(2.2), 0.0
    for _ in range(rng.integers(2, 4)):
        seconds, pitch_hz, sweep = rng.uniform(0.05, 0.14), rng.uniform(2600, 5200), rng.uniform(-0.4, 0.4)
        phase = _time(seconds) / seconds
        note = _tone(pitch_hz * (1 + sweep * phase**2)) * np.sin(np.pi * phase) ** 2
        for _ in range(rng.integers(2, 5)):
            _add(song, note, start_s)
            start_s += seconds + 0.05
    return _outdoors(rng, song[: int(start_s * RATE_HZ)])


def crow(rng: Generator) -> Sound:
    calls, pitch_hz, count = _silence(1.6), rng.uniform(330, 420), int(rng.integers(1, 4))
    arch = np.sin(np.pi * _time(0.32) / 0.32)
    for index in range(count):
        rasp = 1 + 0.05 * _drift(rng, 0.32, 400)
        caw = _tone(pitch_hz * (0.85 + 0.15 * arch) * rasp, (0.1, 0.3, 0.9, 1, 0.6, 0.3, 0.15))
        _add(calls, caw * arch**0.5, 0.5 * index)
    return _outdoors(rng, calls[: count * RATE_HZ // 2])


def bell(rng: Generator) -> Sound:
    time, pitch_hz = _time(2.5), rng.uniform(380, 520)
    modes = (0.5, 1, 1.19, 1.5, 2, 2.5, 3, 4.1)
    partials = [np.sin(2 * np.pi * pitch_hz * mode * time) * np.exp(-(1.5 + mode) * time) for mode in modes]
    return _outdoors(rng, np.sum(partials, axis=0))


def car(rng: Generator) -> Sound:
    seconds = rng.uniform(3, 5)
    phase = _time(seconds) / seconds
    engine = _tone(rng.uniform(70, 95) * (1 - 0.06 * np.tanh(8 * phase - 4)), (0.6, 0.4, 0.2))
    passing: Sound = (_noise(rng, seconds, 700, 1.2) + engine) * np.sin(np.pi * phase) ** 3
    return passing


def _time(seconds: float) -> Sound:
    return np.arange(int(seconds * RATE_HZ)) / RATE_HZ


def _silence(seconds: float) -> Sound:
    return np.zeros(int(seconds * RATE_HZ))


def _add(mix: Sound, sound: Sound, start_s: float) -> None:
    place = mix[int(start_s * RATE_HZ) :][: len(sound)]
    place += sound[: len(place)]


def _tone(pitch_hz: Sound, harmonics: tuple[float, ...] = (1,)) -> Sound:
    phase = 2 * np.pi * np.cumsum(pitch_hz) / RATE_HZ
    tone: Sound = np.sum([level * np.sin(k * phase) for k, level in enumerate(harmonics, 1)], axis=0)
    return tone


def _drift(rng: Generator, seconds: float, turns_per_s: float) -> Sound:
    """A random curve between -1 and 1."""
    points = rng.uniform(-1, 1, int(seconds * turns_per_s) + 2)
    curve: Sound = np.interp(_time(seconds) * turns_per_s, np.arange(len(points)), points)
    return curve


def _noise(rng: Generator, seconds: float, centre_hz: float, octaves: float) -> Sound:
    count = int(seconds * RATE_HZ)
    distance = np.log2((np.fft.rfftfreq(count, 1 / RATE_HZ) + 1) / centre_hz) / octaves
    spectrum = rng.normal(size=2 * len(distance)).view(complex) * (np.exp(-(distance**2) / 2) + 0.02)
    noise = np.fft.irfft(spectrum, count)
    return noise / float(noise.std())


def _outdoors(rng: Generator, sound: Sound) -> Sound:
    """Add the echoes of a wood."""
    heard = np.concatenate([sound, _silence(0.25)])
    for delay_s in rng.uniform(0.02, 0.25, 10):
        _add(heard, sound * 0.2 * np.exp(-8 * delay_s), delay_s)
    return heard / float(heard.std())
