"""Search one recording or stream, as its windows come."""

import numpy as np

from earmark.audio import Windowing
from earmark.audio.spectra import ReadAudio
from earmark.learning.events import Records, new_events
from earmark.learning.guard import Judged
from earmark.project.portable.journal import Searched
from earmark.project.portable.loaded import LoadedModel
from earmark.project.portable.scoring import EmbeddedWindows, RollingScorer
from earmark.project.results.finding import EventFinder
from earmark.project.results.options import EventOptions
from earmark.store import Recording


class RecordingSearch:
    """From vectors to events, in memory that does not grow with time. `windowing` is the file's own."""

    def __init__(
        self, model: LoadedModel, options: EventOptions, windowing: Windowing, read: ReadAudio
    ) -> None:
        n_classes = len(model.classes)
        self.finder = EventFinder(model.edges, options, windowing, read, n_classes)
        self._model, self._scorer = model, RollingScorer(model.scorer)
        self._peaks = np.zeros(n_classes, np.float32)
        self._sums, self._counts = (
            np.zeros((2, n_classes)),
            np.zeros(2, int),
        )  # of known, and unknown, windows
        self._unfamiliar = 0  # windows

    def push(self, windows: EmbeddedWindows | None, *, last: bool = False) -> Records:
        """Take the next windows, if any, and give the events that later audio can no longer change."""
        found = new_events(0)
        if settled := self._scorer.push(windows, last=last):
            windows, judged = settled
            self._tally(judged)
            present = self._model.decide(judged.scores)
            found = self.finder.push(windows.start_s, windows.end_s, judged.scores, present, judged.unknown)
        return np.concatenate([found, self.finder.finish()]) if last else found

    def result(self, recording: Recording, records: Records) -> Searched:
        """These events, with the scores of the recording so far."""
        known, unknown = self._counts.tolist()
        means = self._sums[0] / known if known else self._sums[1] / max(1, unknown)
        unknown_share = unknown / max(1, known + unknown)
        unfamiliar_s = self._unfamiliar / max(1, known + unknown) * recording.duration_s
        return Searched(
            recording, records, self._peaks.copy(), means.astype(np.float32), unknown_share, unfamiliar_s
        )

    def _tally(self, judged: Judged) -> None:
        self._peaks = np.maximum(self._peaks, judged.scores.max(axis=0))
        for kind, chosen in enumerate((~judged.unknown, judged.unknown)):
            self._sums[kind] += judged.scores[chosen].sum(axis=0)
            self._counts[kind] += chosen.sum()
        self._unfamiliar += int(judged.unfamiliar.sum())
