"""What every job works on: a project's store, its pool of windows and its embedder."""

import tempfile
import threading
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property, lru_cache
from pathlib import Path

from earmark import embedders
from earmark.audio import Windowing
from earmark.errors import EarmarkError, UsageError
from earmark.files import StrPath, refuse_overwrite, refuse_protected
from earmark.project.core.clip import Clip, Stretch
from earmark.project.core.pool import StoredPool
from earmark.project.core.settings import Settings
from earmark.store import Recording, SoundClass, Store

load_embedder = lru_cache(maxsize=2)(embedders.load)


class Workspace:
    """Threads may share it. It keeps up with what other processes save."""

    def __init__(self, folder: StrPath) -> None:
        self.store = Store(Path(folder).resolve())
        self.folder = self.store.folder
        self._pool_lock = threading.Lock()
        self._pool: StoredPool | None = None

    @staticmethod
    def exists(folder: StrPath) -> bool:
        if not Store.exists(Path(folder)):
            return False
        with closing(Store(Path(folder))) as store:
            return store.state.get("settings") is not None

    @classmethod
    def refuse_existing(cls, folder: StrPath) -> None:
        if cls.exists(folder):
            raise EarmarkError(f"{folder} already holds a project. Open it, or choose another folder.")

    def close(self) -> None:
        self.store.close()

    @property
    def settings(self) -> Settings:
        return Settings.from_json(self.store.state.get("settings"))

    @property
    def windowing(self) -> Windowing:
        return self.settings.windowing

    @property
    def embedder(self) -> embedders.Embedder:
        spec = self.settings.embedder
        if spec is None:
            raise EarmarkError(f"{self.folder} holds vectors of your own, so it has no embedder for audio.")
        return load_embedder(spec)

    @property
    def pool(self) -> StoredPool:
        """The indexed windows. It grows as indexing goes on; `pool.frozen()` does not."""
        with self._pool_lock:
            settings = self.settings
            if self._pool is None or self._pool.settings != settings or not self._pool.catch_up():
                self._pool = StoredPool(self.store, settings)
            return self._pool

    @property
    def partial(self) -> bool:
        """Whether some recordings still wait to be indexed."""
        self.store.vectors.check()
        interrupted = not self.store.state.get("indexing_complete", True)
        return interrupted or self.store.recordings.totals().waiting > 0

    @property
    def cache(self) -> Path:
        """The folder for what can be made again. A project that cannot be written gets a temporary one."""
        return self.folder / "cache" if self.store.writable else Path(self._temporary.name)

    @property
    def method(self) -> str:
        return str(self.store.state.get("method", "default"))

    @property
    def seed(self) -> int:
        return int(self.store.state.get("seed", 0))

    @property
    def exclusive(self) -> bool:
        return bool(self.store.state.get("exclusive", False))

    @property
    def class_names(self) -> list[str]:
        return [name for _, name in self.store.classes.all()]

    def sound_class(self, name: str) -> SoundClass:
        """The class with this name, in any letter case."""
        return self.store.classes.all()[self.column(name)]

    def column(self, name: str) -> int:
        """A class's position among the classes, and so in a classifier's probabilities."""
        (wanted,) = self.store.classes.ids([name])
        return [class_id for class_id, _ in self.store.classes.all()].index(wanted)

    def find_recording(self, file: StrPath) -> Recording | None:
        """The recording with this path, or with this `file` as tables give it."""
        recordings = self.store.recordings
        places = (Path(file).absolute(), Path(file).resolve(), recordings.parent / file)
        return next(filter(None, map(recordings.at, places)), None)

    def clip(
        self, recording: int | StrPath, start_s: float = 0.0, end_s: float | None = None, reason: str = ""
    ) -> Clip:
        """Any stretch of a recording, given by its id or its file."""
        found: Recording | None
        if isinstance(recording, int):
            found = self.store.recordings.get(recording)
        else:
            found = self.find_recording(recording)
        if found is None:
            raise EarmarkError(f"{recording} is not one of the project's recordings. Index it first.")
        end_s = found.duration_s if end_s is None else min(end_s, found.duration_s)
        if not 0 <= start_s < end_s:
            raise UsageError(
                f"{found.file} lasts {found.duration_s:g} s, and has no clip from {start_s:g} to {end_s:g} s."
            )
        stretch = Stretch.of(found.id, start_s, end_s)
        return Clip(found, stretch.start_s, stretch.end_s, reason)

    def guard_output(self, path: StrPath, *, model: bool = False) -> None:
        """Refuse what `refuse_protected` does, and to write over any file that this project was made from."""
        if Path(path).is_file():
            recordings = self.store.recordings
            refuse_overwrite(path, (recording.path for recording in recordings.all()))
            refuse_overwrite(path, (skipped.path for skipped in recordings.skipped()))
            refuse_overwrite(path, (batch.source for batch in self.store.answers.batches()))
        refuse_protected(path, model=model)

    @cached_property
    def _temporary(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="earmark-")


def name_list(names: Sequence[str]) -> list[str]:
    """A lone name is one class, not a class for each of its letters.

    >>> name_list("owl"), name_list(("owl", "fox"))
    (['owl'], ['owl', 'fox'])
    """
    return [names] if isinstance(names, str) else list(names)
