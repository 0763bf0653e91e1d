"""Vectors from audio files, with no project."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from earmark import audio, embedders
from earmark.audio import AudioError, AudioInfo, Windowing
from earmark.embedders import Embedder
from earmark.embedders.runtime import Floats
from earmark.files import StrPath
from earmark.project.indexing.pipeline import File, Pipeline
from earmark.project.indexing.places import describe
from earmark.store import Recording
from earmark.workers import open_workers


def embed(
    paths: StrPath | Iterable[StrPath],
    embedder: str | None = "mn04",
    weights: embedders.WeightFiles = None,
    window_s: float | None = None,
    *,
    hop_s: float | None = None,
    channel: int | None = None,
    speed: float = 1.0,
    workers: int | None = None,
    scheduler: str | None = None,
    device: str | None = None,
) -> Floats:
    """A row for each file, or with `window_s` a row for each window, in file then time order.

    A folder stands for the recordings below it, in order of name. A file that cannot be read is an error.
    """
    windowing = Windowing(window_s, hop_s, channel, speed)
    files = list(audio.find_recordings(paths))
    loaded = embedders.load(embedders.choose(embedder, weights)[0], device=device)
    stream = stream_vectors(files, loaded, windowing, workers=workers, scheduler=scheduler)
    return np.concatenate([np.empty((0, loaded.width), np.float32), *(vectors for _, vectors, _ in stream)])


def stream_vectors(
    files: Iterable[Path],
    embedder: Embedder,
    windowing: Windowing,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    on_error: Callable[[AudioError], None] | None = None,
) -> Iterator[tuple[Recording, Floats, bool]]:
    """Give each file's vectors about a minute at a time, with whether they are its last.

    A file that cannot be read goes to `on_error`, perhaps after its first vectors; with none, it raises.
    """
    begun: deque[Recording] = deque()

    def fail(error: AudioError) -> None:
        if on_error is None:
            raise error
        on_error(error)

    def present() -> Iterator[File]:
        for path in files:
            try:
                yield File.at(path)
            except AudioError as error:
                fail(error)

    def readable() -> Iterator[tuple[Path, AudioInfo]]:
        for file, info in pipeline.probe(present()):
            if isinstance(info, AudioError):
                fail(info)
            else:
                begun.append(describe(file, info))
                yield file.path, info

    with open_workers(workers, scheduler) as pool:
        pipeline = Pipeline(pool, embedder, windowing)
        for piece in pipeline.embed(readable()):
            recording = begun.popleft() if piece.is_last else begun[0]
            if isinstance(piece.vectors, AudioError):
                fail(piece.vectors)
            else:
                yield recording, piece.vectors, piece.is_last
