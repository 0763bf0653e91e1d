"""`earmark.load`, which runs an exported model on other recordings with no project."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import BinaryIO, TextIO, Unpack, cast

from earmark import audio
from earmark.errors import UsageError
from earmark.files import StrPath
from earmark.formats import Event
from earmark.project.evaluation.evaluating import EvaluationKeywords, EvaluationPlan, Tables
from earmark.project.evaluation.result import Evaluation
from earmark.project.portable import predicting, writing
from earmark.project.portable.archive import Archive
from earmark.project.portable.evaluating import evaluate_model
from earmark.project.portable.journal import JournalEntry
from earmark.project.portable.loaded import LoadedModel
from earmark.project.portable.outputs import growing_output
from earmark.project.portable.predicting import ShowProgress
from earmark.project.portable.predictions import Predictions
from earmark.project.portable.streaming import search_stream
from earmark.project.portable.summary import PredictSummary
from earmark.project.results.options import EventOptions
from earmark.store.recordings import FaultSpan


def load(path: StrPath) -> "Model":
    """Open a model that `earmark export model` wrote."""
    return Model(Path(path))


class Model(LoadedModel):
    """An exported model. Its `thresholds`, one for each of its `classes`, may be changed.

    `edges`, `gap_s` and `min_length_s` are as for `Project.detect`, and `workers`, `scheduler` and `device`
    as for `Project.index`.
    """

    def __repr__(self) -> str:
        return f"Model({str(self.path)!r}, classes={self.classes})"

    def predict(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        edges: str = "calls",
        gap_s: float | None = None,
        min_length_s: float = 0.0,
        workers: int | None = None,
        scheduler: str | None = None,
        device: str | None = None,
        on_progress: ShowProgress = lambda _: None,
    ) -> Predictions:
        """Every event in these files and folders, in memory."""
        settings, roots = self.settings(EventOptions(edges, gap_s, min_length_s)), audio.existing_paths(paths)
        with predicting.open_pipeline(self, workers=workers, scheduler=scheduler, device=device) as pipeline:
            found = Predictions.of(settings, predicting.predict(self, settings, roots, pipeline, on_progress))
        found.notes[:0] = self.notes
        return found

    def evaluate(
        self,
        truth: Tables,
        *,
        audio: StrPath | Iterable[StrPath] | None = None,
        workers: int | None = None,
        **options: Unpack[EvaluationKeywords],
    ) -> Evaluation:
        """As `Project.evaluate`. The recordings are in `audio`, or else in the folder of the table."""
        return evaluate_model(self, truth, audio, EvaluationPlan.of(options), workers)

    def listen(
        self,
        stream: BinaryIO,
        *,
        start: datetime | None = None,
        edges: str = "calls",
        gap_s: float | None = None,
        min_length_s: float = 0.0,
        device: str | None = None,
        on_fault: Callable[[FaultSpan], None] = lambda _: None,
    ) -> Iterator[Event]:
        """Give each event in a stream of audio as it ends. `start` is the clock time of its first sample.

        `on_fault` is told of each spell of silence, flat line or heavy clipping that has lasted ten seconds.
        """
        settings = self.settings(EventOptions(edges, gap_s, min_length_s))
        for found in search_stream(
            self, settings, stream, start=start, device=device, stop=threading.Event(), on_fault=on_fault
        ):
            yield from Predictions.of(settings, [found])

    def predict_to(
        self,
        output: StrPath | TextIO,
        source: StrPath | Iterable[StrPath] | BinaryIO,
        *,
        resume: bool = False,
        watch: bool = False,
        format: str = "csv",
        by: str = "event",
        edges: str = "calls",
        gap_s: float | None = None,
        min_length_s: float = 0.0,
        start: datetime | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
        device: str | None = None,
        stop: threading.Event | None = None,
        on_progress: ShowProgress = lambda _: None,
        on_file: Callable[[JournalEntry], None] = lambda _: None,
        on_fault: Callable[[FaultSpan], None] = lambda _: None,
    ) -> PredictSummary:
        """Write a table as results come, from files and folders or from a stream, and give its totals.

        `output` is a path, or a text stream such as `sys.stdout`. `resume` searches only the recordings
        that the table lacks. `watch` does that too, and then each new one, until `stop` is set. `stop` also
        ends a stream, whose first sample was at the clock time `start`. `on_file` is given what was found in
        each file, or why it was skipped. `on_fault` is as for `listen`.
        """
        settings = self.settings(EventOptions(edges, gap_s, min_length_s), format, by)
        target = Path(output) if isinstance(output, str | os.PathLike) else output
        stop, is_stream = stop or threading.Event(), hasattr(source, "read")
        if (resume or watch) and (is_stream or not isinstance(target, Path)):
            raise UsageError("--resume and --watch are for recordings in files, and a table in a file.")
        if start and not is_stream:
            raise UsageError("--start is for a stream. A file's time is read from its name or its header.")
        if is_stream:
            settings = settings.model_copy(update={"stream": True})
            found = search_stream(
                self,
                settings,
                cast(BinaryIO, source),
                start=start,
                device=device,
                stop=stop,
                on_fault=on_fault,
            )
            summary = writing.write_stream(self, settings, found, target)
        else:
            roots = audio.existing_paths(cast(Iterable[StrPath], source))
            with predicting.open_pipeline(
                self, workers=workers, scheduler=scheduler, device=device, stop=stop if watch else None
            ) as pipeline:
                if isinstance(target, Path):
                    archive = Archive(
                        self, growing_output(target, settings), roots, pipeline, on_progress, on_file
                    )
                    summary = archive.run(resume=resume or watch, watch_until=stop if watch else None)
                else:
                    entries = predicting.predict(self, settings, roots, pipeline, on_progress)
                    summary = writing.print_table(settings, entries, target)
        summary.notes[:0] = self.notes
        return summary
