"""The files that an indexing run has to look at, found on a thread so that work starts with the first."""

import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from earmark import audio
from earmark.audio import AudioError
from earmark.project.indexing.pipeline import File
from earmark.project.indexing.relocating import Identities
from earmark.store import Store

_AMPLE = 2_000  # with this many files waiting, the search gives way to other threads


class Backlog:
    """Each file that is new, changed or without vectors, and an error for each that is out of reach."""

    def __init__(self, store: Store) -> None:
        self.files = self.bytes = 0  # found so far
        self.seen: set[Path] = set()  # these include the files that need nothing
        self.folders: list[Path] = []
        self._store = store
        self._queue: queue.SimpleQueue[File | Exception | None] = queue.SimpleQueue()
        self._closed = threading.Event()

    def search(self, roots: Sequence[Path], identities: Identities) -> None:
        """Start to look below `roots`, and at the known recordings that still lack vectors."""
        self.folders += {path.parent for path in identities.at}
        waiting = [
            path
            for path, known in identities.at.items()
            if known.first_row is None or known.indexed_s is not None
        ]
        arguments = self._paths(roots, waiting), identities
        threading.Thread(target=self._search, args=arguments, name="earmark-search", daemon=True).start()

    def take(self, on_wait: Callable[[], None]) -> Iterator[File | AudioError]:
        while True:
            try:
                found = self._queue.get(timeout=0.1)
            except queue.Empty:
                on_wait()
                continue
            if found is None:
                return
            if not isinstance(found, File | AudioError):
                raise found
            yield found

    def close(self) -> None:
        self._closed.set()

    def _search(self, paths: Iterator[Path], identities: Identities) -> None:
        try:
            folders = set(self.folders)
            for path in paths:
                if self._closed.is_set():
                    return
                if path in self.seen or (self._store.folder.name in path.parts and self._store.owns(path)):
                    continue
                self.seen.add(path)
                if (folder := path.parent) not in folders:
                    folders.add(folder)
                    self.folders.append(folder)
                self._consider(path, identities)
                if len(self.seen) % 50 == 0 and self._queue.qsize() > _AMPLE:
                    self._closed.wait(0.005)
            self._queue.put(None)
        except Exception as error:
            self._queue.put(error)

    def _paths(self, roots: Sequence[Path], waiting: Sequence[Path]) -> Iterator[Path]:
        yield from audio.find_recordings(roots, mixed=True, on_error=self._queue.put)
        yield from (
            path for path in waiting if path not in self.seen and path.is_absolute() and path.is_file()
        )

    def _consider(self, path: Path, identities: Identities) -> None:
        try:
            file = File.at(path)
            if identities.is_indexed(file):
                return
            identities.copies.refuse(file, identities.at)
        except AudioError as error:
            self._queue.put(error)
        else:
            self.files += 1
            self.bytes += file.size
            self._queue.put(file)
