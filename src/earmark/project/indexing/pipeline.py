"""From files to vectors on any workers: the one path that `index`, `embed` and `predict` share.

Results come in the order of the files, and depend on neither the workers nor the batches.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from earmark import audio
from earmark.audio import AudioError, AudioInfo, AudioStretch, Band, Faults, Meter, Windowing
from earmark.embedders import Embedder
from earmark.embedders.runner import Sound
from earmark.embedders.runtime import Floats
from earmark.project.indexing.measured import Measured
from earmark.workers import WorkerLost, Workers, deadline

Result = TypeVar("Result")

PATIENCE_S = 30.0  # with a decoder, on top of the time that a slow drive needs
_SLOW_DRIVE_BYTES_PER_S = 1e6
_PROBE_BATCH_FILES = 64
_PROBE_BATCH_BYTES = 2**26
_EMBED_BATCH_S = 120.0
_TOGETHER_S = 60.0
_LOST = object()  # in place of the result of a worker that died
_NO_FAULTS = np.empty(0, np.uint8)


class File(NamedTuple):
    """A file as it was when it was last looked at."""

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
    faults: Faults = _NO_FAULTS  # one for each vector
    measured: Measured = Measured.nothing()


def embed_stretches(
    batch: list[AudioStretch], patience_s: float, embedder: Embedder
) -> list[Piece | AudioError]:
    """A piece for each stretch. Short ones are read and then embedded together."""

    def cost(heard: _Heard | AudioError) -> float:
        return 0 if isinstance(heard, AudioError) else heard.stretch.heard_s / _TOGETHER_S

    results: list[Piece | AudioError] = []
    every = (_attempt(stretch, _read, patience_s, embedder) for stretch in batch)
    for group in _batches(every, cost, first_limit=1):
        sounds = [each.sounds for each in group if isinstance(each, _Heard)]
        vectors = iter(embedder.embed_stretches(sounds))
        results += [each.piece(next(vectors)) if isinstance(each, _Heard) else each for each in group]
    return results


class _Heard(NamedTuple):
    """A stretch that has been read."""

    stretch: AudioStretch
    sounds: dict[int, Sound]  # by rate
    meter: Meter

    def piece(self, vectors: Floats) -> Piece:
        stretch, faults = self.stretch, self.meter.faults()
        measured = Measured.of(stretch, faults, self.meter.checksums())
        return Piece(stretch.path, vectors, stretch.share, stretch.is_last, faults, measured)


class Pipeline:
    """Probes and embeds files on workers. With a `band`, recordings of any sample rate are matched to it.

    `on_wait` is called often while results are awaited, and may raise to stop.
    """

    def __init__(
        self,
        workers: Workers,
        embedder: Embedder,
        windowing: Windowing,
        on_wait: Callable[[], None] = lambda: None,
        *,
        band: Band | None = None,
    ) -> None:
        self.windowing, self.band = windowing, band
        self._workers, self._on_wait = workers, on_wait
        self._embedder = workers.share(embedder)

    def probe(self, files: Iterable[File]) -> Iterator[tuple[File, AudioInfo | AudioError]]:
        """Each file with what it holds, or with why it cannot be read."""

        def cost(file: File) -> float:
            return max(1 / _PROBE_BATCH_FILES, file.size / _PROBE_BATCH_BYTES)

        return self._run(_batches(files, cost), _each, _look, PATIENCE_S, audio.probe)

    def look_at(self, file: File, function: Callable[..., Result], *args: Any) -> Result:
        """`function(path, *args)` on a worker, where a decoder can do no harm. Raises `AudioError`."""
        ((_, result),) = self._run([[file]], _each, _look, PATIENCE_S, function, *args)
        if isinstance(result, AudioError):
            raise result
        return cast("Result", result)

    def measure(
        self, recordings: Iterable[tuple[Path, AudioInfo]]
    ) -> Iterator[tuple[Path, Measured | AudioError]]:
        """What `embed` would find of each whole recording's faults and checksums, with no embedding."""
        parts: list[Measured] = []
        for stretch, part in self._run(_stretch_batches(self._cut(recordings)), _each, _measure, PATIENCE_S):
            if isinstance(part, AudioError):
                yield stretch.path, part
            elif stretch.is_last:
                yield stretch.path, Measured.joined([*parts, part])
            else:
                parts.append(part)
                continue
            parts = []

    def embed(self, recordings: Iterable[tuple[Path, AudioInfo]]) -> Iterator[Piece]:
        """The recordings' vectors, about a minute of sound at a time."""
        return self.embed_stretches(self._cut(recordings))

    def embed_stretches(self, stretches: Iterable[AudioStretch]) -> Iterator[Piece]:
        """As `embed`, for recordings that have been cut already."""
        batches = _stretch_batches(replace(stretch, band=self.band) for stretch in stretches)
        parts: list[Piece] = []
        for stretch, piece in self._run(batches, embed_stretches, PATIENCE_S, self._embedder):
            if isinstance(piece, AudioError):
                parts = []
                yield Piece(stretch.path, piece, stretch.share, True)
            elif self.windowing.window_s is not None:
                yield piece
            else:
                parts.append(piece)
                if stretch.is_last:
                    yield _as_one_window(parts)
                    parts = []

    def _cut(self, recordings: Iterable[tuple[Path, AudioInfo]]) -> Iterator[AudioStretch]:
        for path, info in recordings:
            yield from audio.stretches(path, info, self.windowing)

    def _run(
        self, batches: Iterable[list[Any]], function: Callable[..., list[Any]], *args: Any
    ) -> Iterator[tuple[Any, Any]]:
        """Apply `function` to each batch of files or stretches. An error voids the rest of its recording."""
        failed: Path | None = None

        def is_void(item: File | AudioStretch) -> bool:
            return isinstance(item, AudioStretch) and item.path == failed and item.windows.start > 0

        wanted = filter(None, ([item for item in batch if not is_void(item)] for batch in batches))
        for batch, future in self._workers.submit_ahead(function, wanted, *args):
            try:
                results = self._await(future)
            except WorkerLost:
                results = [_LOST] * len(batch)
            for item, result in zip(batch, results, strict=True):
                if not is_void(item):
                    outcome = self._alone(item, function, *args) if result is _LOST else result
                    failed = item.path if isinstance(outcome, AudioError) else None
                    yield item, outcome

    def _alone(self, item: File | AudioStretch, function: Callable[..., Any], *args: Any) -> Any:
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


def _stretch_batches(stretches: Iterable[AudioStretch]) -> Iterator[list[AudioStretch]]:
    return _batches(stretches, lambda stretch: max(stretch.heard_s, 1) / _EMBED_BATCH_S)


def _as_one_window(parts: list[Piece]) -> Piece:
    """The mean of a file's pieces. It has a fault only if each of them has."""
    vectors = np.concatenate([part.vectors for part in parts if not isinstance(part.vectors, AudioError)])
    mean = vectors.mean(axis=0, keepdims=True, dtype=np.float64).astype(np.float32)
    faults = np.concatenate([part.faults for part in parts])
    fault = faults.max(keepdims=True) if faults.all() else faults.min(keepdims=True)
    return Piece(parts[0].path, mean, 1.0, True, fault, Measured.joined([part.measured for part in parts]))


def _read(stretch: AudioStretch, patience_s: float, embedder: Embedder) -> _Heard:
    rates_hz = embedder.rates_for(embedder.rate_hz if stretch.is_matched else stretch.heard_rate_hz)
    meter = stretch.meter()
    with deadline(patience_s + stretch.heard_s / 4):
        return _Heard(stretch, stretch.read_at(rates_hz, meter=meter), meter)


def _measure(stretch: AudioStretch, patience_s: float) -> Measured:
    meter = stretch.meter()
    with deadline(patience_s + stretch.heard_s / 4):
        stretch.measure(meter)
    return Measured.of(stretch, meter.faults(), meter.checksums())


def _look(file: File, patience_s: float, function: Callable[..., Result], *args: Any) -> Result:
    with deadline(patience_s + file.size / _SLOW_DRIVE_BYTES_PER_S):
        return function(file.path, *args)


def _rehearse(embedder: Embedder) -> None:
    embedder.embed(np.zeros((1, embedder.rate_hz), np.float32))
