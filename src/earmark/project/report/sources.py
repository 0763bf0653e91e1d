"""A report's contents, from a project or from what `predict` wrote."""

import platform
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from earmark.audio import Windowing
from earmark.learning.audit.estimate import Figure
from earmark.learning.pool import Flags
from earmark.project.audit.effort import Effort
from earmark.project.audit.rates import ClassRates
from earmark.project.audit.results import AuditedResults
from earmark.project.core.selection import Selection
from earmark.project.portable.predictions import Predictions
from earmark.project.report.contents import ClassReport, Playback, ReportContents
from earmark.project.report.coverage import SurveyCoverage
from earmark.project.results.detections import Detections
from earmark.project.results.status import status as project_status

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "onnxruntime", "soundfile", "soxr", "av")


def project_contents(results: AuditedResults, selection: Selection) -> ReportContents:
    """A project's events, corrected by its audits."""
    workspace, snapshot, found = results.workspace, results.snapshot, results.found
    status, effort = project_status(workspace), results.effort(selection)
    pieces, classes = effort.selected(selection), []
    for label, threshold in zip(found.classes, snapshot.thresholds.tolist(), strict=True):
        standing = results.standing(label, forecast=False)
        own = vars(standing.audit.untaught) if standing.audit and standing.audit.current else {}
        records = selection.events(results.events(label), found.recordings)
        rates = results.rates(label, effort)
        classes.append(
            ClassReport(rates, pieces, records, None if found.exclusive else threshold, standing, own)
        )

    spec = workspace.settings.embedder
    model = {
        "Embedder": spec.name if spec else "none: the project's own vectors",
        "Weights (SHA-256)": (spec.sha256 if spec else None) or "none",
    }
    settings = _settings(model, workspace.windowing, found)
    settings |= {"Method": status.method, "Seed": str(workspace.seed), "Answers": f"{status.labels:,}"}
    return ReportContents(
        title=workspace.store.recordings.parent.name or workspace.folder.name,
        selection=selection,
        found=found,
        effort=effort,
        pieces=pieces,
        classes=classes,
        coverage=SurveyCoverage.of(found, effort, pieces, selection),
        skipped=status.skipped,
        file_notes=status.notes,
        notes=_notes(found, selection, [each.rates for each in classes], pieces),
        settings=settings | _software(),
        playback=Playback(workspace.windowing, workspace.cache),
    )


def prediction_contents(found: Predictions, title: str, selection: Selection, cache: Path) -> ReportContents:
    """The events that an exported model found. No audit covers them, so their rates are raw."""
    effort = Effort(found.recordings, found.windowing, selection)
    pieces, classes = effort.selected(selection), []
    for column, label in enumerate(found.classes):
        records = found.records[found.records["label"] == column]
        quality = found.quality.get(label, {})
        own = {name: _figure(saved) for name, saved in quality.items() if name in ("precision", "recall")}
        rates, selected = ClassRates.of(label, effort, records), selection.events(records, found.recordings)
        classes.append(ClassReport(rates, pieces, selected, None, None, own))
    file_notes = [(each.file, each.note) for each in found.recordings if each.note]
    listed = {f"{file}: {note}" for file, note in file_notes}
    notes = _notes(found, selection, [each.rates for each in classes], pieces)
    return ReportContents(
        title=title,
        selection=selection,
        found=found,
        effort=effort,
        pieces=pieces,
        classes=classes,
        coverage=SurveyCoverage.of(found, effort, pieces, selection),
        skipped=found.skipped,
        file_notes=file_notes,
        notes=[note for note in notes if note not in listed],
        settings=_settings(found.model, found.windowing, found) | _software(),
        playback=Playback(found.windowing, cache),
    )


def _figure(saved: Mapping[str, Any]) -> Figure:
    return Figure(saved["value"], saved["low"], saved["high"], bounded=saved["value"] is not None)


def _notes(found: Detections, selection: Selection, classes: list[ClassRates], pieces: Flags) -> list[str]:
    notes = [*selection.notes(found.recordings), *found.notes]
    unheard = sum(int(np.count_nonzero(rates.piece_of_event < 0)) for rates in classes)
    if unknown := int(np.count_nonzero(found.records["label"] == len(found.classes))):
        notes.append(f"Events that are like none of the classes, and so are in no rate: {unknown:,}.")
    if unheard and pieces.all():
        notes.append(f"Events that lie wholly in time with a fault are in no rate: {unheard:,}.")
    return notes


def _settings(model: Mapping[str, str], windowing: Windowing, found: Detections) -> dict[str, str]:
    return {
        "Earmark": version("earmark"),
        **model,
        "Window": f"{windowing.window_s:g} s" if windowing.window_s else "any length",
        "Hop": f"{windowing.hop_s:g} s" if windowing.hop_s else "none",
        "Channel": str(windowing.channel or "the mean of all"),
        "Speed": f"{windowing.speed:g}",
        "Classes": "exactly one in each window" if found.exclusive else "any number in each window",
    }


def _software() -> dict[str, str]:
    return {
        "Python": f"{platform.python_version()} on {platform.system()}",
        "Libraries": ", ".join(f"{name} {version(name)}" for name in _LIBRARIES),
    }
