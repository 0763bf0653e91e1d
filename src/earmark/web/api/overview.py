"""Where the project stands."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Body

from earmark.project.labelling import progress
from earmark.project.project import Project
from earmark.web.session import TheProject, TheSession
from earmark.web.shapes import Id, Json, Limit, Text

routes = APIRouter()

_FAULTS_LISTED = 20


@routes.get("/status")
def status(session: TheSession, tab: Text = "") -> Json:
    if session.opened is None:
        return {"waiting_for": session.waiting_for}
    project, indexing = session.project, session.indexing
    session.tabs.heard_from(tab)
    settings = project.settings
    totals, skipped, noted, partial = project.size(indexing=indexing is not None)
    return {
        "name": project.folder.name.encode(errors="replace").decode(),
        "command": session.command,
        "classes": [{"id": class_id, "name": name} for name, class_id in project.class_ids().items()],
        "exclusive": project.exclusive,
        "shared": session.shared,
        "partial": partial,
        "embedder": settings.embedder and settings.embedder.name,
        "speed": settings.windowing.speed,
        "window_s": settings.windowing.window_s,
        "recordings": totals.recordings,
        "hours": totals.duration_s / 3600,
        "windows": totals.windows,
        "answers": project.answer_count(),
        "skipped": skipped,
        "noted": noted,
        "suggestions": project.suggestions.exist(),
        "note": project.embedder_note,
        "failure": session.failure,
        "indexing": indexing
        and {
            name: getattr(indexing, name)
            for name in ("files_done", "files_total", "hours_done", "hours_total")
        },
    }


@routes.get("/skipped")
def skipped(project: TheProject, offset: Id = 0, limit: Limit = 20) -> Json:
    files = project.skipped_files()
    items = [{"file": each.file, "reason": each.reason} for each in files[offset : offset + limit]]
    return {"total": len(files), "items": items}


@routes.get("/noted")
def noted(project: TheProject, offset: Id = 0, limit: Limit = 20) -> Json:
    recordings = project.recordings_with_notes()
    items = [{"file": each.file, "reason": each.note} for each in recordings[offset : offset + limit]]
    return {"total": len(recordings), "items": items}


@routes.get("/coverage")
def coverage(project: TheProject) -> Json:
    found = project.coverage()
    return {
        "sites": list(map(asdict, found.sites)),
        "faults": list(map(asdict, found.faults[:_FAULTS_LISTED])),
        "faulty": len(found.faults),
        "untimed": sum(each.recordings for each in found.clocks if each.source is None),
    }


@routes.get("/audited")
def audited(project: TheProject) -> list[int]:
    ids = project.class_ids()
    return [ids[name] for name in project.audited_classes()]


@routes.get("/progress")
def standing(project: TheProject) -> Json:
    ids, counts = project.class_ids(), project.class_counts()
    return {
        "advice": _advice_json(project, project.advice()),
        "tallies": [{**asdict(count), "label": ids.get(count.name)} for count in counts],
        "agreement": [{**each._asdict(), "label": ids.get(each.label)} for each in project.agreement()],
        "people": list(project.people().items()),
        "overlap": project.overlap,
    }


@routes.get("/settling")
def settling(project: TheProject) -> Json:
    steps = project.settling()
    return {
        "steps": [step._asdict() for step in steps],
        "settled": progress.SETTLED,
        "advice": _advice_json(project, project.advice(steps)),
    }


def _advice_json(project: Project, advice: progress.NextStep | None) -> Json | None:
    if advice is None:
        return None
    return asdict(advice) | {"label": project.class_ids().get(advice.label or "")}


@routes.post("/overlap")
def set_overlap(project: TheProject, overlap: Annotated[float, Body(embed=True)]) -> None:
    project.overlap = overlap
