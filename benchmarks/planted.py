"""Do bounded candidates lose rare sounds? Twenty windows are planted among a million, and sought from one."""

import shutil
from pathlib import Path
from unittest.mock import patch

import numpy as np
import soundfile

import earmark
from benchmarks import data, large_pools
from benchmarks.measure import show
from earmark.learning import scout

PLANTED, AT_S, MOST_LABELS = 20, 20, 200


def plant(folder: Path, seed: int) -> None:
    """Minutes of the test soundscapes, each with a warble, 0 to 6 dB above the rest, in one window."""
    rng = np.random.default_rng(seed)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for number, path in enumerate(
        rng.choice(sorted(data.soundscapes("test").rglob("*.flac")), PLANTED + 1, False)
    ):
        samples, rate_hz = soundfile.read(path)
        time = np.arange(int(1.5 * rate_hz)) / rate_hz
        pitch_hz = rng.uniform(1400, 1800) + 500 * np.sin(2 * np.pi * rng.uniform(7, 9) * time)
        warble = np.sin(2 * np.pi * np.cumsum(pitch_hz) / rate_hz) * np.hanning(len(time)) ** 0.25
        samples[int((AT_S + 0.25) * rate_hz) :][: len(warble)] += (
            warble / warble.std() * samples.std() * rng.uniform(1, 2)
        )
        soundfile.write(folder / f"{number}.wav", samples, rate_hz, "FLOAT")


def labels_needed(folder: Path) -> int:
    project = earmark.Project.open(large_pools.scratch_copy(large_pools.large_project(1_000_000)))
    project.index([folder])
    project.set_classes(["warble"])
    project.answer(project.clip(folder / "0.wav", AT_S, AT_S + 2), ["warble"])
    found = labels = 0
    while found < PLANTED and labels < MOST_LABELS:
        clip = project.next_clip()
        present = clip.path.parent == folder and clip.start_s == AT_S
        project.answer(clip, ["warble"] if present else [])
        found, labels = found + present, labels + 1
    return labels


def main() -> None:
    folder, bounded, scanning = data.CACHE.resolve() / "planted", [], []
    for seed in range(3):
        plant(folder, seed)
        bounded.append(labels_needed(folder))
        with patch.object(scout, "ANSWERS_PER_SCAN", 1):
            scanning.append(labels_needed(folder))
    beside = f"{scanning} with a scan after each answer: {sum(bounded) / sum(scanning):.2f} times"
    show(f"Labels (at most {MOST_LABELS}) to find {PLANTED} windows in a million", str(bounded), beside)


if __name__ == "__main__":
    main()
