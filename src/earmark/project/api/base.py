"""The parts that all of `Project`'s methods share."""

from pathlib import Path
from typing import Self

from earmark.files import StrPath
from earmark.learning.classifier import Classifier
from earmark.project.answers.log import AnswerLog
from earmark.project.core.clip import Clip
from earmark.project.core.pool import StoredPool
from earmark.project.core.workspace import Workspace
from earmark.project.labelling.queue import ClipQueue
from earmark.project.model.snapshot import Snapshot, Snapshots
from earmark.project.model.training import Trainer
from earmark.store import Store


class ProjectBase:
    def __init__(self, workspace: Workspace, *, background: bool = False) -> None:
        self._workspace = workspace
        self._log = AnswerLog(workspace.store)
        self._trainer = Trainer(workspace)
        self._snapshots = Snapshots(workspace, self._log, self._trainer)
        self._queue = ClipQueue(workspace, self._log, self._trainer, background=background)

    def close(self) -> None:
        """Let go of the project's files. Everything is saved already."""
        self._workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def folder(self) -> Path:
        """Where the project is kept."""
        return self._workspace.folder

    @property
    def writable(self) -> bool:
        """False for a project in a read-only folder, which gives results and takes no answers."""
        return self.store.writable

    @property
    def store(self) -> Store:
        """The project on disk, for tests and benchmarks. It is not a stable interface."""
        return self._workspace.store

    @property
    def pool(self) -> StoredPool:
        """The indexed windows, as numbered rows of vectors."""
        return self._workspace.pool

    def clip(
        self, recording: int | StrPath, start_s: float = 0.0, end_s: float | None = None, reason: str = ""
    ) -> Clip:
        """Any stretch of a recording, given by its file or its id. With no times, all of it."""
        return self._workspace.clip(recording, start_s, end_s, reason)

    def snapshot(self) -> Snapshot:
        """Today's model with its thresholds and answers, which later answers never change."""
        return self._snapshots.current()

    def classifier(self) -> Classifier:
        """The classifier that results come from."""
        return self.snapshot().classifier

    def guard_output(self, path: StrPath) -> None:
        """Refuse a path whose writing would harm a project, a recording, a model or an imported table."""
        self._workspace.guard_output(path)
