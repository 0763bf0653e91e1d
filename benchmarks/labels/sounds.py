"""Vectors with their truth."""

import csv
from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np

import earmark
from benchmarks import data
from earmark.project.tables.truth import overlap_labels
from earmark.store.codec import Codec

MINUTE = 30  # windows
CLASSES = ["buzz", "dog", "frog", "crow", "glass_breaking"]
CLASSES += ["car_horn", "door_wood_knock", "coughing", "church_bells", "hand_saw"]
STORED = "stored"  # in place of an embedder: `mn04`, rounded to 8 bits as a project keeps it
SUFFIXES = {"mn04": "", "whisper-tiny": "-whisper", "spectral": "-spectral"}


class Sounds(NamedTuple):
    """`truth` and `unclear` are rows by classes. Unclear windows only touch an event."""

    vectors: np.ndarray
    truth: np.ndarray
    unclear: np.ndarray

    def at(self, rows) -> "Sounds":
        return Sounds._make(column[rows] for column in self)

    def of(self, classes) -> "Sounds":
        return Sounds(self.vectors, self.truth[:, classes], self.unclear[:, classes])


def _vectors(name: str, embedder: str, paths, window_s=None) -> np.ndarray:
    if embedder == STORED:
        codec = Codec(*earmark.Project.open(data.indexed("pool")).embedder.calibration())
        return codec.decode(codec.encode(_vectors(name, "mn04", paths, window_s)))
    path = data.CACHE / "vectors" / f"{name}{SUFFIXES[embedder]}.npz"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        weights = data.WEIGHTS if embedder == "mn04" else None
        np.savez(path, vectors=earmark.embed(paths, embedder, weights, window_s))
    return np.load(path)["vectors"]


def _rows(path) -> list[dict[str, str]]:
    with path.open(newline="") as table:
        return list(csv.DictReader(table))


def fold(name: str, number: int, embedder: str) -> tuple[Sounds, Sounds]:
    """A collection of clips: the other folds, and this one."""
    folder = data.SHARED / "data" / name
    rows = _rows(folder / "labels.csv")
    classes, labels = np.unique([row["label"] for row in rows], return_inverse=True)
    truth = np.eye(len(classes), dtype=bool)[labels]
    clips = Sounds(
        _vectors(name, embedder, [folder / row["file"] for row in rows]), truth, np.zeros_like(truth)
    )
    tested = np.array([int(row["fold"]) == number for row in rows])
    return clips.at(~tested), clips.at(tested)


@cache
def files(name: str) -> list[str]:
    folder = data.soundscapes(name)
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.flac"))


@cache
def soundscapes(name: str, embedder: str = "mn04") -> Sounds:
    """The "pool" or the "test" set, in file then time order."""
    folder, events = data.soundscapes(name), defaultdict(list)
    for row in _rows(folder / "events.csv"):
        events[row["file"], row["label"]].append((float(row["start"]), float(row["end"])))
    starts = 2.0 * np.arange(MINUTE)
    flags = [
        [overlap_labels(starts, starts + 2, events[file, label]) for label in CLASSES] for file in files(name)
    ]
    truth, unclear = np.transpose(flags, (2, 0, 3, 1)).reshape(2, -1, len(CLASSES))
    return Sounds(_vectors(name, embedder, [folder], 2.0), truth, unclear)


def thinned(column: int, seed: int, hours: int = 50, rarity: int = 2000) -> tuple[np.ndarray, np.ndarray]:
    """A large pool blended from the real one, and the number of the event that each window holds, or 0.

    Every window is a real one, mixed with up to 30% of one that lacks the class, and jittered. Each of the
    events that are kept appears once.
    """
    real, rng = soundscapes("pool").of(column), np.random.default_rng([column, seed])
    lacking = np.flatnonzero(~real.truth & ~real.unclear)
    sources = rng.choice(lacking, hours * 60 * MINUTE)
    real_events = np.cumsum(np.diff(real.truth, prepend=False) & real.truth) * real.truth
    kept = np.concatenate([np.flatnonzero(real_events == 1 + e) for e in rng.permutation(real_events.max())])
    kept = kept[: len(sources) // rarity]
    places = rng.choice(len(sources), len(kept), replace=False)
    events = np.zeros(len(sources), int)
    sources[places], events[places] = kept, real_events[kept]
    jitter = 0.1 * real.vectors.std(axis=0) * rng.standard_normal((4096, real.vectors.shape[1]), np.float32)
    vectors = real.vectors[sources]
    for block in np.array_split(vectors, len(vectors) // 100):
        share = rng.uniform(0, 0.3, (len(block), 1)).astype(np.float32)
        block += share * (real.vectors[rng.choice(lacking, len(block))] - block) + rng.choice(
            jitter, len(block)
        )
    return vectors, events
