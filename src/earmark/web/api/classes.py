"""The classes. Each change to them replies with the new status."""

from typing import Annotated

from fastapi import APIRouter, Body

from earmark.web.api.overview import status
from earmark.web.session import TheSession
from earmark.web.shapes import Json, class_name

routes = APIRouter(prefix="/classes")


@routes.post("")
def add(session: TheSession, names: Annotated[list[str], Body(embed=True)]) -> Json:
    """`added` has their ids, whether they are new or were there in another letter case."""
    session.project.add_classes(names)
    return status(session) | {"added": session.project.find_classes(names)}


@routes.post("/rule")
def set_rule(session: TheSession, exclusive: Annotated[bool, Body(embed=True)]) -> Json:
    session.project.set_classes(session.project.classes, exclusive)
    return status(session)


@routes.get("/look-exclusive")
def look_exclusive(session: TheSession) -> bool:
    return session.project.classes_look_exclusive()


@routes.post("/{label}/rename")
def rename(session: TheSession, label: int, name: Annotated[str, Body(embed=True)]) -> Json:
    session.project.rename_class(class_name(session.project, label), name)
    return status(session)


@routes.post("/{label}/merge")
def merge(session: TheSession, label: int, into: Annotated[int, Body(embed=True)]) -> Json:
    project = session.project
    project.merge_class(class_name(project, label), class_name(project, into))
    return status(session)


@routes.post("/{label}/remove")
def remove(session: TheSession, label: int) -> Json:
    session.project.remove_class(class_name(session.project, label))
    return status(session)
