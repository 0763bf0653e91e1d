"""Start a new project with the first minute of a long recording.

Finding the true length of a compressed file takes a pass over all of it, which the first clip need not
wait for. The run that follows carries on from these rows.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from earmark import audio
from earmark.audio import AudioError
from earmark.project.indexing.bands import BandKeeper
from earmark.project.indexing.pipeline import File, Pipeline
from earmark.project.indexing.places import describe
from earmark.project.indexing.writing import PieceWriter
from earmark.store import Store, VectorWriter

_OPENING_S = 300.0  # longer than any first stretch
_LONG_S = 1200.0


def index_opening(
    store: Store, walked: Sequence[Path], writer: VectorWriter, pipeline: Pipeline, bands: BandKeeper
) -> None:
    """Embed and commit the first stretch of the first file, if the project is empty and that file is long."""
    if store.recordings.last_id() or pipeline.windowing.window_s is None:
        return
    path = next(audio.find_recordings(walked, mixed=True, on_error=lambda _: None), None)
    if path is None or store.owns(path):
        return
    scale = max(1.0, pipeline.windowing.speed)
    with suppress(AudioError):  # the run will meet it again, and report it
        file = File.at(path)
        info = pipeline.look_at(file, audio.probe_opening, _OPENING_S * scale, _LONG_S * scale)
        if info is None or (stretch := next(audio.stretches(path, info, pipeline.windowing))).is_last:
            return
        pipeline.band = bands.admit(info)
        pieces = PieceWriter(store, writer)
        pieces.expect(describe(file, info))
        (piece,) = pipeline.embed_stretches([stretch])
        pieces.write(piece)
        pieces.commit()
        writer.pause()
