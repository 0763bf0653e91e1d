"""The events that the model finds."""

from collections.abc import Iterable, Mapping
from typing import Unpack

from earmark.files import StrPath
from earmark.formats import Event
from earmark.project.api.base import ProjectBase
from earmark.project.core.clip import Clip
from earmark.project.core.selection import Selection, When
from earmark.project.evaluation.evaluating import EvaluationKeywords, EvaluationPlan, Tables, evaluate_project
from earmark.project.evaluation.result import Evaluation
from earmark.project.results import detecting
from earmark.project.results.detections import Detections
from earmark.project.results.options import EventOptions


class ResultMethods(ProjectBase):
    def detect(
        self,
        *,
        threshold: float | Mapping[str, float] | None = None,
        edges: str = "calls",
        gap_s: float | None = None,
        min_length_s: float = 0.0,
        sites: str | Iterable[str] | None = None,
        from_date: When = None,
        to_date: When = None,
        on_progress: detecting.OnProgress = lambda _: None,
    ) -> Detections:
        """Every event in the indexed recordings, or in some sites and dates. Answers override the model.

        `threshold` replaces the model's own, for all classes or by name. Events have their calls' own edges
        and measurements, or with `edges="windows"` their windows' edges, for which no audio is read. Those of
        a class under `gap_s` apart (0.25 s for calls) are one, and those under `min_length_s` are dropped.
        """
        options, selection = EventOptions(edges, gap_s, min_length_s), Selection.of(sites, from_date, to_date)
        snapshot = self.snapshot().with_threshold(threshold)
        return detecting.detect(self._workspace, snapshot, options, selection, on_progress).by_name()

    def evaluate(
        self,
        truth: Tables,
        *,
        audio: StrPath | Iterable[StrPath] | None = None,
        threshold: float | Mapping[str, float] | None = None,
        workers: int | None = None,
        **options: Unpack[EvaluationKeywords],
    ) -> Evaluation:
        """Score the model on the recordings that tables annotate, without teaching it.

        They are the project's own, or else in the files and folders `audio`. No answer overrides the model,
        and the time that it was taught on is left out. The options are `all_recordings`, `collar_s` and
        `segment_s`, those of `detect`, and those that say how to read a table.
        """
        plan, snapshot = EvaluationPlan.of(options), self.snapshot().with_threshold(threshold)
        if audio is None:
            return evaluate_project(self._workspace, snapshot, truth, plan)
        from earmark.project.portable.evaluating import evaluate_exported

        return evaluate_exported(self._workspace, snapshot, truth, audio, plan, workers)

    def calls_in(self, clip: Clip, label: str) -> list[Event]:
        """The boxes that Earmark proposes for a class's calls in any clip. None if its audio is away."""
        snapshot = self.snapshot()
        return detecting.calls_in(self._workspace, snapshot, clip, snapshot.column(label))

    def timeline(self, recording_id: int) -> detecting.Timeline:
        """One recording's windows, scores and events."""
        return detecting.timeline(self._workspace, self.snapshot(), recording_id)
