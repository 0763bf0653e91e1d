"""Find the usual range of each number in a vector from synthetic sounds, before any recording is read."""

import numpy as np
from numpy.typing import NDArray

from earmark.embedders.runner import NetworkRunner
from earmark.embedders.runtime import Floats

PROBES = 64
PROBE_S = 2.0


def calibrate(runner: NetworkRunner) -> tuple[Floats, Floats]:
    """Each number's mean, and how far it strays from that.

    A number that the probes barely move may still move on real sounds, and would then swamp an 8-bit row,
    so none has less than the usual spread of its part.
    """
    random = np.random.default_rng(0)
    probes = (_probe(random, runner.blueprint.rate_hz).astype(np.float32) for _ in range(PROBES))
    vectors = np.concatenate([runner.embed(probe[None]) for probe in probes])
    centres = vectors.mean(axis=0)
    spreads = np.abs(vectors - centres).max(axis=0)
    if (vectors == vectors[0]).all():
        raise ValueError("it gives every sound the same vector")
    for part in np.split(spreads, np.cumsum(runner.blueprint.parts)[:-1]):
        usual = np.median(part[part > 1e-4 * part.max()]) if part.any() else spreads.max()
        part.clip(usual, None, out=part)
    return centres, spreads


def _probe(random: np.random.Generator, rate_hz: int) -> NDArray[np.float64]:
    """A background and a few events, at a level and bandwidth that a recorder might give."""
    time = np.arange(round(PROBE_S * rate_hz)) / rate_hz
    sound = _noise(random, len(time)) * 10 ** random.uniform(-2.5, 0)
    for _ in range(random.integers(4)):
        source = _voice(random, time) if random.random() < 0.6 else _noise(random, len(time))
        period_s = 10 ** random.uniform(-1.3, 0.5)
        phase = (time / period_s + random.random()) % 1
        sound += source * np.exp(-phase * 10 ** random.uniform(-0.5, 1.5)) * np.minimum(1, phase * 50)
    spectrum = np.fft.rfft(sound)
    spectrum[round(len(spectrum) * random.choice([0.5, 0.7, 1, 1])) :] = 0
    return np.fft.irfft(spectrum * 10 ** random.uniform(-2.5, 0) / np.abs(sound).max(), len(time))


def _noise(random: np.random.Generator, length: int) -> NDArray[np.float64]:
    spectrum = np.fft.rfft(random.normal(size=length))
    octaves = np.log2(np.arange(len(spectrum)) + 40.0)
    corners = np.linspace(octaves[0], octaves[-1], 10)
    gains = 10 ** np.interp(octaves, corners, np.cumsum(random.normal(-0.15, 0.35, 10)))
    noise = np.fft.irfft(spectrum * gains, length)
    return noise / float(noise.std())


def _voice(random: np.random.Generator, time: NDArray[np.float64]) -> NDArray[np.float64]:
    """Harmonics of a pitch that wavers."""
    waver = random.uniform(0, 0.6) ** 2 * np.sin(10 ** random.uniform(0, 1.8) * time + random.uniform(0, 6))
    pitch = 10 ** random.uniform(-2.6, -0.8) * np.exp(waver)  # in cycles a sample
    phase = 2 * np.pi * (np.cumsum(pitch) % 1).astype(np.float32)
    harmonics = np.arange(1, min(16, 0.5 / pitch.max()), dtype=np.float32)
    gains = random.random(len(harmonics)) * harmonics ** -random.uniform(0, 2)
    voice: NDArray[np.float64] = gains @ np.sin(np.outer(harmonics, phase))
    return voice / float(voice.std())
