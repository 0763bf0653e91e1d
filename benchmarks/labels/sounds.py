"""Each data set's vectors with their truth, as a pool to learn from and a test to score on."""

import csv
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from benchmarks import data
from benchmarks.deployment import machines
from benchmarks.labels.vectors import embedded
from earmark.learning.pool import ArrayPool, Places
from earmark.project.tables.truth import overlap_labels

WINDOW_S = 2.0
MINUTE = 30  # windows
SPECIES_LETTERS = 6  # a class is a species and a kind of sound, as in "Erirub_call"
FEWEST_RECORDINGS = 4  # in each half, for a bird class to be learned alone
TAKES, TAKE_S = 18, 20.0  # of each state of a pump


@dataclass(frozen=True)
class Sounds:
    """`truth` and `unclear` are rows by classes. Unclear windows only touch an event."""

    vectors: np.ndarray
    parts: tuple[int, ...]
    recording: np.ndarray
    classes: list[str]
    truth: np.ndarray
    unclear: np.ndarray

    def at(self, rows) -> "Sounds":
        columns = ("vectors", "recording", "truth", "unclear")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    @cached_property
    def pool(self) -> ArrayPool:
        """The vectors alone, as `Learner` has them. Runs share it, and so the work that needs no answers."""
        return ArrayPool(self.vectors, parts=self.parts)

    @cached_property
    def timed_pool(self) -> ArrayPool:
        """The vectors with their recordings and times, as `Project` has them."""
        first_row, stop_row = (
            self.recording.searchsorted(self.recording, side) for side in ("left", "right")
        )
        start_s = WINDOW_S * (np.arange(len(first_row)) - first_row)
        places = Places(
            self.recording, np.zeros_like(first_row), start_s, start_s + WINDOW_S, first_row, stop_row
        )
        return ArrayPool(self.vectors, places, self.parts)

    def by_recording(self, values: np.ndarray) -> np.ndarray:
        """The highest of each recording's values."""
        return np.maximum.reduceat(values, np.flatnonzero(np.diff(self.recording, prepend=-1)))


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as table:
        return list(csv.DictReader(table))


def _timed(name: str, embedder: str, folder: Path, paths: list[Path], table: Path) -> Sounds:
    """Windows of these files, whose events the table times."""
    windows, events = embedded(name, embedder, paths, WINDOW_S), defaultdict(list)
    for row in _rows(table):
        events[row["file"], row["label"]].append((float(row["start"]), float(row["end"])))
    classes = sorted({label for _, label in events})
    numbers = {path.relative_to(folder).as_posix(): number for number, path in enumerate(paths)}
    truth, unclear = np.zeros((2, len(windows.vectors), len(classes)), bool)
    for (file, label), spans in events.items():
        rows = windows.recording == numbers[file]
        cells = rows, classes.index(label)
        truth[cells], unclear[cells] = overlap_labels(windows.start_s[rows], windows.end_s[rows], spans)
    return Sounds(windows.vectors, windows.parts, windows.recording, classes, truth, unclear)


@cache
def _clips(name: str, embedder: str) -> tuple[Sounds, np.ndarray]:
    rows = _rows(data.public_set(name) / "labels.csv")
    classes, labels = np.unique([row["label"] for row in rows], return_inverse=True)
    truth = np.eye(len(classes), dtype=bool)[labels]
    clips = embedded(name, embedder, [data.public_set(name) / row["file"] for row in rows], None)
    sounds = Sounds(
        clips.vectors, clips.parts, clips.recording, classes.tolist(), truth, np.zeros_like(truth)
    )
    return sounds, np.array([int(row["fold"]) for row in rows])


@cache
def fold(name: str, number: int, embedder: str) -> tuple[Sounds, Sounds]:
    """A collection of clips, shuffled: the other folds, and this one."""
    clips, folds = _clips(name, embedder)
    return clips.at(np.random.default_rng(0).permutation(np.flatnonzero(folds != number))), clips.at(
        folds == number
    )


def files(name: str) -> list[Path]:
    """The recordings of a set of soundscapes."""
    return sorted(data.soundscapes(name).rglob("*.flac"))


@cache
def soundscapes(name: str, embedder: str = "mn04") -> Sounds:
    """A set of soundscapes, in file then time order."""
    folder = data.soundscapes(name)
    return _timed(name, embedder, folder, files(name), folder / "events.csv")


@cache
def birds(embedder: str = "mn04") -> tuple[Sounds, Sounds]:
    """The even-numbered field recordings, and the odd-numbered ones."""
    folder = data.public_set("nips4b")
    paths = sorted((folder / "audio").iterdir())
    sounds = _timed("nips4b", embedder, folder / "audio", paths, folder / "events.csv")
    odd = np.array([int(path.stem) % 2 == 1 for path in paths])[sounds.recording]
    return sounds.at(~odd), sounds.at(odd)


def bird_classes(*, tuning: bool, common: bool) -> list[int]:
    """The classes of every other species by name: the first half is for tuning, and the second held out."""
    halves = birds()
    species = np.unique([name[:SPECIES_LETTERS] for name in halves[0].classes], return_inverse=True)[1]
    heard = np.min([half.by_recording(half.truth | half.unclear).sum(axis=0) for half in halves], axis=0)
    return np.flatnonzero(((species % 2 == 0) == tuning) & (heard >= FEWEST_RECORDINGS * common)).tolist()


@cache
def pump(number: int) -> Sounds:
    """Steady sounds: takes of a synthetic pump, each in one state from start to end."""
    folder = data.CACHE / f"steady-{number}"
    takes = [(state, take) for take in range(TAKES) for state in machines.STATES]
    paths = [
        machines.saved(folder / f"{take:02}-{state}.flac", state, number, take, TAKE_S)
        for state, take in takes
    ]
    windows = embedded(folder.name, "mn04", paths, WINDOW_S)
    truth = np.eye(len(machines.STATES), dtype=bool)[windows.recording % len(machines.STATES)]
    return Sounds(
        windows.vectors, windows.parts, windows.recording, list(machines.STATES), truth, np.zeros_like(truth)
    )


def thinned(
    real: Sounds, column: int, seed: int, hours: int = 50, rarity: int = 2000
) -> tuple[ArrayPool, np.ndarray]:
    """A large pool blended from a real one, and the number of the event that each window holds, or 0.

    Every window is a real one, mixed with up to 30% of one that lacks the class, and jittered. Each of the
    events that are kept appears once.
    """
    truth, rng = real.truth[:, column], np.random.default_rng([column, seed])
    lacking = np.flatnonzero(~truth & ~real.unclear[:, column])
    sources = rng.choice(lacking, hours * 60 * MINUTE)
    real_events = np.cumsum(np.diff(truth, prepend=False) & truth) * truth
    kept = np.concatenate([np.flatnonzero(real_events == 1 + e) for e in rng.permutation(real_events.max())])
    kept = kept[: len(sources) // rarity]
    places = rng.choice(len(sources), len(kept), replace=False)
    events = np.zeros(len(sources), int)
    sources[places], events[places] = kept, real_events[kept]
    jitter = 0.1 * real.vectors.std(axis=0) * rng.standard_normal((4096, real.vectors.shape[1]), np.float32)
    vectors = real.vectors[sources]
    for block in np.array_split(vectors, len(vectors) // 100):
        share = rng.uniform(0, 0.3, (len(block), 1)).astype(np.float32)
        block += share * (real.vectors[rng.choice(lacking, len(block))] - block)
        block += rng.choice(jitter, len(block))
    return ArrayPool(vectors, parts=real.parts), events
