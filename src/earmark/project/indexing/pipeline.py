"""From files to vectors on any workers: the one path that `index`, `embed` and `predict` share.

Results come in the order of the files, and depend on neither the workers nor the batches.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from earmark import audio
from earmark.audio import AudioError, AudioInfo, Stretch, Windowing
from earmark.embedders import Embedder
from earmark.embedders.runner import Sound
from earmark.embedders.runtime import Floats
from earmark.workers import WorkerLost, Workers, deadline

Result = TypeVar("Result")

PATIENCE_S = 30.0  # with a decoder, on top of the time that a slow drive needs
_SLOW_DRIVE_BYTES_PER_S = 1e6
_PROBE_BATCH_FILES = 64
_PROBE_BATCH_BYTES = 2**26
_EMBED_BATCH_S = 120.0
_TOGETHER_S = 60.0


class File(NamedTuple):
    path: Path
    size: int
    mtime_ns: int

    @classmethod
    def at(cls, path: Path) -> "File":
        with audio.blaming(path):
            status = path.stat()
        return cls(path, status.st_size, status.st_mtime_ns)


class Piece(NamedTuple):
    """Some of a recording's vectors. Its last piece may be an error, which voids those before it."""

    path: Path
    vectors: Floats | AudioError
    share: float  # of the recording
    is_last: bool


def embed_stretches(batch: list[Stretch], patience_s: float, embedder: Embedder) -> list[Floats | AudioError]:
    """A vector for each window of each stretch. Short ones are read and then embedded together."""

    def cost(sound: Sound | AudioError) -> float:
        return 0 if isinstance(sound, AudioError) else len(sound[0]) / embedder.rate_hz / _TOGETHER_S

    results: list[Floats | AudioError] = []
    sounds = (_attempt(stretch, _read, patience_s, embedder.rate_hz) for stretch in batch)
    for group in _batches(sounds, cost, first_limit=1):
        vectors = iter(embedder.embed_stretches([each for each in group if not isinstance(each, AudioError)]))
        results += [each if isinstance(each, AudioError) else next(vectors) for each in group]
    return results


class Pipeline:
    """`on_wait` is called often while results are awaited, and may raise to stop."""

    def __init__(
        self,
        workers: Workers,
        embedder: Embedder,
        windowing: Windowing,
        on_wait: Callable[[], None] = lambda: None,
    ) -> None:
        self._workers, self._windowing, self._on_wait = workers, windowing, on_wait
        self._embedder = workers.share(embedder)

    def probe(self, files: Iterable[File]) -> Iterator[tuple[File, AudioInfo | AudioError]]:
        def cost(file: File) -> float:
            return max(1 / _PROBE_BATCH_FILES, file.size / _PROBE_BATCH_BYTES)

        return self._run(_batches(files, cost), _each, _probe, PATIENCE_S)

    def whole_fingerprints(self, files: Iterable[File]) -> list[str | AudioError]:
        digests = self._run(([file] for file in files), _each, _whole_fingerprint, PATIENCE_S)
        return [digest for _, digest in digests]

    def embed(self, recordings: Iterable[tuple[Path, AudioInfo]]) -> Iterator[Piece]:
        stretches = (
            stretch for path, info in recordings for stretch in audio.stretches(path, info, self._windowing)
        )
        batches = _batches(stretches, lambda stretch: max(stretch.heard_s, 1) / _EMBED_BATCH_S)
        parts: list[Floats] = []
        for stretch, vectors in self._run(batches, embed_stretches, PATIENCE_S, self._embedder):
            if isinstance(vectors, AudioError):
                parts = []
                yield Piece(stretch.path, vectors, stretch.share, True)
            elif self._windowing.window_s is not None:
                yield Piece(stretch.path, vectors, stretch.share, stretch.is_last)
            elif stretch.is_last:
                mean = np.concatenate([*parts, vectors]).mean(axis=0, keepdims=True, dtype=np.float64)
                parts = []
                yield Piece(stretch.path, mean.astype(np.float32), 1.0, True)
            else:
                parts.append(vectors)

    def _run(
        self, batches: Iterable[list[Any]], function: Callable[..., list[Any]], *args: Any
    ) -> Iterator[tuple[Any, Any]]:
        """Apply `function` to each batch of files or stretches. An error voids the rest of its recording."""
        failed: Path | None = None

        def is_void(item: File | Stretch) -> bool:
            return isinstance(item, Stretch) and item.path == failed and item.windows.start > 0

        wanted = filter(None, ([item for item in batch if not is_void(item)] for batch in batches))
        for batch, future in self._workers.submit_ahead(function, wanted, *args):
            try:
                results = self._await(future)
            except WorkerLost:
                results = [None] * len(batch)
            for item, result in zip(batch, results, strict=True):
                if not is_void(item):
                    outcome = self._alone(item, function, *args) if result is None else result
                    failed = item.path if isinstance(outcome, AudioError) else None
                    yield item, outcome

    def _alone(self, item: File | Stretch, function: Callable[..., Any], *args: Any) -> Any:
        """Try again after a worker's death, which shows whether this file was the cause."""
        try:
            return self._await(self._workers.submit(function, [item], *args))[0]
        except WorkerLost as lost:
            self._await(self._workers.submit(_rehearse, self._embedder))  # if this dies, no file is to blame
            fault = "hung" if lost.overdue else "crashed"
            return AudioError(item.path, f"the decoder {fault} on it; convert it to WAV with another program")

    def _await(self, future: Future[Result]) -> Result:
        self._on_wait()
        while not wait([future], timeout=0.1).done:
            self._on_wait()
        return future.result()


def _batches(
    items: Iterable[Result], cost: Callable[[Result], float], first_limit: float = 1 / 64
) -> Iterator[list[Result]]:
    """Group items up to a cost of one. The first groups are smaller, so that results begin at once."""
    batch, total, limit = [], 0.0, first_limit
    for item in items:
        batch.append(item)
        total += cost(item)
        if total >= limit:
            yield batch
            batch, total, limit = [], 0.0, min(1.0, 1.5 * limit)
    if batch:
        yield batch


def _each(batch: list[Any], function: Callable[..., Result], *args: Any) -> list[Result | AudioError]:
    return [_attempt(item, function, *args) for item in batch]


def _attempt(item: Any, function: Callable[..., Result], *args: Any) -> Result | AudioError:
    try:
        return function(item, *args)
    except AudioError as error:
        return error


def _read(stretch: Stretch, patience_s: float, rate_hz: int) -> Sound:
    with deadline(patience_s + stretch.heard_s / 4):
        return stretch.read(rate_hz)


def _probe(file: File, patience_s: float) -> AudioInfo:
    with deadline(patience_s + file.size / _SLOW_DRIVE_BYTES_PER_S):
        return audio.probe(file.path)


def _whole_fingerprint(file: File, patience_s: float) -> str:
    with deadline(patience_s + file.size / _SLOW_DRIVE_BYTES_PER_S):
        return audio.whole_fingerprint(file.path)


def _rehearse(embedder: Embedder) -> None:
    embedder.embed(np.zeros((1, embedder.rate_hz), np.float32))
