"""Score a project on those of its recordings that a table annotates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

from earmark.audio import Windowing
from earmark.errors import EarmarkError
from earmark.files import StrPath
from earmark.formats import TableKeywords
from earmark.learning.pool import Floats
from earmark.project.core.selection import Selection, When
from earmark.project.core.workspace import Workspace
from earmark.project.evaluation.annotations import Annotations, some_names
from earmark.project.evaluation.result import Evaluation
from earmark.project.evaluation.tallying import Criteria, HeldOut, Scorecard
from earmark.project.model.snapshot import Snapshot
from earmark.project.results.detecting import DetectProgress, EventSearch, OnProgress
from earmark.project.results.marks import as_spans
from earmark.project.results.options import EventOptions
from earmark.project.results.scanning import batches
from earmark.project.tables.placing import Placement, place_tables
from earmark.store import Recording

Tables = StrPath | Iterable[StrPath]


class EvaluationKeywords(TableKeywords, total=False):
    """The options of `evaluate`, beside those that say how to read a table."""

    all_recordings: bool  # those that the table does not name were checked, and hold nothing
    collar_s: float | None  # match events by their starts and ends, and not by their overlap
    segment_s: float
    edges: str  # this and the rest are as for `detect`
    gap_s: float | None
    min_length_s: float
    sites: str | Iterable[str] | None
    from_date: When
    to_date: When
    on_progress: OnProgress


@dataclass(frozen=True)
class EvaluationPlan:
    """What to score, and how."""

    options: EventOptions
    criteria: Criteria
    selection: Selection
    all_recordings: bool
    on_progress: OnProgress
    table: TableKeywords

    @classmethod
    def of(cls, keywords: EvaluationKeywords) -> "EvaluationPlan":
        """Check what a user gave."""
        rest: dict[str, Any] = dict(keywords)

        def take(*names: str) -> dict[str, Any]:
            return {name: rest.pop(name) for name in names if name in rest}

        return cls(
            EventOptions(**take("edges", "gap_s", "min_length_s")),
            Criteria(**take("collar_s", "segment_s")),
            Selection.of(**take("sites", "from_date", "to_date")),
            rest.pop("all_recordings", False),
            rest.pop("on_progress", lambda _: None),
            cast(TableKeywords, rest),
        )

    def true_gap_s(self, windowing: Windowing) -> float:
        """True calls that are closer are one event, whatever edges the model's events have."""
        return replace(self.options, edges="calls").gap_at(windowing.speed)


class Judging:
    """One evaluation, whichever way the model's windows are scored. `thresholds` is None if exclusive."""

    def __init__(
        self,
        placement: Placement,
        searchable: Sequence[Recording],
        classes: Sequence[str],
        thresholds: Floats | None,
        plan: EvaluationPlan,
    ) -> None:
        self._placement, self._searchable, self._classes, self._plan = placement, searchable, classes, plan
        self._truth = Annotations(placement, classes, all_recordings=plan.all_recordings)
        annotated = [each for each in searchable if each.id in self._truth.recording_ids]
        if not annotated:
            raise EarmarkError("None of the annotated recordings is indexed yet. Run `earmark index`.")
        spans = plan.selection.spans(annotated).tolist()
        self._selected = {each.id: (a, b) for each, (a, b) in zip(annotated, spans, strict=True) if a < b}
        self.recordings = [each for each in annotated if each.id in self._selected]
        self._card = Scorecard(self._truth, classes, thresholds, plan.criteria, len(self.recordings))
        self._notes = plan.selection.notes(annotated)
        self._done_s, self._total_s = 0.0, sum(each.duration_s for each in self.recordings)

    def add(self, case: HeldOut) -> None:
        """Compare one of `recordings`."""
        self._card.add(case, self._selected[case.recording.id])
        self._done_s += case.recording.duration_s
        self._plan.on_progress(DetectProgress(self._done_s / 3600, self._total_s / 3600))

    def result(self, windowing: Windowing, notes: Sequence[str]) -> Evaluation:
        """The scores, with these notes and its own."""
        result = self._card.result()
        if result.left_out.seconds and not any(each.true or each.found for each in result.overall.values()):
            raise EarmarkError(
                "The model was taught on all that the table marks, so nothing is left to score it on. "
                "Annotate other recordings, or import only a part of the table."
            )
        notes = [*notes, *self._notes, *self._scope_notes()]
        problems = self._placement.problems
        return replace(
            result, problems=problems, notes=notes, channel=windowing.channel, speed=windowing.speed
        )

    def _scope_notes(self) -> list[str]:
        truth, flawed, notes = self._truth, self._placement.flawed, []
        if unnamed := sum(
            each.id not in truth.recording_ids and each.id not in flawed for each in self._searchable
        ):
            notes.append(
                f"Recordings that the table does not name are not scored: {unnamed:,}. "
                "If they were checked and hold nothing, add --all-recordings."
            )
        if flawed:
            notes.append(f"Recordings with a row that could not be used are not scored: {len(flawed):,}.")
        if unmarked := [name for at, name in enumerate(self._classes) if at not in truth.columns]:
            notes.append(f"Classes that the table never names are not scored: {some_names(unmarked)}.")
        if truth.other_labels:
            notes.append(f"The model has no class for these labels: {some_names(truth.other_labels)}.")
        return notes


def evaluate_project(
    workspace: Workspace, snapshot: Snapshot, tables: Tables, plan: EvaluationPlan
) -> Evaluation:
    """Score the model alone: no answer overrides it, and what it was taught on is left out."""
    if not snapshot.taught.any():
        raise EarmarkError(
            f"{workspace.folder} has no example of any class, so there is no model to score. "
            "Give some answers with `earmark label` or `earmark import`."
        )
    placement = place_tables(workspace, tables, **plan.table)
    indexed = [
        placement.recordings[at] for at in snapshot.pool.recording_ids.tolist() if at in placement.recordings
    ]
    thresholds = None if snapshot.classifier.exclusive else snapshot.thresholds
    judging = Judging(placement, indexed, snapshot.class_names, thresholds, plan)
    search, windowing = EventSearch(workspace, snapshot, plan.options), workspace.windowing
    for _, batch in batches(snapshot, judging.recordings):
        for at, recording in enumerate(batch.recordings):
            statements = snapshot.answers.teaching.recording(recording.id).statements
            taught = as_spans([each.stretch[1:] for each in statements])
            gap_s = plan.true_gap_s(windowing.for_file(recording.expansion))
            judging.add(
                HeldOut(recording, batch.windows(at), partial(search.guessed, recording), taught, gap_s)
            )
    return judging.result(windowing, [*snapshot.notes, *search.notes()])
