"""Clips to answer, and the answers."""

from itertools import chain
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from earmark.errors import EarmarkError, UsageError
from earmark.web.session import TheProject
from earmark.web.shapes import Id, Json, Span, Text, class_name, clip_json

routes = APIRouter()

Queue = Literal["label", "audit", "verify", "suggestions"]


class Wish(BaseModel):
    queue: Queue = "label"
    focus: Id | None = None
    person: Text = ""
    keep: list[Span] = Field([], max_length=10)  # the clips that the page is still showing


@routes.post("/next")
def next_clips(project: TheProject, wish: Wish) -> list[Json]:
    """One clip, or none."""
    person = wish.person
    if not len(project.pool) or not project.classes:
        return []
    keep = [span.clip(project) for span in wish.keep]
    if wish.queue == "label":
        focus = next(iter(project.class_names([wish.focus or 0])), None)
        return [clip_json(clip) for clip in project.next_clips(1, focus, person=person, keep=keep)]
    label = class_name(project, wish.focus or 0)
    if wish.queue == "suggestions":
        waiting = (clip for clip in project.suggestions.clips(label) if clip not in keep)
        held = project.hold(chain(keep, waiting), person, len(keep) + 1)
        clips = [clip for clip in held if clip not in keep][:1]
    else:
        questions = project.audit(label) if wish.queue == "audit" else project.verify(label)
        clips = questions.next_clips(1, person=person, keep=keep)
    return [{**clip_json(clip), "claim": wish.focus} for clip in clips]


class SheetWish(BaseModel):
    queue: Literal["label", "likeliest"] = "likeliest"
    among: list[Span] | None = None  # in place of a queue
    focus: Id
    person: Text = ""
    n: int = Field(12, ge=1, le=100)


@routes.post("/sheet")
def sheet(project: TheProject, wish: SheetWish) -> Json:
    """Clips for the grid, and whether the model expects most of them to hold the class."""
    label = class_name(project, wish.focus)
    if wish.among is not None:
        wanted = (span.clip(project, "found by a search") for span in wish.among)
        clips = project.hold(project.unanswered(wanted, label), wish.person, wish.n)
    elif wish.queue == "likeliest" and project.has_example(label):
        clips = project.hold(project.likeliest(label), wish.person, wish.n)
    else:
        clips = project.next_clips(wish.n, label, person=wish.person, keep=[])
    return {"clips": list(map(clip_json, clips)), "likely": project.expects_mostly(clips, label)}


class Reply(Span):
    """With no class asked, it is a skip."""

    asked: tuple[Id, ...]
    present: tuple[Id, ...] = ()
    unsure: tuple[Id, ...] = ()
    purpose: Queue | Literal["review"] = "label"
    corrects: Id | None = None  # the answer that a review puts right
    reason: Text = ""
    person: Text = ""
    key: Text


@routes.post("/answers")
def answer(project: TheProject, reply: Reply) -> Json:
    try:
        clip = reply.clip(project, reply.reason)
    except EarmarkError as error:  # unlike a failure to save, trying again cannot help
        raise UsageError(str(error)) from error
    saved = project.answer(
        clip,
        project.class_names(reply.present),
        unsure=project.class_names(reply.unsure),
        asked=project.class_names(reply.asked),
        person=reply.person,
        key=reply.key,
        corrects=reply.corrects,
        purpose=("label" if reply.purpose == "suggestions" else reply.purpose) if reply.asked else "skip",
    )
    return {"id": saved.id}


class Withdrawal(BaseModel):
    key: Text  # the answer's
    person: Text = ""


@routes.post("/undo")
def undo(project: TheProject, withdrawal: Withdrawal) -> None:
    project.undo(person=withdrawal.person, key=withdrawal.key)


@routes.get("/guess")
def guess(project: TheProject, span: Annotated[Span, Query()]) -> list[tuple[int, float]]:
    ids = project.class_ids()
    return [(ids[name], score) for name, score in project.guess(span.clip(project))[:3]]
