"""Where the project stands."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Body

from earmark.project.labelling import progress
from earmark.project.results.status import tallies
from earmark.web.session import TheProject, TheSession
from earmark.web.shapes import Id, Json, Limit, class_ids

routes = APIRouter()


@routes.get("/status")
def status(session: TheSession) -> Json:
    if session.opened is None:
        return {"waiting_for": session.waiting_for}
    project, indexing = session.project, session.indexing
    store, settings = project.store, project.settings
    totals, skipped = session.size(indexing=indexing is not None)
    return {
        "name": project.folder.name.encode(errors="replace").decode(),
        "classes": [each._asdict() for each in store.classes.all()],
        "exclusive": project.exclusive,
        "shared": session.shared,
        "partial": totals.waiting > 0 or not store.state.get("indexing_complete", True),
        "embedder": settings.embedder and settings.embedder.name,
        "speed": settings.windowing.speed,
        "recordings": totals.recordings,
        "hours": totals.duration_s / 3600,
        "windows": totals.windows,
        "answers": store.answers.count(),
        "skipped": skipped,
        "note": store.state.get("embedder_note"),
        "failure": session.failure,
        "indexing": indexing
        and {
            name: getattr(indexing, name)
            for name in ("files_done", "files_total", "hours_done", "hours_total")
        },
    }


@routes.get("/skipped")
def skipped(project: TheProject, offset: Id = 0, limit: Limit = 20) -> Json:
    files = project.store.recordings.skipped()
    items = [{"file": each.file, "reason": each.reason} for each in files[offset : offset + limit]]
    return {"total": len(files), "items": items}


@routes.get("/progress")
def standing(project: TheProject) -> Json:
    with project.labelling.ledger() as ledger:
        ids = {name: class_id for class_id, name in ledger.classes}
        return {
            "tallies": [{**asdict(tally), "label": ids.get(tally.name)} for tally in tallies(project)],
            "agreement": [{**each._asdict(), "label": ids.get(each.label)} for each in ledger.agreement()],
            "people": list(progress.people(project).items()),
            "overlap": project.overlap,
        }


@routes.get("/settling")
def settling(session: TheSession) -> Json:
    steps = session.settling.steps()
    advice = progress.advice(tallies(session.project), steps)
    return {
        "steps": [step._asdict() for step in steps],
        "settled": progress.SETTLED,
        "advice": {**asdict(advice), "label": class_ids(session.project).get(advice.label or "")},
    }


@routes.post("/overlap")
def set_overlap(project: TheProject, overlap: Annotated[float, Body(embed=True)]) -> None:
    project.overlap = overlap
