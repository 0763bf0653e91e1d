"""Finding a first example: the windows most like a clip, or most like a sound that the network can name."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.errors import EarmarkError
from earmark.learning.default.calibration import sigmoid
from earmark.learning.pool import Floats, Rows
from earmark.learning.search import Search
from earmark.project.core.clip import Clip, Stretch
from earmark.project.core.workspace import Workspace
from earmark.project.model import examples, sound_names


class Match(NamedTuple):
    clip: Clip
    score: float


class Searcher:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._fitted: Search | None = None

    def like(self, example: Clip | Path, start_s: float | None, n: int) -> list[Match]:
        rows, cosines = self._search().nearest(_vector(self._workspace, example, start_s), n)
        return _matches(self._workspace, rows, cosines, "it is like your example")

    def named(self, word: str, n: int) -> list[Match]:
        rows, logits = self._search().rated(sound_names.scorer_for(self._workspace, word), n)
        return _matches(self._workspace, rows, sigmoid(logits), "found by its name")

    def _search(self) -> Search:
        """It is fitted again when the pool has grown by a tenth."""
        pool, search = self._workspace.pool, self._fitted
        if not len(pool):
            raise EarmarkError(
                f"{self._workspace.folder} has no windows to search. Run `earmark index` first."
            )
        if search is None or search.pool is not pool or len(pool) > 1.1 * search.size:
            search = self._fitted = Search(pool)
        return search


def _vector(workspace: Workspace, example: Clip | Path, start_s: float | None) -> Floats:
    """The stored vector where the example is a window of the pool, and else a new one."""
    pool = workspace.pool
    if isinstance(example, Clip):
        path, start_s, row = example.path, example.start_s, pool.row_of(example.stretch)
    elif recording := workspace.find_recording(example):
        path, rows = recording.path, pool.rows_of(recording.id)
        row = rows[0] if len(rows) == 1 and not start_s else None
        if start_s is not None:
            row = pool.row_of(
                Stretch.of(recording.id, start_s, start_s + (workspace.windowing.window_s or 1e-3))
            )
    else:
        path, row = example, None
    if row is None:
        return examples.embed(workspace, *examples.excerpt(workspace, path, start_s))
    vector: Floats = pool.take(np.array([row]))[0]
    return vector


def _matches(workspace: Workspace, rows: Rows, scores: Floats, reason: str) -> list[Match]:
    return list(map(Match, workspace.pool.clips(rows, reason), scores.tolist()))
