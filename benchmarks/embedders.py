"""How much a linear classifier learns from each embedder's vectors, and what Earmark's short cuts cost.

python -m benchmarks.embedders [esc50] [birds] [own-rate] [--embedder NAME]...
"""

import argparse
import csv
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler, normalize, scale

import earmark
from benchmarks import data
from earmark import audio, embedders
from earmark.store.codec import Codec

WINDOW_S = 2.0
EXAMPLES, OTHERS = 5, 45  # windows with and without a class that a classifier is taught
DRAWS = 10
FEWEST_RECORDINGS = 4  # in each half, for a class to count


def esc50(names: list[str]) -> None:
    """Five-fold accuracy on whole clips, before and after rounding to 8 bits."""
    folder = data.public_set("esc50")
    rows = _rows(folder / "labels.csv")
    labels, folds = ([row[column] for row in rows] for column in ("label", "fold"))
    print(f"{'ESC-50':16}{'numbers':>8}{'accuracy':>10}{'in 8 bits':>11}{'rounding error':>16}")
    for name in names or ["mn04", "mn04:version=1", "whisper-tiny", "spectral", "mfcc"]:
        vectors = earmark.embed([folder / row["file"] for row in rows], name, _weights(name))
        stored = _rounded(vectors, name)
        probe, varies = make_pipeline(StandardScaler(), Normalizer(), _probe()), _varies(stored)
        exact, rounded = (
            cross_val_score(probe, each[:, varies], labels, groups=folds, cv=LeaveOneGroupOut()).mean()
            for each in (vectors, stored)
        )
        error = _error(stored, vectors)
        print(f"{name:16}{vectors.shape[1]:8,}{exact:10.3f}{rounded:11.3f}{error:16.1%}", flush=True)


def birds(names: list[str]) -> None:
    """Average precision from a few random examples of each class."""
    calls = FieldCalls()
    print(f"{'NIPS4B':16}{'numbers':>8}{'average precision':>19}")
    for name in names or ["mn04", "mn04:version=1", "birdnet", "birdnet+mn04", "spectral"]:
        vectors = _rounded(earmark.embed(calls.paths, name, _weights(name), WINDOW_S), name)
        print(f"{name:16}{vectors.shape[1]:8,}{calls.precisions(vectors).mean():19.3f}", flush=True)


def own_rate(_: list[str]) -> None:
    """`mn04` on the same draws, with its spectrogram at the files' own 44.1 kHz and after resampling."""
    calls, embedder = FieldCalls(), _load("mn04")
    resampling = embedders.Embedder(embedder.spec, [replace(embedder.blueprints[0], takes_own_rate=False)])
    own, resampled = calls.vectors(embedder), calls.vectors(resampling)
    own_scores, resampled_scores = (calls.precisions(_rounded(each, "mn04")) for each in (own, resampled))
    gains = (own_scores - resampled_scores).mean(axis=1)
    standard_error = gains.std(ddof=1) / len(gains) ** 0.5
    change, rounding = _error(own, resampled), _error(_rounded(own, "mn04"), own)
    print(f"Own rate {own_scores.mean():.3f}, resampled {resampled_scores.mean():.3f}")
    print(f"Difference {gains.mean():+.4f}, with a standard error over classes of {standard_error:.4f}")
    print(f"The vectors differ by {change:.1%} of their spread, and by {rounding:.1%} once in 8 bits")


class FieldCalls:
    """NIPS4B's windows, and which of its classes each one holds."""

    def __init__(self) -> None:
        folder = data.public_set("nips4b")
        self.paths = sorted((folder / "audio").iterdir())
        self.stretches = [
            stretch
            for path in self.paths
            for stretch in audio.stretches(path, audio.probe(path), audio.Windowing(WINDOW_S))
        ]
        starts_s, ends_s = np.hstack([stretch.bounds() for stretch in self.stretches])
        self.files = np.array([stretch.path.name for stretch in self.stretches for _ in stretch.windows])
        self.is_odd = np.array([int(Path(file).stem) % 2 == 1 for file in self.files])
        self.holds: dict[str, np.ndarray] = {}
        for row in _rows(folder / "events.csv"):
            start_s, end_s = float(row["start"]), float(row["end"])
            overlap_s = np.minimum(ends_s, end_s) - np.maximum(starts_s, start_s)
            is_held = (self.files == row["file"]) & (overlap_s >= min(0.5, (end_s - start_s) / 2))
            self.holds[row["label"]] = self.holds.get(row["label"], False) | is_held

    def vectors(self, embedder: embedders.Embedder) -> np.ndarray:
        sounds = (stretch.read_at(embedder.rates_for(stretch.heard_rate_hz)) for stretch in self.stretches)
        return np.concatenate([embedder.embed_stretches([sound])[0] for sound in sounds])

    def precisions(self, vectors: np.ndarray) -> np.ndarray:
        """Classes by draws. A classifier is taught on half of the recordings, and ranks the other half's."""
        vectors, random = _standardised(vectors), np.random.default_rng(0)
        halves = [self.is_odd, ~self.is_odd]
        return np.array(
            [
                [self._precision(vectors, truth, half, random) for half in halves * (DRAWS // 2)]
                for truth in self.holds.values()
                if min(len(set(self.files[truth & half])) for half in halves) >= FEWEST_RECORDINGS
            ]
        )

    def _precision(
        self, vectors: np.ndarray, truth: np.ndarray, is_pool: np.ndarray, random: np.random.Generator
    ) -> float:
        examples = random.permutation(np.flatnonzero(is_pool & truth))[:EXAMPLES]
        others = random.permutation(np.flatnonzero(is_pool & ~truth))[:OTHERS]
        taught = np.concatenate([examples, others])
        scores = _probe().fit(vectors[taught], truth[taught]).decision_function(vectors[~is_pool])
        _, first_windows = np.unique(self.files[~is_pool], return_index=True)
        by_recording = (np.maximum.reduceat(each, first_windows) for each in (truth[~is_pool], scores))
        return average_precision_score(*by_recording)


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as table:
        return list(csv.DictReader(table))


def _weights(name: str) -> list[Path] | None:
    return data.weights(name.partition(":")[0])


def _load(name: str) -> embedders.Embedder:
    return embedders.load(embedders.choose(name, _weights(name))[0])


def _rounded(vectors: np.ndarray, name: str) -> np.ndarray:
    codec = Codec(*_load(name).calibration())
    return codec.decode(codec.encode(vectors))


def _varies(vectors: np.ndarray) -> np.ndarray:
    return vectors.std(axis=0) > 1e-3 * np.median(vectors.std(axis=0))


def _error(changed: np.ndarray, vectors: np.ndarray) -> float:
    """The median over a vector's numbers, as a share of each one's spread."""
    varies = _varies(vectors)
    return float(np.median((changed - vectors)[:, varies].std(axis=0) / vectors[:, varies].std(axis=0)))


def _standardised(vectors: np.ndarray) -> np.ndarray:
    return normalize(scale(vectors[:, _varies(vectors)].astype(np.float64)))


def _probe() -> LogisticRegression:
    return LogisticRegression(C=100, max_iter=300)


PARTS: dict[str, Callable[[list[str]], None]] = {"esc50": esc50, "birds": birds, "own-rate": own_rate}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--embedder", action="append", default=[])
    options = parser.parse_args()
    for part in options.parts:
        PARTS[part](options.embedder)
