"""A report's contents, from a project or from what `predict` wrote."""

import platform
from importlib.metadata import version

import numpy as np

from earmark.audio import Windowing
from earmark.learning.pool import Flags
from earmark.project.audit.rates import ClassRates
from earmark.project.audit.results import AuditedResults
from earmark.project.core.selection import Selection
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
    embedder = spec.name if spec else "none: the project's own vectors"
    settings = _settings(embedder, spec.sha256 if spec else None, workspace.windowing, found)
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


def _notes(found: Detections, selection: Selection, classes: list[ClassRates], pieces: Flags) -> list[str]:
    notes = [*selection.notes(found.recordings), *found.notes]
    unheard = sum(int(np.count_nonzero(rates.piece_of_event < 0)) for rates in classes)
    if unheard and pieces.all():
        notes.append(f"Events that lie wholly in time with a fault are in no rate: {unheard:,}.")
    return notes


def _settings(embedder: str, sha256: str | None, windowing: Windowing, found: Detections) -> dict[str, str]:
    return {
        "Earmark": version("earmark"),
        "Embedder": embedder,
        "Weights (SHA-256)": sha256 or "none",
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
