"""Synthetic recordings of a pump in six states: steady sounds that differ finely."""

from pathlib import Path

import numpy as np
import soundfile

RATE_HZ = 16_000
STATES = ("normal", "imbalance", "misalignment", "looseness", "bearing", "leak")


def recording(state: str, pump: int, take: int, duration_s: float = 6.0) -> np.ndarray:
    """One take of a pump. Its speed, level, room noise and the fault's strength vary from take to take."""
    build = np.random.default_rng(pump)
    shaft_hz, resonance_hz, leak_hz = build.uniform([45, 2500, 4000], [95, 3800, 6500])
    strengths = build.uniform(0.3, 1, 24) / np.arange(1, 25) ** 0.7
    casing_db = build.normal(0, 4, 12)

    rng = np.random.default_rng([pump, STATES.index(state), take])
    time_s = np.arange(round(duration_s * RATE_HZ)) / RATE_HZ
    turns = shaft_hz * rng.uniform(0.98, 1.02) * time_s
    severity = rng.uniform(0.7, 1.3)
    strengths = strengths * 10 ** (rng.normal(0, 1, 24) / 20)
    if state == "misalignment":
        strengths[1::2] *= 1 + 1.5 * severity
    orders = np.arange(1, 25.0)
    if state == "looseness":
        orders, strengths = np.r_[orders, orders - 0.5], np.r_[strengths, 0.5 * severity * strengths]
    phases = rng.uniform(0, 2 * np.pi, len(orders))
    tones = strengths @ np.sin(2 * np.pi * np.outer(orders, turns) + phases[:, None])
    sound = tones + 0.5 * _noise(rng, len(turns), casing_db + rng.normal(0, 0.7, 12))
    if state == "imbalance":
        sound *= 1 + 0.3 * severity * np.sin(2 * np.pi * turns / 8)
    if state == "bearing":
        since_impact_s = (turns * 0.4) % 1 / (shaft_hz * 0.4)
        sound += 1.2 * severity * np.exp(-900 * since_impact_s) * np.sin(2 * np.pi * resonance_hz * time_s)
    if state == "leak":
        sound += (
            0.25 * severity * _noise(rng, len(turns), -(((np.linspace(0, 8000, 12) - leak_hz) / 300) ** 2))
        )
    room = _noise(rng, len(turns), np.linspace(0, -15, 12) + rng.normal(0, 3, 12))
    return ((sound + rng.uniform(0.1, 0.3) * room) * 0.04 * 10 ** rng.uniform(-0.15, 0.15)).astype(np.float32)


def _noise(rng: np.random.Generator, length: int, shape_db: np.ndarray) -> np.ndarray:
    """Noise of unit power, whose spectrum follows `shape_db` from 0 Hz to half the rate."""
    spectrum = np.fft.rfft(rng.normal(size=length))
    gains_db = np.interp(np.linspace(0, 1, len(spectrum)), np.linspace(0, 1, len(shape_db)), shape_db)
    noise = np.fft.irfft(spectrum * 10 ** (gains_db / 20), length)
    return noise / noise.std()


def saved(path: Path, *arguments) -> Path:
    """The file of `recording(*arguments)`, written unless it is there."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, recording(*arguments), RATE_HZ)
    return path
