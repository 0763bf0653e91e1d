"""A t-SNE layout of a sample of the windows, as in Wang et al. A quick preview stands in while it is made."""

import zlib
from contextlib import closing, suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np

from earmark.files import whole_file
from earmark.learning.candidates import sample_rows
from earmark.learning.pool import Floats, Pool, Rows, blocks
from earmark.project.core.pool import StoredPool
from earmark.project.core.workspace import Workspace

MOST_POINTS = 20_000
ROOM_FOR_ANSWERS = 2_000

_COMPONENTS = 50
_SKETCHED = 1_000
_PREVIEWED, _PREVIEW_FITTED = 4_000, 300
_NEIGHBOURS = 3


@dataclass(frozen=True)
class Layout:
    edition: int  # of the pool: its rows mean the same windows for as long as this stays the same
    pool_size: int
    settled: bool  # False for the quick sketch that comes first
    rows: Rows
    points: Floats  # rows by (x, y), from 0 to 1
    features: Floats
    centre: Floats
    projection: Floats

    @property
    def version(self) -> str:
        return f"{self.edition}-{self.pool_size}-{zlib.crc32(self.points.tobytes())}"

    def place(self, pool: Pool, rows: Rows) -> Floats:
        """Points for other rows, each among its nearest neighbours on the map."""
        return _among(_features(pool, rows, self.centre, self.projection), self.features, self.points)

    def save(self, path: Path) -> None:
        with whole_file(path) as draft:
            np.savez(draft, **vars(self))

    @classmethod
    def load(cls, path: Path) -> Self | None:
        with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), np.load(path) as saved:
            values = [saved[field.name] for field in fields(cls)]
            return cls(*(value if value.ndim else value.item() for value in values))
        return None


def preview(pool: StoredPool) -> Layout:
    """A sample of the windows along its two main directions, which takes a moment."""
    size = len(pool)
    rows = sample_rows(size, _PREVIEWED, 0)
    centre, projection = _principal_axes(pool.take(rows[sample_rows(len(rows), _PREVIEW_FITTED, 0)]))
    features = _features(pool, rows, centre, projection)
    return Layout(
        pool.edition, size, False, rows, _unit_square(features[:, :2]), features, centre, projection
    )


def sketch(folder: Path) -> Layout:
    """Lay out a few windows in seconds, and place the rest among them. Run it in a worker process."""
    with closing(Workspace(folder)) as workspace:
        pool = workspace.pool
        edition, size = pool.edition, len(pool)
        rows = sample_rows(size, size if size <= MOST_POINTS else MOST_POINTS - ROOM_FOR_ANSWERS, 0)
        few = sample_rows(len(rows), _SKETCHED, 0)
        centre, projection = _principal_axes(pool.take(rows[few]))
        features = _features(pool, rows, centre, projection)
    anchors = _tsne(features[few], features[few, :2], steps=350)
    points = _among(features, features[few], anchors)
    points[few] = anchors
    return Layout(edition, size, len(few) == len(rows), rows, points, features, centre, projection)


def settle(layout: Layout) -> Layout:
    """The full layout. It starts from the sketch, so that regions stay about where they were."""
    return replace(layout, settled=True, points=_tsne(layout.features, layout.points, steps=500))


def _principal_axes(vectors: Floats) -> tuple[Floats, Floats]:
    """The vectors' centre, and the matrix that standardises them and takes their principal components."""
    centre, spread = vectors.mean(axis=0), vectors.std(axis=0)
    spread = np.maximum(spread, 1e-3 * spread.mean() + 1e-12)
    standard = (vectors - centre) / spread
    _, by_sample = np.linalg.eigh(standard @ standard.T)  # there are fewer samples than dimensions, as a rule
    axes = standard.T @ by_sample[:, ::-1][:, : min(_COMPONENTS, vectors.shape[1])]
    axes /= np.linalg.norm(axes, axis=0) + 1e-12
    axes *= np.where(axes.sum(axis=0) < 0, -1, 1)  # so that the preview and the sketch face the same way
    axes = np.pad(axes, ((0, 0), (0, max(0, 2 - axes.shape[1]))))
    return centre, axes / spread[:, None]


def _features(pool: Pool, rows: Rows, centre: Floats, projection: Floats) -> Floats:
    pieces = [(pool.take(rows[low:high]) - centre) @ projection for low, high in blocks(0, len(rows), 2048)]
    features = np.concatenate(pieces)
    unit: Floats = features / (np.linalg.norm(features, axis=1, keepdims=True) + 1e-12)
    return unit


def _tsne(features: Floats, start: Floats, *, steps: int) -> Floats:
    from sklearn.manifold import TSNE

    # The jitter parts identical windows, such as silent ones.
    points = start - start.mean(axis=0) + np.random.default_rng(0).normal(0, 1e-3, (len(features), 2))
    if len(features) > 4:
        perplexity = min(30, (len(features) - 1) / 3)
        tsne = TSNE(perplexity=perplexity, init=points / points.std() * 1e-4, max_iter=steps, angle=0.7)
        points = tsne.fit_transform(features)
    return _unit_square(points)


def _unit_square(points: Floats) -> Floats:
    scaled: Floats = (points - points.min(axis=0) + 1e-9) / (np.ptp(points, axis=0) + 2e-9)
    return scaled.astype(np.float32)


def _among(features: Floats, known: Floats, points: Floats) -> Floats:
    """Each row at a weighted mean of its nearest neighbours, less any that lie far off on the map."""
    placed, k = np.empty((len(features), 2), np.float32), min(_NEIGHBOURS, len(known))
    for low, high in blocks(0, len(features), 256):
        distance = 2 - 2 * features[low:high] @ known.T
        nearest = np.argpartition(distance, range(k), axis=1)[:, :k]
        near = points[nearest]
        together = np.linalg.norm(near - near[:, :1], axis=2) < 0.1
        weights = together / (np.take_along_axis(distance, nearest, axis=1) + 1e-3) ** 2
        placed[low:high] = np.einsum("nk,nkd->nd", weights / weights.sum(axis=1, keepdims=True), near)
    return placed
