"""Clips to answer, and the answers."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field, FiniteFloat

from earmark.errors import EarmarkError, UsageError
from earmark.project.core.clip import Clip
from earmark.project.labelling.selections import ClipList
from earmark.project.project import Project
from earmark.web.session import TheProject, TheSession
from earmark.web.shapes import Id, Json, Span, Text, band_json, box_json, class_name, clip_json, question_json
from earmark.web.tabs import Tab

routes = APIRouter()

Queue = Literal["label", "audit", "verify", "suggestions"]


class Asker(BaseModel):
    person: Text = ""
    tab: Tab | None = None

    @property
    def holder(self) -> Tab:
        """A program that has no tab holds its clips by its person's name."""
        return self.tab or Tab(id=self.person)


class Wish(Asker):
    queue: Queue = "label"
    focus: Id | None = None
    occasion: int | None = Field(None, ge=1)  # in days: verify one event for each site and occasion
    sites: str = ""  # those to verify, one on each line
    from_date: Text = Field("", alias="from")
    to_date: Text = Field("", alias="to")
    keep: list[Span] = Field([], max_length=100)  # the clips that the page has in hand


@routes.post("/next")
def next_clips(session: TheSession, wish: Wish) -> list[Json] | None:
    """One clip, or none. None if the tab has changed what it holds since it asked, and should ask again."""
    project = session.project
    if not len(project.pool) or not project.classes:
        return []
    with session.tabs.serving(wish.holder, wish.person) as is_latest:
        if not is_latest:
            return None
        keep = [span.clip(project) for span in wish.keep]
        if wish.queue == "label":
            return _to_label(project, wish, keep)
        return [clip | {"claim": wish.focus} for clip in _to_check(project, wish, keep)]


def _to_label(project: Project, wish: Wish, keep: list[Clip]) -> list[Json]:
    focus = next(iter(project.class_names([wish.focus or 0])), None)
    clips = project.next_clips(1, focus, person=wish.person, keep=keep, holder=wish.holder.id)
    return [question_json(project, clip) | {"claim": _only_unasked(project, clip)} for clip in clips]


def _only_unasked(project: Project, clip: Clip) -> int | None:
    """For a clip that was answered for all classes but one, such as a class added since, that class."""
    unasked = project.unasked_classes(clip)
    if len(unasked) == 1 < len(project.classes) and not project.exclusive:
        return project.class_ids()[unasked[0]]
    return None


def _to_check(project: Project, wish: Wish, keep: list[Clip]) -> list[Json]:
    label, holder = class_name(project, wish.focus or 0), wish.holder.id
    if wish.queue == "suggestions":
        waiting = (clip for clip in project.suggestions.clips(label) if clip not in keep)
        held = project.hold(lambda: chain(keep, waiting), holder, len(keep) + 1)
        return [clip_json(clip) for clip in held if clip not in keep][:1]
    if wish.queue == "audit":
        return list(map(clip_json, project.audit(label).next_clips(1, person=holder, keep=keep)))
    verification = project.verify(
        label,
        occasion_days=wish.occasion,
        sites=wish.sites.splitlines(),
        from_date=wish.from_date or None,
        to_date=wish.to_date or None,
    )
    events = verification.next_clips(1, person=holder, keep=keep)
    return [clip_json(event) | band_json(verification.band_hz(event)) for event in events]


class SheetWish(Asker):
    queue: Literal["label", "likeliest"] = "likeliest"
    selection: Text | None = None  # in place of a queue
    focus: Id
    n: int = Field(12, ge=1, le=100)


@routes.post("/sheet")
def sheet(session: TheSession, wish: SheetWish) -> Json | None:
    """Clips for the grid, and whether the model expects most of them to hold the class. None as for /next."""
    project, holder = session.project, wish.holder.id
    label = class_name(project, wish.focus)
    selection = None if wish.selection is None else project.clip_lists.load(wish.selection)
    with session.tabs.serving(wish.holder, wish.person) as is_latest:
        if not is_latest:
            return None
        if selection is not None:
            clips = project.hold(lambda: _selected(project, selection, label), holder, wish.n)
        elif wish.queue == "likeliest" and project.has_example(label):
            clips = project.hold(lambda: project.likeliest(label), holder, wish.n)
        else:
            clips = project.next_clips(wish.n, label, person=wish.person, keep=[], holder=holder)
    left = None if selection is None else project.left_in(selection, label)
    return {
        "clips": list(map(clip_json, clips)),
        "likely": project.expects_mostly(clips, label),
        "left": None if left is None else len(left),
        "holders": [] if clips else session.tabs.holders(left),
    }


def _selected(project: Project, selection: ClipList, label: str) -> Iterator[Clip]:
    return (project.clip(*stretch, "found by a search") for stretch in project.left_in(selection, label))


@routes.post("/release")
def release(session: TheSession, tab: Tab) -> None:
    """Free the clips of a tab that has left its view."""
    with session.tabs.serving(tab) as is_latest:
        if is_latest:
            session.project.holds.release_all(tab.id)


class Reply(Span):
    """With no class asked, it is a skip: for the class `claim`, or else for all."""

    asked: tuple[Id, ...]
    present: tuple[Id, ...] = ()
    unsure: tuple[Id, ...] = ()
    claim: Id | None = None
    low_hz: FiniteFloat | None = None
    high_hz: FiniteFloat | None = None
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
    if not reply.asked:
        label = class_name(project, reply.claim) if reply.claim else None
        return {"id": project.skip(clip, label=label, person=reply.person, key=reply.key).id}

    # The classes may have changed since the page asked. A yes carries over a merge, but a no cannot.
    present = [class_name(project, class_id) for class_id in reply.present]
    asked = _unchanged(project, reply.asked)
    if not present and not asked:
        raise UsageError("That class has been removed or merged. Choose another.")
    saved = project.answer(
        clip,
        present,
        unsure=project.class_names(reply.unsure),
        asked=asked,
        band_hz=(reply.low_hz or 0.0, reply.high_hz) if reply.high_hz else None,
        person=reply.person,
        key=reply.key,
        corrects=reply.corrects,
        purpose="label" if reply.purpose == "suggestions" else reply.purpose,
    )
    return {"id": saved.id}


def _unchanged(project: Project, class_ids: Iterable[int]) -> list[str]:
    """The names of those classes that have been neither removed nor merged into another."""
    wanted = set(class_ids)
    return [name for name, class_id in project.class_ids().items() if class_id in wanted]


class Retraction(Asker):
    key: Text  # the answer's


@routes.post("/undo")
def undo(session: TheSession, retraction: Retraction) -> None:
    """The clip goes back to the tab that answered it."""
    project, tab = session.project, retraction.holder
    with session.tabs.serving(tab, retraction.person) as is_latest:
        project.take_back(retraction.key, person=retraction.person, holder=tab.id if is_latest else None)


@routes.get("/guess")
def guess(project: TheProject, span: Annotated[Span, Query()]) -> list[tuple[int, float]]:
    ids = project.class_ids()
    return [(ids[name], score) for name, score in project.guess(span.clip(project))[:3]]


@routes.get("/confirmed")
def confirmed(project: TheProject, label: Id) -> list[Json]:
    return [clip_json(clip) for clip in project.confirmed_examples(class_name(project, label))]


@routes.get("/calls")
def calls(
    project: TheProject, recording: Id, start_s: float, end_s: float, label: Id | None = None
) -> list[Json]:
    """The boxes that Earmark proposes in a clip: for one class, or else for the likeliest."""
    clip = project.clip(recording, start_s, end_s)
    names = [class_name(project, label)] if label else project.likely_classes(clip, 1) or project.classes[:1]
    return [box_json(call) for name in names for call in project.calls_in(clip, name)]
