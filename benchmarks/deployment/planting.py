"""Kinds of sound to plant in the soundscapes, none of which they hold."""

import csv
from functools import cache

import numpy as np

from benchmarks import data
from earmark import audio

RATE_HZ = 16_000  # the soundscapes' own: anything above their 8 kHz would give a planted sound away
SYNTHETIC = ("sweep", "beeps", "warble", "ticks", "square wave")
RECORDED = ("drilling", "gun_shot", "jackhammer", "street_music", "children_playing")  # of UrbanSound8K


def sound(kind: str, rng: np.random.Generator) -> np.ndarray:
    """1.5 s of one kind, of unit power. Each call gives another instance."""
    time_s, pitch = np.arange(3 * RATE_HZ // 2) / RATE_HZ, rng.uniform(0.9, 1.1)
    if kind in RECORDED:
        whole, _ = audio.read(rng.choice(_clips()[kind]), rate_hz=RATE_HZ)
        start = max(0, min(np.abs(whole).argmax() - RATE_HZ // 4, len(whole) - len(time_s)))
        samples = np.resize(whole[start:], len(time_s))
    else:
        samples = {
            "sweep": np.sin(2 * np.pi * pitch * (500 + 1800 * time_s) * time_s),
            "beeps": np.sin(2 * np.pi * pitch * 2500 * time_s) * (time_s % 0.25 < 0.1),
            "warble": np.sin(2 * np.pi * pitch * 1200 * time_s + 40 * np.sin(2 * np.pi * 7 * time_s)),
            "ticks": np.sin(2 * np.pi * pitch * 5000 * time_s) * np.exp(-700 * (time_s % 0.04)),
            "square wave": np.sign(np.sin(2 * np.pi * pitch * 440 * time_s)),
        }[kind]
    return samples / samples.std()


def mixed(window: np.ndarray, kind: str, rng: np.random.Generator) -> np.ndarray:
    """A two-second window with that kind added, as loud as the soundscapes' own events: -3 to 12 dB."""
    added = sound(kind, rng) * window.std() * 10 ** (rng.uniform(-3, 12) / 20)
    return window + np.pad(added, (len(window) - len(added)) // 2)


@cache
def _clips() -> dict[str, list[str]]:
    folder = data.public_set("urbansound8k")
    with (folder / "labels.csv").open(newline="") as table:
        rows = list(csv.DictReader(table))
    return {kind: [str(folder / row["file"]) for row in rows if row["label"] == kind] for kind in RECORDED}
