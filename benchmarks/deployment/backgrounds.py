"""A whistle over faint noise, and backgrounds that a model taught on it has never heard."""

import numpy as np
from scipy import signal

RATE_HZ = 32_000
DURATION_S = 40
WHISTLES_S = (4, 20, 32)
KINDS = ("hum", "bare hum", "rumble", "hiss", "low rate", "quiet", "insects", "clicks", "drone")


def whistles(rng: np.random.Generator) -> np.ndarray:
    """A rising whistle in the second after each of `WHISTLES_S`, and silence between."""
    samples, time_s = np.zeros(DURATION_S * RATE_HZ), np.arange(RATE_HZ) / RATE_HZ
    for start_s in WHISTLES_S:
        whistle = np.sin(2 * np.pi * (rng.uniform(1400, 1600) + 200 * time_s) * time_s)
        samples[start_s * RATE_HZ :][:RATE_HZ] = 0.2 * np.hanning(RATE_HZ) * whistle
    return samples


def background(kind: str, rng: np.random.Generator) -> np.ndarray:
    """The "usual" noise, or one of `KINDS`."""
    time_s = np.arange(DURATION_S * RATE_HZ) / RATE_HZ
    noise = rng.normal(0, 0.01, len(time_s))

    def filtered(edges_hz: float | list[float], band: str, order: int = 4) -> np.ndarray:
        return signal.sosfilt(signal.butter(order, edges_hz, band, fs=RATE_HZ, output="sos"), noise)

    def harmonics(pitch_hz: float, count: int) -> np.ndarray:
        return sum(np.sin(2 * np.pi * pitch_hz * n * time_s) / n for n in range(1, count + 1))

    return {
        "usual": lambda: noise,
        "hum": lambda: noise + 0.1 * harmonics(50, 12),
        "bare hum": lambda: 0.003 * noise + 0.1 * harmonics(50, 5),
        "rumble": lambda: 20 * filtered(150, "low", 1),
        "hiss": lambda: 0.1 * noise + 4 * filtered(5000, "high"),
        "low rate": lambda: signal.resample_poly(signal.resample_poly(noise, 1, 4), 4, 1),
        "quiet": lambda: 0.01 * noise,
        "insects": lambda: noise[::-1] + 15 * filtered([4000, 5000], "band") * np.sin(60 * time_s) ** 2,
        "clicks": lambda: noise * (1 + 30 * (time_s % 0.3 < 0.005)),
        "drone": lambda: 0.3 * noise + 0.05 * harmonics(310, 20),
    }[kind]()
