"""Keeps the map of a project's sounds up to date, without ever making a caller wait for it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from earmark.errors import EarmarkError
from earmark.learning.pool import Floats, Rows
from earmark.project.labelling.colouring import answered_rows
from earmark.project.labelling.map_layout import ROOM_FOR_ANSWERS, Layout, settle, sketch
from earmark.workers import Workers

if TYPE_CHECKING:
    from earmark.project.project import Project


class Atlas:
    def __init__(self, project: "Project") -> None:
        self._project = project
        self._file = project.folder / "cache" / "atlas.npz"
        self._lock = threading.Lock()
        self._layout: Layout | None = None
        self._job: Future[Layout] | None = None
        self._worker = Workers(1, low_priority=True)

    def latest(self, *, indexing: bool = False) -> Layout | None:
        """The best map so far, with work started on a better one. While `indexing`, sketches must do."""
        with self._lock:
            self._collect()
            size, layout = len(self._project.pool), self._layout or Layout.load(self._file)
            if layout and (
                layout.edition != self._project.store.vectors.revision[0] or layout.pool_size > size
            ):
                layout = None
            if self._job is None and size:
                if layout is None or size > layout.pool_size * (2 if indexing else 1):
                    self._job = self._worker.submit(_kept, self._file, sketch, self._project.folder)
                elif not layout.settled and not indexing:
                    self._job = self._worker.submit(_kept, self._file, settle, layout)
            self._layout = layout
            return layout

    def with_answers(self, layout: Layout) -> tuple[Rows, Floats]:
        """The map's rows and points, followed by those of answered windows that its sample missed."""
        others = np.setdiff1d(
            np.fromiter(answered_rows(self._project, ROOM_FOR_ANSWERS), np.int64), layout.rows
        )
        if not len(others):
            return layout.rows, layout.points
        points = layout.place(self._project.pool, others)
        return np.concatenate([layout.rows, others]), np.concatenate([layout.points, points])

    def close(self) -> None:
        self._worker.close()

    def _collect(self) -> None:
        if self._job is None or not self._job.done():
            return
        job, self._job = self._job, None
        if error := job.exception():
            raise EarmarkError(f"The map could not be drawn: {error}") from error
        self._layout = job.result()
        if self._layout.settled:  # free the worker's memory
            self._worker.close()
            self._worker = Workers(1, low_priority=True)


def _kept(file: Path, make: Callable[[Any], Layout], source: object) -> Layout:
    """The worker saves a map itself, as nobody may ask for it before the server stops."""
    layout = make(source)
    layout.save(file)
    return layout
