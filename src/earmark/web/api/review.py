"""What has been answered, recorded and suggested, a page at a time."""

import numpy as np
from fastapi import APIRouter

from earmark.audio.windowing import DEFAULT_WINDOW_S
from earmark.project.core.clip import Clip
from earmark.project.labelling import review
from earmark.web.session import TheProject
from earmark.web.shapes import Id, Json, Limit, Text, band_json, box_json, class_name, clip_json

routes = APIRouter()

_LANE_PARTS = 1000
_MOST_SCORES = 100_000  # over all lanes


@routes.get("/answers")
def answers(
    project: TheProject,
    label: Id | None = None,
    by_person: bool = False,
    person: Text = "",
    newest: bool = False,
    before: Id | None = None,
    limit: Limit = 50,
) -> Json:
    page = project.review(
        label=class_name(project, label) if label else None,
        person=person if by_person else None,
        doubted_first=not newest,
        before=before,
        limit=limit,
    )
    ids = project.class_ids()

    def spell(given: review.GivenAnswer) -> Json:
        standing = {name: said for name, said in given.verdicts.items() if name not in given.replaced}

        def having(*verdicts: str) -> list[int]:
            return [ids[name] for name, said in standing.items() if said in verdicts]

        said = {"present": having("yes"), "unsure": having("unsure"), "asked": having("yes", "no", "unsure")}
        about = {name: getattr(given, name) for name in ("id", "person", "purpose", "doubted", "disputed")}
        marked = bool(given.band_hz) or given.clip.reason.startswith("marked on")
        clip = clip_json(given.clip) | band_json(given.band_hz) | {"marked": marked}
        return {"clip": clip, "said": said, **about}

    items = list(map(spell, page.answers))
    return {"total": page.total, "items": items, "before": page.before, "people": list(project.people())}


@routes.get("/recordings")
def recordings(project: TheProject, text: Text = "", offset: Id = 0, limit: Limit = 20) -> Json:
    total, found = project.find_recordings(text, limit=limit, offset=offset)
    items = [clip_json(Clip(recording, 0.0, recording.duration_s)) for recording in found]
    return {"total": total, "items": items}


@routes.get("/recordings/{recording}/timeline")
def timeline(project: TheProject, recording: Id) -> Json:
    clip, ids = project.clip(recording), project.class_ids()
    lanes = [
        {
            "label": ids.get(lane.label),
            "scores": np.round(lane.scores.astype(float), 2).tolist(),
            "events": [box_json(event) | {"confirmed": event.confirmed} for event in lane.events],
        }
        for lane in project.lanes(recording, parts=min(_LANE_PARTS, _MOST_SCORES // max(len(ids), 1)))
    ]
    window_s = project.windowing.window_s or min(clip.end_s, DEFAULT_WINDOW_S * project.windowing.speed)
    return {"clip": clip_json(clip), "window_s": window_s, "lanes": lanes}


@routes.get("/suggestions")
def suggestions(project: TheProject) -> list[Json]:
    waiting = project.suggestions.waiting()
    names = sorted(waiting, key=lambda name: -waiting[name])
    labels = zip(names, project.find_classes(names), strict=True)
    return [{"name": name, "label": label, "waiting": waiting[name]} for name, label in labels]
