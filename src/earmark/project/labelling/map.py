"""Keeps the map of a project's sounds up to date, without ever making a caller wait for it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import numpy as np

from earmark.errors import EarmarkError
from earmark.learning.pool import Floats, Rows
from earmark.project.answers.log import AnswerLog
from earmark.project.core.pool import StoredPool
from earmark.project.core.workspace import Workspace
from earmark.project.labelling import colouring
from earmark.project.labelling.map_layout import ROOM_FOR_ANSWERS, Layout, preview, settle, sketch
from earmark.project.labelling.queue import ClipQueue
from earmark.workers import Workers


class SoundMap:
    def __init__(self, workspace: Workspace, log: AnswerLog, queue: ClipQueue) -> None:
        self._workspace, self._log, self._queue = workspace, log, queue
        self._file = workspace.cache / "atlas.npz"
        self._lock = threading.Lock()
        self._layout: Layout | None = None
        self._preview: Layout | None = None
        self._job: Future[Layout] | None = None
        self._worker = Workers(1, low_priority=True)

    def latest(self, *, indexing: bool = False) -> Layout | None:
        """The best map so far, with work started on a better one. While `indexing`, sketches must do."""
        with self._lock:
            self._collect()
            pool = self._workspace.pool.frozen()
            size = len(pool)
            layout = self._layout = _if_of(pool, self._layout or Layout.load(self._file))
            if layout is None and size:
                self._preview = _if_of(pool, self._preview) or preview(pool)
            if self._job is None and size:
                if layout is None or size > layout.pool_size * (2 if indexing else 1):
                    self._job = self._worker.submit(_kept, self._file, sketch, self._workspace.folder)
                elif not layout.settled and not indexing:
                    self._job = self._worker.submit(_kept, self._file, settle, layout)
            return layout or _if_of(pool, self._preview)

    def with_answers(self, layout: Layout) -> tuple[Rows, Floats]:
        """The map's rows and points, followed by those of answered windows that its sample missed."""
        answered = colouring.answered_rows(self._workspace.pool, self._log.read(), ROOM_FOR_ANSWERS)
        others = np.setdiff1d(np.fromiter(answered, np.int64), layout.rows)
        if not len(others):
            return layout.rows, layout.points
        points = layout.place(self._workspace.pool, others)
        return np.concatenate([layout.rows, others]), np.concatenate([layout.points, points])

    def groups(self, rows: Rows, by: colouring.Colouring) -> colouring.Groups:
        """The group that each row is coloured by."""
        pool, account = self._workspace.pool, self._log.read()
        match by:
            case "prediction":
                classifier = (
                    self._queue.classifier() if account.teaching.present and account.classes else None
                )
                return colouring.by_prediction(pool, account, classifier, rows)
            case "answer":
                return colouring.by_answer(pool, account, rows)
            case "site":
                return colouring.by_site(pool, rows)
            case "hour":
                return colouring.by_hour(self._workspace, rows)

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


def _if_of(pool: StoredPool, layout: Layout | None) -> Layout | None:
    """The layout, if its rows still mean the same windows."""
    return layout if layout and layout.edition == pool.edition and layout.pool_size <= len(pool) else None


def _kept(file: Path, make: Callable[[Any], Layout], source: object) -> Layout:
    """The worker saves a map itself, as nobody may ask for it before the server stops."""
    layout = make(source)
    layout.save(file)
    return layout
