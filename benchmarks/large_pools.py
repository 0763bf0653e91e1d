"""Projects of millions of windows, blended from the soundscapes' real vectors."""

import os
import shutil
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

import numpy as np
import soundfile

import earmark
from benchmarks import data
from earmark.store import Recording

HOUR = 1800  # windows
SITES = 30
SCRATCH = data.CACHE / "scratch-project"


@cache
def real() -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The pool soundscapes' vectors, their truth and its classes."""
    project = earmark.Project.open(data.indexed("pool"))
    truth = project.read_truth(data.soundscapes("pool") / "events.csv")
    return project.pool.take(truth.rows), np.asarray(truth.labels, bool), list(truth.classes)


def sources(hour: int) -> np.ndarray:
    """The real window that each of an hour's windows is mostly made of: sixty real minutes."""
    minutes = np.random.default_rng([0, hour]).integers(len(real()[0]) // 30, size=60)
    return (minutes[:, None] * 30 + np.arange(30)).ravel()


def truth(clip) -> list[str]:
    _, labels, classes = real()
    source = sources(int(clip.recording.fingerprint))[round(clip.start_s / 2)]
    return [name for name, present in zip(classes, labels[source], strict=True) if present]


def blended(hour: int) -> np.ndarray:
    """Each window is a real one, mixed with up to 30% of one that holds no class, and jittered."""
    rng, (vectors, labels, _) = np.random.default_rng([1, hour]), real()
    others = rng.choice(np.flatnonzero(~labels.any(axis=1)), HOUR)
    mixed, other = vectors[sources(hour)], vectors[others]
    other -= mixed
    other *= rng.uniform(0, 0.3, (HOUR, 1)).astype(np.float32)
    mixed += other
    mixed += _jitter()[rng.integers(HOUR) :][:HOUR]
    return mixed


@cache
def _jitter() -> np.ndarray:
    spread = real()[0].std(axis=0)
    return np.random.default_rng(2).standard_normal((2 * HOUR, len(spread)), np.float32) * 0.1 * spread


def large_project(windows: int) -> Path:
    """A project of hour-long recordings, which all play the same hour of sound. Use `scratch_copy`."""
    folder, audio = data.CACHE / f"large-{windows}", data.CACHE / f"large-{windows}-audio"
    if earmark.Project.exists(folder) and len(earmark.Project.open(folder).pool) >= windows:
        return folder
    for stale in (folder, audio):
        shutil.rmtree(stale, ignore_errors=True)
    sound, project = hour_of_sound(), earmark.Project.create(folder, embedder="mn04", weights=data.WEIGHTS)
    with project.store.vectors.writer() as writer:
        for hour in range(-(-windows // HOUR)):
            site, clock = f"site-{hour % SITES:02}", datetime(2026, 1, 1) + timedelta(hours=hour // SITES)
            path = audio / site / f"{clock:%Y%m%d_%H%M%S}.wav"
            path.parent.mkdir(parents=True, exist_ok=True)
            os.link(sound, path)
            stat = path.stat()
            writer.append(blended(hour))
            writer.finish(
                Recording(
                    path,
                    stat.st_size,
                    stat.st_mtime_ns,
                    str(hour),
                    3600.0,
                    16_000,
                    1,
                    site,
                    clock=clock.isoformat(),
                )
            )
        writer.commit()
    return folder


def scratch_copy(project: Path) -> Path:
    """A copy to answer in, which shares the original's full shards."""
    shutil.rmtree(SCRATCH, ignore_errors=True)
    shutil.copytree(project, SCRATCH, ignore=shutil.ignore_patterns("vectors"))
    *full, last = sorted((project / "vectors").iterdir())
    (SCRATCH / "vectors").mkdir()
    for shard in full:
        os.link(shard, SCRATCH / "vectors" / shard.name)
    shutil.copy2(last, SCRATCH / "vectors")
    return SCRATCH


def hour_of_sound() -> Path:
    path = data.CACHE / "hour.wav"
    if not path.exists():
        minutes = sorted(data.soundscapes("pool").rglob("*.flac"))[:60]
        soundfile.write(
            path, np.concatenate([soundfile.read(each, dtype="int16")[0] for each in minutes]), 16_000
        )
    return path
