"""Search audio as it arrives through a pipe."""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from earmark import audio
from earmark.audio import AudioError
from earmark.audio.errors import NO_SAMPLES
from earmark.audio.live import LiveWindower, LiveWindows
from earmark.audio.pipe import PipeDecoder
from earmark.audio.probing import expansion_of
from earmark.errors import EarmarkError
from earmark.learning.events import Records
from earmark.project.indexing.measured import Measured, fault_spans, with_faults
from earmark.project.portable import predicting
from earmark.project.portable.journal import PredictSettings, Searched
from earmark.project.portable.loaded import LoadedModel
from earmark.project.portable.scoring import EmbeddedWindows
from earmark.project.portable.searching import RecordingSearch
from earmark.store import Recording
from earmark.store.recordings import FaultSpan

NAME = "stream"  # in the `file` column
_CALLED = "the stream"  # in errors
_MOST_WHOLE_BYTES = 2**31
LASTING_S = 10.0  # a fault is announced once it has gone on so long


def search_stream(
    model: LoadedModel,
    settings: PredictSettings,
    stream: BinaryIO,
    *,
    start: datetime | None,
    device: str | None,
    stop: threading.Event,
    on_fault: Callable[[FaultSpan], None],
) -> Iterator[Searched]:
    """Give each few events as they end, in a recording of no length yet. The last item has all its totals."""
    if model.window_s is None:
        yield _search_whole(model, settings, stream, start, device)
        return
    with closing(PipeDecoder(stream, _CALLED)) as decoder:
        expansion = expansion_of(decoder, decoder.riff)
        windowing, embedder = model.windowing.for_file(expansion), model.embedder.on(device)
        if (windowing.channel or 1) > decoder.channels:
            raise AudioError(decoder.path, f"it has no channel {windowing.channel}, only {decoder.channels}")
        recording = Recording(
            Path(NAME), 0, 0, "", 0.0, decoder.rate_hz, decoder.channels, expansion=expansion
        )
        recording = _as_stream(recording, start)
        heard_hz = decoder.rate_hz * windowing.speed
        band = None if model.band is None or model.band.suits(heard_hz) else model.band
        rates_hz = embedder.rates_for(embedder.rate_hz if band else heard_hz)
        windower = LiveWindower(decoder.rate_hz, windowing, rates_hz, band)
        searching = RecordingSearch(model, settings.options, windowing, windower.read)
        faults = _FaultLog(on_fault)

        def push(windows: LiveWindows | None, *, last: bool = False) -> Records:
            if windows is None:
                return searching.push(None, last=last)
            faults.add(windows)
            (vectors,), dead = embedder.embed_stretches([windows.sounds]), audio.is_dead(windows.faults)
            return searching.push(EmbeddedWindows(windows.starts_s, windows.ends_s, vectors, dead), last=last)

        for block in audio.mono(decoder, decoder.rate_hz, decoder.channels, windowing.channel):
            windower.add(block)
            if windows := windower.ready(searching.finder.lookahead_s):
                if len(records := push(windows)):
                    yield searching.result(recording, records)
                windower.keep_from(searching.finder.keep_from_s)
            if stop.is_set():
                break
        if not windower.duration_s:
            raise AudioError(decoder.path, NO_SAMPLES)
        records = push(windower.finish(), last=True)
        recording = recording._replace(duration_s=windower.duration_s, windows=windower.count)
        yield searching.result(with_faults(recording, faults.spans), records)


class _FaultLog:
    """A stream's faults, in which a run of one kind is one span however long it lasts."""

    def __init__(self, on_fault: Callable[[FaultSpan], None]) -> None:
        self.spans: list[FaultSpan] = []
        self._on_fault = on_fault
        self._announced_s = -1.0  # the start of the last span that was announced

    def add(self, windows: LiveWindows) -> None:
        new = fault_spans(windows.starts_s, windows.ends_s, windows.faults)
        latest = Measured.joined([Measured([*self.spans[-1:], *new], b"", 0.0)]).spans
        self.spans[-1:] = latest
        for span in latest:
            if span.start_s > self._announced_s and span.end_s - span.start_s >= LASTING_S:
                self._announced_s = span.start_s
                self._on_fault(span)


def _search_whole(
    model: LoadedModel,
    settings: PredictSettings,
    stream: BinaryIO,
    start: datetime | None,
    device: str | None,
) -> Searched:
    """For a model that takes each recording as one window, the stream must end before it can be judged."""
    with TemporaryDirectory(prefix="earmark-") as folder:
        path = Path(folder, "stream")
        with path.open("wb") as file:
            while block := stream.read(2**20):
                if file.write(block) + file.tell() > _MOST_WHOLE_BYTES:
                    raise EarmarkError(
                        f"{model.path} judges whole recordings, and this stream has not ended after 2 GB. "
                        "For live audio, teach a model in a project with a --window of some seconds."
                    )
        with predicting.open_pipeline(model, workers=1, device=device) as pipeline:
            probed = predicting.probe(pipeline, predicting.list_files([path])[0])
            found = predicting.search(
                model, settings.options, pipeline, probed.recordings, probed, lambda _: None
            )
            searched = next(found, None) or probed.errors[0]
    if isinstance(searched, AudioError):
        raise AudioError(Path(_CALLED), searched.reason)
    return searched._replace(recording=_as_stream(searched.recording, start))


def _as_stream(recording: Recording, start: datetime | None) -> Recording:
    clock = start.isoformat() if start else recording.clock
    return recording._replace(path=Path(NAME), file=NAME, clock=clock, note=None)
