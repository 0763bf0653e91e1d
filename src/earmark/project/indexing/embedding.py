"""Vectors from audio files, with no project."""

from collections.abc import Iterable

import numpy as np

from earmark import audio, embedders
from earmark.audio import AudioError, Windowing
from earmark.embedders.runtime import Floats
from earmark.files import StrPath
from earmark.project.indexing.pipeline import File, Pipeline, Result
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
    """Give an array with a row for each file or, with `window_s`, for each window, in file then time order.

    A folder stands for the recordings below it, in order of name. A file that cannot be read is an error.
    The options are those of `earmark index`. A file's vectors depend on no other file, so recordings of
    different sample rates are not matched to one band as they are in a project.

    >>> import earmark
    >>> earmark.embed("recordings/pond.wav", "spectral", workers=1).shape[0]
    1
    """
    windowing = Windowing(window_s, hop_s, channel, speed)
    files = [File.at(path) for path in audio.find_recordings(paths)]
    loaded = embedders.load(embedders.choose(embedder, weights)[0], device=device)
    with open_workers(workers, scheduler) as pool:
        pipeline = Pipeline(pool, loaded, windowing)
        recordings = ((file.path, _unless_error(info)) for file, info in pipeline.probe(files))
        vectors = [_unless_error(piece.vectors) for piece in pipeline.embed(recordings)]
    return np.concatenate([np.empty((0, loaded.width), np.float32), *vectors])


def _unless_error(result: Result | AudioError) -> Result:
    if isinstance(result, AudioError):
        raise result
    return result
