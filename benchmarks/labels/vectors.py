"""Vectors of the benchmarks' audio, kept on disk until the code that makes them gives other numbers."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

import earmark
from benchmarks import data
from earmark.audio import Windowing
from earmark.embedders import choose, load

used: dict[str, str] = {}  # the digest of each file of vectors that this process has read


class Embedded(NamedTuple):
    """A row for each window: its vector, its file's position among those given, and its times."""

    vectors: np.ndarray
    parts: tuple[int, ...]
    recording: np.ndarray
    start_s: np.ndarray
    end_s: np.ndarray


def embedded(name: str, embedder: str, paths: Sequence[Path], window_s: float | None) -> Embedded:
    """The vectors of these files, under this name. The first file is embedded again, to check them."""
    path, weights = data.CACHE / "vectors" / f"{name}.{embedder}.npz", data.weights(embedder)
    first = earmark.embed(paths[:1], embedder, weights, window_s, workers=1)
    if not (path.exists() and _starts_with(np.load(path)["vectors"], first)):
        path.parent.mkdir(parents=True, exist_ok=True)
        vectors = earmark.embed(paths, embedder, weights, window_s)
        np.savez(path, vectors=vectors, parts=load(choose(embedder, weights)[0]).parts)
    used[path.name] = digest(path)
    saved = np.load(path)
    bounds = [_bounds(each, window_s) for each in paths]
    recording = np.repeat(np.arange(len(paths)), [each.shape[1] for each in bounds])
    return Embedded(saved["vectors"], tuple(saved["parts"].tolist()), recording, *np.hstack(bounds))


@cache
def digest(path: Path) -> str:
    """Of a file's bytes, or empty if there is no such file."""
    return hashlib.sha256(path.read_bytes()).hexdigest()[:12] if path.exists() else ""


def _starts_with(vectors: np.ndarray, first: np.ndarray) -> bool:
    return vectors.shape[1] == first.shape[1] and np.allclose(vectors[: len(first)], first, atol=1e-3)


def _bounds(path: Path, window_s: float | None) -> np.ndarray:
    if window_s is None:
        return np.zeros((2, 1))
    windowing, duration_s = Windowing(window_s), soundfile.info(path).duration
    return np.array(windowing.bounds(np.arange(windowing.count(duration_s)), duration_s))
