"""Score an exported model on annotated recordings that no project holds."""

import os
import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from earmark import audio
from earmark.audio import AudioError
from earmark.audio.excerpts import RecordingAudio
from earmark.files import StrPath
from earmark.learning.events import Records
from earmark.project.core.workspace import Workspace
from earmark.project.evaluation.evaluating import EvaluationPlan, Judging, Tables
from earmark.project.evaluation.result import Evaluation
from earmark.project.evaluation.tallying import HeldOut
from earmark.project.model.snapshot import Snapshot
from earmark.project.portable import predicting
from earmark.project.portable.exporting import export_model
from earmark.project.portable.loaded import LoadedModel
from earmark.project.results.listening import CallReader
from earmark.project.results.marks import as_spans
from earmark.project.results.options import EventOptions
from earmark.project.results.recording_events import ScoredWindows, recording_events
from earmark.project.tables.placing import place_on
from earmark.store import Recording


def evaluate_model(
    model: LoadedModel,
    tables: Tables,
    recordings: StrPath | Iterable[StrPath] | None,
    plan: EvaluationPlan,
    workers: int | None = None,
) -> Evaluation:
    """Only the annotated recordings are searched. With none given, they are looked for beside the tables."""
    paths = [Path(tables)] if isinstance(tables, str | os.PathLike) else list(map(Path, tables))
    roots = audio.existing_paths(recordings or [each if each.is_dir() else each.parent for each in paths])
    options, windowing = model.settings(plan.options).options, model.windowing
    files, errors = predicting.list_files(roots)
    with predicting.open_pipeline(model, workers=workers) as pipeline:
        probed = predicting.probe(pipeline, files)
        errors += probed.errors
        if not probed.recordings:
            raise predicting.no_audio(roots, errors)
        name = predicting.namer(roots)
        known = [
            each._replace(id=at) for at, each in enumerate(predicting.settle(probed.recordings, name), 1)
        ]
        placement = place_on(
            known,
            paths,
            classes=model.classes,
            exclusive=model.exclusive,
            channel=windowing.channel,
            skipped=[predicting.skipped(error, name) for error in errors],
            **plan.table,
        )
        judging = Judging(
            placement, known, model.classes, None if model.exclusive else model.thresholds, plan
        )
        notes = list(model.notes)
        for scored in predicting.score(model, pipeline, judging.recordings, probed):
            if isinstance(scored, AudioError):
                notes.append(f"{scored.path} was not scored: {scored.reason}.")
                continue
            recording, windows = scored
            taught = as_spans(model.taught.get(recording.fingerprint, []))
            gap_s = plan.true_gap_s(windowing.for_file(recording.expansion))
            judging.add(
                HeldOut(recording, windows, partial(_events, model, options, recording), taught, gap_s)
            )
    if model.format == 1:
        notes.append(
            "It does not say what it was taught on, so check that none of these recordings was used."
        )
    return judging.result(windowing, notes)


def evaluate_exported(
    workspace: Workspace,
    snapshot: Snapshot,
    tables: Tables,
    recordings: StrPath | Iterable[StrPath],
    plan: EvaluationPlan,
    workers: int | None,
) -> Evaluation:
    """Score a project's model on recordings that the project does not hold."""
    with tempfile.TemporaryDirectory(prefix="earmark-") as folder:
        export_model(workspace, snapshot, Path(folder, "model.onnx"), {})
        model = LoadedModel(Path(folder, "model.onnx"))
    return evaluate_model(model, tables, recordings, plan, workers)


def _events(
    model: LoadedModel, options: EventOptions, recording: Recording, windows: ScoredWindows
) -> Records:
    windowing = model.windowing.for_file(recording.expansion)
    edges = model.edges if options.edges == "calls" else None
    with RecordingAudio(recording.path, windowing.channel) as read:
        return recording_events(windows, {}, edges, options, windowing, CallReader(read, windowing.speed))
