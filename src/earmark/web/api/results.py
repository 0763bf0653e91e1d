"""The audit, the verification of events, the report, and files to take away."""

import shutil
import tempfile
from dataclasses import asdict
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from fastapi import APIRouter, Body
from fastapi.responses import FileResponse, HTMLResponse
from pydantic import BaseModel
from starlette.background import BackgroundTask

from earmark.errors import EarmarkError
from earmark.web.session import TheProject
from earmark.web.shapes import Id, Json, class_name

if TYPE_CHECKING:
    from earmark.learning.audit.estimate import Estimate

routes = APIRouter()

_REPORT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src data:; "
    "frame-ancestors 'self'; sandbox allow-downloads"
)


@routes.get("/audit")
def audit(project: TheProject, label: Id) -> Json:
    standing = project.audit(class_name(project, label)).standing()
    shown = asdict(standing)
    if found := standing.audit:
        shown["audit"]["estimate"] = _in_words(found.estimate)
        if found.forecast:
            shown["audit"]["forecast"]["estimate"] = _in_words(found.forecast.estimate)
    return shown


def _in_words(estimate: "Estimate") -> Json:
    from earmark.project.audit.standing import FIGURES, interval, number

    figures = {name: getattr(estimate, name) for name in FIGURES}
    return {
        name: {
            "value": figure.value,
            "low": figure.low,
            "high": figure.high,
            "text": None if figure.value is None else number(name, figure.value),
            "interval": interval(name, figure),
        }
        for name, figure in figures.items()
    }


@routes.post("/audit/start")
def start_audit(project: TheProject, label: Annotated[Id, Body(embed=True)]) -> None:
    project.audit(class_name(project, label)).restart()


class Goal(BaseModel):
    label: Id
    precision: float | None = None
    recall: float | None = None


@routes.post("/audit/threshold")
def choose_threshold(project: TheProject, goal: Goal) -> Json:
    label = class_name(project, goal.label)
    choice = project.audit(label).choose_threshold(precision=goal.precision, recall=goal.recall)
    return {"text": choice.text}


@routes.get("/verification")
def verification(project: TheProject, label: Id) -> Json:
    return asdict(project.verify(class_name(project, label)).progress())


@routes.get("/report")
def report(project: TheProject) -> HTMLResponse:
    try:
        page = project.report_html()
    except EarmarkError as error:  # the frame can only show a page
        page = (
            f'<html lang="en"><title>No report</title><p style="font-family: system-ui">{escape(str(error))}'
        )
    return HTMLResponse(page, headers={"Content-Security-Policy": _REPORT_POLICY})


@routes.get("/files/{name}")
def download(
    project: TheProject, name: Literal["events.csv", "labels.csv", "model.onnx", "report.html"]
) -> FileResponse:
    path = Path(tempfile.mkdtemp(), name)
    try:
        match name:
            case "events.csv":
                project.detect().write(path)
            case "labels.csv":
                project.export_labels(path)
            case "model.onnx":
                project.export_model(path)
            case "report.html":
                project.report(path)
    except BaseException:
        shutil.rmtree(path.parent)
        raise
    return FileResponse(path, filename=name, background=BackgroundTask(shutil.rmtree, path.parent))
