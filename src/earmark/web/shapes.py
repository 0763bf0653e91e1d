"""Clips and classes as the page spells them. It names a class by id, which outlives a change of name."""

from typing import Annotated, Any

from fastapi import Query
from pydantic import BaseModel, Field, FiniteFloat

from earmark.errors import UsageError
from earmark.formats import Event
from earmark.project.core.clip import Clip
from earmark.project.project import Project

Json = dict[str, Any]
Id = Annotated[int, Field(ge=0, lt=2**63)]
Text = Annotated[str, Field(max_length=200)]
Limit = Annotated[int, Query(ge=1, le=200)]

_CLASS_KEYS, _LIKELY_CLASSES = 9, 4


class Span(BaseModel):
    recording: Id
    start_s: FiniteFloat
    end_s: FiniteFloat

    def clip(self, project: Project, reason: str = "") -> Clip:
        return project.clip(self.recording, self.start_s, self.end_s, reason)


def clip_json(clip: Clip) -> Json:
    return {
        "recording": clip.recording.id,
        "start_s": clip.start_s,
        "end_s": clip.end_s,
        "file": clip.recording.note if clip.recording.standing == "example" else clip.file,
        "duration_s": clip.recording.duration_s,
        "site": clip.site,
        "clock": clip.clock and clip.clock.isoformat(),
        "reason": clip.reason,
    }


def band_json(band_hz: tuple[float, float] | None) -> Json:
    low_hz, high_hz = band_hz or (None, None)
    return {"low_hz": low_hz, "high_hz": high_hz}


def box_json(event: Event) -> Json:
    return {name: getattr(event, name) for name in ("start_s", "end_s", "low_hz", "high_hz")}


def question_json(project: Project, clip: Clip) -> Json:
    """A clip to be asked about every class. Where there are more classes than keys, it names a likely few."""
    ids = project.class_ids()
    likely = project.likely_classes(clip, _LIKELY_CLASSES) if len(ids) > _CLASS_KEYS else []
    return clip_json(clip) | {"likely": [ids[name] for name in likely]}


def class_name(project: Project, class_id: int) -> str:
    for name in project.class_names([class_id]):
        return name
    raise UsageError("That class has been removed. Choose another.")
