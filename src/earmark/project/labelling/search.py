"""Finding a first example: the windows most like a clip, or most like a sound that the network can name."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from earmark.errors import EarmarkError
from earmark.learning.default.calibration import sigmoid
from earmark.learning.pool import Floats, Rows
from earmark.learning.search import Search
from earmark.project.core.clip import Clip, Stretch
from earmark.project.model import examples, sound_names

if TYPE_CHECKING:
    from earmark.project.project import Project


class Match(NamedTuple):
    clip: Clip
    score: float


def like(project: "Project", example: Clip | Path, start_s: float | None, n: int) -> list[Match]:
    rows, cosines = _search(project).nearest(_vector(project, example, start_s), n)
    return _matches(project, rows, cosines, "it is like your example")


def named(project: "Project", word: str, n: int) -> list[Match]:
    rows, logits = _search(project).rated(sound_names.scorer_for(project, word), n)
    return _matches(project, rows, sigmoid(logits), "found by its name")


def _search(project: "Project") -> Search:
    if not len(project.pool):
        raise EarmarkError(f"{project.folder} has no windows to search. Run `earmark index` first.")
    return project.labelling.search()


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
