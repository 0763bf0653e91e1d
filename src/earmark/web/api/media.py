"""Sound and pictures, by recording id and time."""

from base64 import b64encode
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response

from earmark.project.core.clip import Clip
from earmark.web.session import TheProject
from earmark.web.shapes import Id, Json

routes = APIRouter(prefix="/recordings/{recording}")

Cells = Annotated[int, Query(ge=16, le=2000)]
Hertz = Annotated[float, Query(ge=0, le=1e7)]


def _clip(project: TheProject, recording: Id, start_s: float = 0, end_s: float | None = None) -> Clip:
    return project.clip(recording, start_s, end_s)


TheClip = Annotated[Clip, Depends(_clip)]


@routes.get("/audio")
def audio(project: TheProject, clip: TheClip, speed: Annotated[float, Query(ge=0.05, le=1)] = 1) -> Response:
    return Response(project.sound(clip, speed=speed), media_type="audio/wav")


@routes.get("/spectrogram")
def spectrogram(
    project: TheProject,
    clip: TheClip,
    rows: Cells = 256,
    columns: Cells = 900,
    low_hz: Hertz = 0,
    high_hz: Hertz = 0,
) -> Json:
    drawn = project.spectrogram(clip, rows=rows, columns=columns, low_hz=low_hz, high_hz=high_hz)
    return {
        "rows": rows,
        "columns": columns,
        "levels": b64encode(drawn.levels.tobytes()).decode(),
        "high_hz": drawn.high_hz,
        "scale_hz": drawn.scale_hz,
        "ticks": drawn.ticks,
    }
