"""Ways to find a sound: by name, by example, and on the map."""

import tempfile
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from pydantic import FiniteFloat
from starlette.requests import ClientDisconnect

from earmark.errors import EarmarkError, UsageError
from earmark.project.labelling.colouring import Colouring
from earmark.project.labelling.search import Match
from earmark.project.labelling.selections import ClipList
from earmark.project.project import Project
from earmark.web.session import TheProject, TheSession
from earmark.web.shapes import Id, Json, Span, Text, class_name, clip_json, question_json

routes = APIRouter()

_MATCHES = 240
_UNUSUAL = 40
_NAMES = 12


def _selection_json(selection: ClipList) -> Json:
    return {"id": selection.id, "title": selection.title, "total": len(selection.stretches)}


def _keep(project: Project, title: str, matches: list[Match]) -> Json:
    return _selection_json(project.clip_lists.save(title, (match.clip.stretch for match in matches)))


@routes.post("/selections")
def select(
    project: TheProject,
    title: Annotated[Text, Body()],
    stretches: Annotated[list[tuple[Id, FiniteFloat, FiniteFloat]], Body()],
) -> Json:
    return _selection_json(project.clip_lists.save(title, stretches))


@routes.get("/selection")
def selection(project: TheProject, id: Text) -> Json:
    return _selection_json(project.clip_lists.load(id))


@routes.get("/search")
def search(
    project: TheProject, name: Text | None = None, recording: Id = 0, start_s: float = 0, end_s: float = 0
) -> Json:
    if name is not None:
        title = f"Clips that sound like “{name}”, by the names {project.sound_names(name)}"
        return _keep(project, title, project.search(name=name, n=_MATCHES))
    like = project.clip(recording, start_s, end_s)
    return _keep(project, "Clips like that one", project.search(like=like, n=_MATCHES))


@routes.get("/unusual")
def unusual(project: TheProject, by: Literal["window", "file"] = "window") -> list[Json]:
    matches = project.search(unusual=True, by=by, n=_UNUSUAL)
    return [{"clip": question_json(project, clip), "score": score} for clip, score in matches]


@routes.get("/head-starts")
def head_starts(project: TheProject) -> dict[int, str]:
    """By class id, the network's names that help to find its first example."""
    ids = project.class_ids()
    return {ids[name]: str(names) for name, names in project.head_starts().items()}


@routes.get("/sound-names")
def sound_names(project: TheProject, text: Text = "") -> list[str]:
    with suppress(EarmarkError):
        return [name for name in project.embedder.sound_names() if text.lower() in name.lower()][:_NAMES]
    return []


@routes.post("/examples")
async def add_example(
    project: TheProject, request: Request, name: str, label: Id, person: Text = "", key: Text | None = None
) -> Json:
    """Teach from the uploaded file, and select the windows most like it."""
    with tempfile.TemporaryDirectory() as folder:
        # The name is kept for people to read, less all that a file system could act on.
        name = "".join(
            each if each.isalnum() or each in " .-" else "_" for each in PureWindowsPath(name).name
        )
        path = Path(folder, f"example {name[-50:]}".rstrip(" ."))
        try:
            with path.open("wb") as file:
                async for chunk in request.stream():
                    file.write(chunk)
            return await run_in_threadpool(_teach, project, path, class_name(project, label), person, key)
        except (EarmarkError, ClientDisconnect) as error:
            raise UsageError(str(error).replace(str(path), name)) from error


def _teach(project: Project, path: Path, label: str, person: str, key: str | None) -> Json:
    clip = project.add_example(path, [label], person=person, key=key)
    matches = project.search(like=clip, n=_MATCHES) if len(project.pool) else []
    return {"clip": clip_json(clip), "selection": _keep(project, "Clips like your example", matches)}


@routes.get("/clip")
def clip(project: TheProject, span: Annotated[Span, Query()]) -> Json:
    return question_json(project, span.clip(project))


@routes.get("/atlas/version")
def atlas_version(session: TheSession) -> str | None:
    """Asking starts the work, if the map is missing or out of date."""
    layout = session.project.sound_map.latest(indexing=session.indexing is not None)
    return layout.version if layout else None


@routes.get("/atlas")
def atlas(session: TheSession, colouring: Colouring = "site") -> JSONResponse:
    sound_map = session.project.sound_map
    layout = sound_map.latest(indexing=session.indexing is not None)
    if layout is None:
        raise UsageError("The map is being drawn again.")
    rows, points = sound_map.with_answers(layout)
    places = session.project.pool.places(rows)
    group, legend = sound_map.groups(rows, colouring)
    x, y = points.astype(float).round(4).T
    arrays = {"x": x, "y": y, "group": group, **{name: getattr(places, name) for name in Span.model_fields}}
    described = {"version": layout.version, "settled": layout.settled, "legend": legend}
    return JSONResponse(described | {name: values.tolist() for name, values in arrays.items()})
