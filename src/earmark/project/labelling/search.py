"""Finding a first example: the windows most like a clip or a named sound, or least like all the others."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.errors import EarmarkError
from earmark.learning.default.calibration import sigmoid
from earmark.learning.pool import Floats, Rows
from earmark.learning.search import Search
from earmark.learning.unusual import unusual_recordings, unusual_windows
from earmark.project.core.clip import Clip, Stretch
from earmark.project.core.pool import StoredPool
from earmark.project.core.workspace import Workspace
from earmark.project.model import examples, sound_names


class Match(NamedTuple):
    """One result of a search. A higher score is a better match."""

    clip: Clip
    score: float


class Searcher:
    """Searches a project's pool, and keeps what a further search can use again."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._fitted: Search | None = None
        self._unusual: dict[bool, tuple[object, list[Match]]] = {}

    def like(self, example: Clip | Path, start_s: float | None, n: int) -> list[Match]:
        """The windows most like an example, with their cosines to it."""
        rows, cosines = self._search().nearest(_vector(self._workspace, example, start_s), n)
        return _matches(self._workspace, rows, cosines, "it is like your example")

    def named(self, words: str, n: int) -> list[Match]:
        """The windows that the network rates highest for these words, with their probabilities."""
        rows, logits = self._search().rated(sound_names.understand(self._workspace, words).scorer, n)
        return _matches(self._workspace, rows, sigmoid(logits), "found by its name")

    def unusual(self, n: int, *, whole_recordings: bool) -> list[Match]:
        """Strange and varied windows or recordings. The last list is kept, as it reads the whole pool."""
        pool = self._pool().frozen()
        if self._unusual.get(whole_recordings, (None,))[0] != (pool, n):
            find = _unusual_recordings if whole_recordings else _unusual_windows
            self._unusual[whole_recordings] = (pool, n), find(self._workspace, pool, n)
        return list(self._unusual[whole_recordings][1])

    def _pool(self) -> StoredPool:
        if not len(pool := self._workspace.pool):
            raise EarmarkError(
                f"{self._workspace.folder} has no windows to search. Run `earmark index` first."
            )
        return pool

    def _search(self) -> Search:
        """It is fitted again when the pool has grown by a tenth."""
        pool, search = self._pool(), self._fitted
        if search is None or search.pool is not pool or len(pool) > 1.1 * search.size:
            search = self._fitted = Search(pool)
        return search


def _unusual_windows(workspace: Workspace, pool: StoredPool, n: int) -> list[Match]:
    return _matches(workspace, *unusual_windows(pool, n), "it is unlike the other windows")


def _unusual_recordings(workspace: Workspace, pool: StoredPool, n: int) -> list[Match]:
    first_rows = np.array([pool.rows_of(each).start for each in pool.recording_ids.tolist()])
    positions, scores = unusual_recordings(pool, first_rows, n)
    reason = "it is unlike the other recordings"
    clips = [workspace.clip(each, reason=reason) for each in pool.recording_ids[positions].tolist()]
    return list(map(Match, clips, scores.tolist()))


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
