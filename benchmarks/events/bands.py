"""How well the bands of synthetic calls are found, after answers about whole windows.

    python -m benchmarks.events.bands [SEED]

A call's level is set against the noise in its own band. Each kind is taught on one recording, and scored on
another, by the overlap of the found band with the true one over their union. Settings were chosen on seed 0.
"""

import sys
import tempfile
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

import earmark

RATE_HZ = 32_000
KINDS = ("sweep", "warble", "harmonics", "hiss", "click")
NOISES = ("white", "pink")
LEVELS_DB = (10, 15, 25)
CALLS = 24  # in a recording, one in every other window


class Call(NamedTuple):
    start_s: float
    end_s: float
    low_hz: float
    high_hz: float
    level_db: float


def in_band(samples: np.ndarray, low_hz: float, high_hz: float) -> np.ndarray:
    hz = np.fft.rfftfreq(len(samples), 1 / RATE_HZ)
    return np.fft.irfft(np.fft.rfft(samples) * ((low_hz <= hz) & (hz <= high_hz)), len(samples))


def sound(kind: str, rng: np.random.Generator) -> tuple[np.ndarray, float, float]:
    """One call, with its lowest and highest frequency."""
    length = round(RATE_HZ * (rng.uniform(0.02, 0.05) if kind == "click" else rng.uniform(0.15, 0.9)))
    low_hz = rng.uniform(2000, 3000)
    high_hz = low_hz + rng.uniform(500, 3000)
    share = np.arange(length) / length

    def tone(hz: np.ndarray) -> np.ndarray:
        return np.sin(2 * np.pi * np.cumsum(hz) / RATE_HZ)

    if kind == "sweep":
        samples = tone(low_hz + (high_hz - low_hz) * share)
    elif kind == "warble":
        samples = tone(low_hz + (high_hz - low_hz) * np.sin(5 * np.pi * share) ** 2)
    elif kind == "harmonics":
        low_hz, high_hz = low_hz / 3, low_hz / 3 * 1.1 * 4
        samples = sum(tone(n * low_hz * (1 + 0.1 * share)) / n for n in (1, 2, 3, 4))
    else:
        samples = in_band(rng.normal(size=length), low_hz, high_hz)
    return samples * np.clip(20 * np.minimum(share, 1 - share), 0, 1), low_hz, high_hz


def write_recording(path: Path, kind: str, noise: str, rng: np.random.Generator) -> list[Call]:
    samples = rng.normal(size=4 * CALLS * RATE_HZ)
    if noise == "pink":
        hz = np.fft.rfftfreq(len(samples), 1 / RATE_HZ)
        samples = np.fft.irfft(np.fft.rfft(samples) / np.sqrt(hz + 20))
    samples *= 0.002 / samples.std()
    background, calls = samples[: 2 * RATE_HZ].copy(), []
    for number in range(CALLS):
        call, low_hz, high_hz = sound(kind, rng)
        level_db, start = (
            LEVELS_DB[number % len(LEVELS_DB)],
            round((4 * number + rng.uniform(2, 3)) * RATE_HZ),
        )
        gain = in_band(background, low_hz, high_hz).std() / call.std() * 10 ** (level_db / 20)
        samples[start : start + len(call)] += gain * call
        calls.append(Call(start / RATE_HZ, (start + len(call)) / RATE_HZ, low_hz, high_hz, level_db))
    soundfile.write(path, samples, RATE_HZ, "FLOAT")
    return calls


def overlap(one: tuple[float, float], other: tuple[float, float]) -> float:
    """Of two ranges, over their union."""
    (low, lower), (high, higher) = sorted((one[0], other[0]))[::-1], sorted((one[1], other[1]))
    return max(0.0, high - low) / (higher - lower)


def scores(kind: str, noise: str, rng: np.random.Generator) -> list[tuple[float, float, float]]:
    """For each call: its level, and the overlap in time and in frequency with the nearest box."""
    with tempfile.TemporaryDirectory() as scratch:
        (audio := Path(scratch, "audio")).mkdir()
        write_recording(audio / "taught.wav", kind, noise, rng)
        calls = write_recording(audio / "scored.wav", kind, noise, rng)
        with earmark.Project.create(Path(scratch, "project"), embedder="spectral") as project:
            project.index([audio], workers=1)
            project.set_classes(["call"])
            for window in range(CALLS):
                project.answer(
                    project.clip("taught.wav", 2 * window, 2 * window + 2), ["call"] * (window % 2)
                )
            windows = (project.clip("scored.wav", 4 * at + 2, 4 * at + 4) for at in range(CALLS))
            boxes = [project.calls_in(window, "call") for window in windows]
    found = []
    for call, own in zip(calls, boxes, strict=True):
        box = max(own, key=lambda box: overlap((box.start_s, box.end_s), call[:2]))
        in_time = overlap((box.start_s, box.end_s), call[:2])
        found.append((call.level_db, in_time, overlap((box.low_hz, box.high_hz), call[2:4])))
    return found


def main(seed: int) -> None:
    rng, every = np.random.default_rng(seed), []
    print(f"{'Mean overlap':18}{'in time':>10}" + "".join(f"{f'band, {each} dB':>14}" for each in LEVELS_DB))

    def show(title: str, found: list) -> None:
        level_db, in_time, in_frequency = np.transpose(found)
        bands = "".join(f"{in_frequency[level_db == each].mean():14.3f}" for each in LEVELS_DB)
        print(f"{title:18}{in_time.mean():10.3f}{bands}", flush=True)

    for kind, noise in product(KINDS, NOISES):
        found = scores(kind, noise, rng)
        show(f"{kind}, {noise}", found)
        every += found
    show("all", every)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1)
