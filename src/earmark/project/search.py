"""Finding a first example: the windows most like a clip, or most like a sound that the network can name."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from earmark.errors import EarmarkError
from earmark.learning import search as nearest
from earmark.learning.candidates import highest_rows
from earmark.learning.pool import Floats, Rows, blocks
from earmark.project import examples, sound_names
from earmark.project.clip import Clip, Stretch
from earmark.project.pool import StoredPool

if TYPE_CHECKING:
    from earmark.project.project import Project


class Match(NamedTuple):
    clip: Clip
    score: float


def like(project: "Project", example: Clip | Path, start_s: float | None, n: int) -> list[Match]:
    rows, scores = nearest.Search(_pool(project)).nearest(_vector(project, example, start_s), n)
    return _matches(project, rows, scores, "it is like your example")


def named(project: "Project", word: str, n: int) -> list[Match]:
    pool, scorer = _pool(project), sound_names.scorer_for(project, word)
    scored = (
        (low, scorer(pool.take(np.arange(low, high)))[:, None]) for low, high in blocks(0, len(pool), 1024)
    )
    rows = highest_rows(scored, n)[:, 0]
    scores = np.exp(-np.logaddexp(0, -scorer(pool.take(rows))))
    order = np.argsort(-scores, kind="stable")
    return _matches(project, rows[order], scores[order], "found by its name")


def _pool(project: "Project") -> StoredPool:
    if not len(project.pool):
        raise EarmarkError(f"{project.folder} has no windows to search. Run `earmark index` first.")
    return project.pool


def _vector(project: "Project", example: Clip | Path, start_s: float | None) -> Floats:
    """The stored vector where the example is a window of the pool, and else a new one."""
    pool = project.pool
    if isinstance(example, Clip):
        path, start_s, row = example.path, example.start_s, pool.row_of(example.stretch)
    elif recording := project.find_recording(example):
        path, rows = recording.path, pool.rows_of(recording.id)
        row = rows[0] if len(rows) == 1 and not start_s else None
        if start_s is not None:
            row = pool.row_of(
                Stretch.of(recording.id, start_s, start_s + (project.windowing.window_s or 1e-3))
            )
    else:
        path, row = example, None
    if row is None:
        return examples.embed(project, *examples.excerpt(project, path, start_s))
    vector: Floats = pool.take(np.array([row]))[0]
    return vector


def _matches(project: "Project", rows: Rows, scores: Floats, reason: str) -> list[Match]:
    return list(map(Match, project.pool.clips(rows, reason), scores.tolist()))
