"""Print the seconds from opening a project of one long recording to its first clip.

    python -m benchmarks.one_recording HOUR_OF_SOUND HOURS [--weights FILE]

`benchmarks.first_clip` runs this with today's code and with the last release, so it uses only what both have.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

import earmark
from earmark.store import Recording


def make_project(folder: Path, hour_of_sound: Path, hours: int, weights: Path | None) -> None:
    """Each window mixes the vectors of two real ones. The recording's audio is away."""
    real = earmark.embed([hour_of_sound], embedder="mn04", weights=weights, window_s=2.0)
    rng = np.random.default_rng(0)
    project = earmark.Project.create(folder, embedder="mn04", weights=weights)
    with project, project.store.vectors.writer() as writer:
        for _ in range(hours):
            share = rng.uniform(0, 0.3, (len(real), 1)).astype(np.float32)
            writer.append((1 - share) * real + share * rng.permutation(real))
        writer.finish(Recording(folder / "away.wav", 0, 0, "0", 3600.0 * hours, 16_000, 1))
        writer.commit()


def first_clip_s(folder: Path) -> float:
    start = time.perf_counter()
    with earmark.Project.open(folder) as project:
        project.set_classes(["buzz"])
        project.next_clip()
        return time.perf_counter() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hour_of_sound", type=Path)
    parser.add_argument("hours", type=int)
    parser.add_argument("--weights", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        make_project(Path(scratch), given.hour_of_sound, given.hours, given.weights)
        print(first_clip_s(Path(scratch)))
