"""Soundscapes mixed from labelled clips: one-minute recordings from 15 sites, with every event's time known.

A minute holds faint noise, two of its site's backgrounds, about eight distracting sounds, and now and then a
target or a faulty sensor's buzz. Each target is in about 1% of two-second windows, and the buzz in about 7%.
The same clips and recipe always give the same recordings.
"""

import csv
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr

RATE_HZ = 16_000
LENGTH = 60 * RATE_HZ
SITES = 15
FIRST_VISIT, BETWEEN_VISITS = datetime(2026, 5, 1), timedelta(minutes=110)

BACKGROUNDS = (
    *("rain", "wind", "sea_waves", "crickets", "engine"),
    *("train", "airplane", "washing_machine", "chirping_birds"),
)
TARGETS = (
    *("dog", "frog", "crow", "glass_breaking", "car_horn"),
    *("door_wood_knock", "coughing", "church_bells", "hand_saw"),
)
DISTRACTORS_A_MINUTE, EACH_TARGET_A_MINUTE, BUZZES_A_MINUTE = 8, 0.25, 0.45
SOUND_DB, BUZZ_DB, SITE_DB = (-3, 12), (-20, 0), (-50, -28)  # ranges of level; a background is about 0 dB


@dataclass(frozen=True)
class Recipe:
    folds: tuple[int, ...]
    hours: float
    seed: int
    targets: tuple[str, ...] = TARGETS


class Recorder(NamedTuple):
    backgrounds: list[str]
    gain: float
    tilt: float  # the weight of the previous sample, which colours the sound


class Dice:
    """The random choices of a mix."""

    def __init__(self, seed: int | list[int]) -> None:
        self.rng = np.random.default_rng(seed)

    def one_of(self, items: Sequence):
        return items[self.rng.integers(len(items))]

    def gain(self, range_db: tuple[float, float]) -> float:
        return 10 ** (self.rng.uniform(*range_db) / 20)


class Minute:
    """One recording, built up sound by sound."""

    def __init__(self, clips: dict[str, list[np.ndarray]], dice: Dice) -> None:
        self.clips, self.dice = clips, dice
        self.samples = 0.05 * dice.rng.normal(size=LENGTH)
        self.events: list[tuple[float, float, str]] = []

    def add_background(self, label: str, gain: float) -> None:
        """Fill the minute with cross-faded pieces of one clip, in random order."""
        piece, crossfade = int(1.5 * RATE_HZ), int(0.25 * RATE_HZ)
        source = np.trim_zeros(self.dice.one_of(self.clips[label]))
        source = at_unit_rms(np.resize(source, max(len(source), 2 * piece)))
        track = np.zeros(LENGTH + 2 * piece)
        for at in range(0, LENGTH + piece, piece - crossfade):
            first = self.dice.rng.integers(len(source) - piece)
            track[at : at + piece] += faded(source[first : first + piece], crossfade) * self.dice.gain(
                (-2, 2)
            )
        self.samples += gain * track[crossfade : crossfade + LENGTH]

    def add_sound(self, label: str, *, marked: bool) -> None:
        sound = loud_part(self.dice.one_of(self.clips[label]), self.dice.rng)
        self._add(sound * self.dice.gain(SOUND_DB), label if marked else None)

    def add_buzz(self) -> None:
        """Harmonics of about 220 Hz, strongest near 3.5 kHz, whose level wavers several times a second."""
        rng = self.dice.rng
        phase = 2 * np.pi * np.arange(int(rng.uniform(4, 14) * RATE_HZ)) / RATE_HZ
        harmonics_hz = np.arange(5, 34) * rng.uniform(200, 235)
        strengths = np.exp(-np.square((harmonics_hz - 3500) / 1300))
        offsets = rng.uniform(0, 2 * np.pi, len(harmonics_hz))
        tone = strengths @ np.sin(np.outer(harmonics_hz, phase) + offsets[:, None])
        wavering = tone * (1 + 0.5 * np.sin(rng.uniform(4, 12) * phase))
        self._add(at_unit_rms(faded(wavering, 800)) * self.dice.gain(BUZZ_DB), "buzz")

    def as_recorded(self, recorder: Recorder) -> np.ndarray:
        coloured = self.samples + recorder.tilt * np.roll(self.samples, 1)
        recorded = coloured * recorder.gain * self.dice.gain((-3, 3))
        return recorded / max(1.0, np.abs(recorded).max())

    def _add(self, sound: np.ndarray, label: str | None) -> None:
        first = int(self.dice.rng.integers(LENGTH - len(sound)))
        last = first + len(sound)
        self.samples[first:last] += sound
        if label:
            self.events.append((round(first / RATE_HZ, 3), round(last / RATE_HZ, 3), label))


def mix(table: Path, recipe: Recipe, folder: Path) -> None:
    """Write `site-NN/DATE_TIME.flac` and `events.csv`, from the clips in a table of file, label and fold."""
    clips = read_clips(table, recipe.folds)
    distractors = sorted(clips.keys() - {*BACKGROUNDS, *recipe.targets})
    recorders = place_recorders(Dice(recipe.seed))
    rows = [("file", "start", "end", "label")]
    for number in range(round(60 * recipe.hours)):
        visit, site = divmod(number, SITES)
        dice = Dice([recipe.seed, 1, number])
        minute = Minute(clips, dice)
        for gain in (0.9, 0.4):
            minute.add_background(dice.one_of(recorders[site].backgrounds), gain)
        for _ in range(dice.rng.poisson(DISTRACTORS_A_MINUTE)):
            minute.add_sound(dice.one_of(distractors), marked=False)
        for label in recipe.targets:
            for _ in range(dice.rng.poisson(EACH_TARGET_A_MINUTE)):
                minute.add_sound(label, marked=True)
        for _ in range(dice.rng.poisson(BUZZES_A_MINUTE)):
            minute.add_buzz()

        file = f"site-{site + 1:02}/{FIRST_VISIT + visit * BETWEEN_VISITS:%Y%m%d_%H%M%S}.flac"
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / file, minute.as_recorded(recorders[site]), RATE_HZ)
        rows += [(file, *event) for event in sorted(minute.events)]
    with (folder / "events.csv").open("w", newline="") as events:
        csv.writer(events).writerows(rows)


def place_recorders(dice: Dice) -> list[Recorder]:
    return [
        Recorder(list(dice.rng.permutation(BACKGROUNDS)[:3]), dice.gain(SITE_DB), dice.rng.uniform(-0.5, 0.5))
        for _ in range(SITES)
    ]


def read_clips(table: Path, folds: Sequence[int]) -> dict[str, list[np.ndarray]]:
    clips = defaultdict(list)
    for row in csv.DictReader(table.read_text().splitlines()):
        if int(row["fold"]) in folds:
            samples, rate_hz = soundfile.read(table.parent / row["file"], dtype="float32")
            clips[row["label"]].append(soxr.resample(samples, rate_hz, RATE_HZ))
    return clips


def loud_part(clip: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One of a clip's loudest stretches of 1.5 s, without the ends that are 20 dB below its peak."""
    frame, frames = RATE_HZ // 50, 75
    clip = np.pad(clip, (0, max(0, frames * frame - len(clip))))
    energies = np.square(clip[: len(clip) - len(clip) % frame]).reshape(-1, frame).sum(axis=1)
    by_start = np.convolve(energies, np.ones(frames), "valid")
    start = rng.choice(np.flatnonzero(by_start >= 0.7 * by_start.max()))
    stretch = energies[start : start + frames]
    first, last = start + np.flatnonzero(stretch >= 0.01 * stretch.max())[[0, -1]]
    return at_unit_rms(faded(clip[first * frame : (last + 1) * frame], 80))


def faded(samples: np.ndarray, ramp: int) -> np.ndarray:
    """Faded in and out over `ramp` samples."""
    from_start = np.arange(len(samples))
    from_an_end = np.minimum(from_start, len(samples) - 1 - from_start)
    return samples * np.clip(from_an_end / ramp, 0, 1)


def at_unit_rms(samples: np.ndarray) -> np.ndarray:
    return samples / (np.sqrt(np.square(samples).mean()) + 1e-7)
