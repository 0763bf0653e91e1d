"""A project's folder, and the parts that read and write it."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.files import PROJECT_DATABASE, project_holding
from earmark.store.answers import Answers
from earmark.store.classes import Classes
from earmark.store.counts import SavedCounts
from earmark.store.database import Database, State
from earmark.store.recordings import Recordings
from earmark.store.vectors import Vectors


class Store:
    def __init__(self, folder: Path) -> None:
        """Open the store in `folder`, making it if need be."""
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise EarmarkError(
                f"Cannot make the project folder {folder}: {error.strerror}. Choose another place for it."
            ) from error
        self.folder = folder
        file = folder / PROJECT_DATABASE
        self.writable = not file.exists() or (os.access(folder, os.W_OK) and os.access(file, os.W_OK))
        self._database = Database(file, writable=self.writable)
        self._database.migrate()
        self.state = State(self._database)
        self.classes = Classes(self._database)
        self.recordings = Recordings(self._database, self.state)
        self.answers = Answers(self._database)
        self.counts = SavedCounts(self._database)
        self.vectors = Vectors(folder / "vectors", self._database, self.state, self.recordings)
        if not self.writable:
            self.vectors.check()  # it notes the shards' times, which a copy of the project may have changed
            self._database.refuse_writes()

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / PROJECT_DATABASE).is_file()

    def owns(self, path: Path) -> bool:
        """Whether `path` is one of the files that make up the project."""
        return project_holding(path) == self.folder

    def transaction(self) -> AbstractContextManager[None]:
        """Save all of the block's writes or none. Other threads and processes wait, so keep it short."""
        return self._database.transaction()

    @contextmanager
    def indexing_lock(self) -> Iterator[None]:
        """Held by the one process that may add or drop vectors. The system frees it if that one dies."""
        from filelock import FileLock, Timeout

        try:
            held = FileLock(self.folder / "indexing.lock").acquire(timeout=0)
        except Timeout:
            raise EarmarkError(
                f"{self.folder} is being indexed by another command. Wait for that to finish, or stop it."
            ) from None
        with held:
            yield

    def close(self) -> None:
        self._database.close()
