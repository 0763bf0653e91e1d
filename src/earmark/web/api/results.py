"""The audit, the verification of events, the report, and files to take away."""

import shutil
import tempfile
from dataclasses import asdict
from html import escape
from pathlib import Path
from typing import Annotated, Literal, TypedDict

from fastapi import APIRouter, Body, Depends, Query
from fastapi.responses import FileResponse, HTMLResponse
from pydantic import BaseModel
from starlette.background import BackgroundTask

from earmark.errors import EarmarkError
from earmark.learning.audit.estimate import Estimate
from earmark.project.audit import wording
from earmark.project.audit.rates import Rate
from earmark.web.session import TheProject
from earmark.web.shapes import Id, Json, Text, class_name

routes = APIRouter()

_REPORT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src data:; "
    "frame-ancestors 'self'; sandbox allow-downloads"
)


class Filters(TypedDict):
    """The sites and dates that a result is narrowed to."""

    sites: list[str]
    from_date: str | None
    to_date: str | None


def _filters(
    sites: str = "",
    from_date: Annotated[Text | None, Query(alias="from")] = None,
    to_date: Annotated[Text | None, Query(alias="to")] = None,
) -> Filters:
    """`sites` has one name on each line."""
    return Filters(sites=sites.splitlines(), from_date=from_date, to_date=to_date)


TheFilters = Annotated[Filters, Depends(_filters)]


@routes.get("/audit")
def audit(project: TheProject, label: Id) -> Json:
    """A class's standing, with each figure also in words."""
    standing = project.audit(class_name(project, label)).standing()
    shown = asdict(standing)
    if found := standing.audit:
        shown["audit"] |= {"estimate": _in_words(found.estimate), "untaught": _in_words(found.untaught)}
        if found.forecast:
            shown["audit"]["forecast"]["estimate"] = _in_words(found.forecast.estimate)
    for name in ("rate", "rate_forecast"):
        shown[name] = (rate := getattr(standing, name)) and _rate_in_words(rate)
    return shown | {"partial": project.partial}


@routes.get("/rates")
def rates(project: TheProject, label: Id, by: Literal["site", "hour", "date"]) -> list[Json]:
    """A class's rates by one division."""
    return list(map(_rate_in_words, project.rates(class_name(project, label), by=by)))


@routes.get("/comparison")
def comparison(
    project: TheProject,
    label: Id,
    filters: TheFilters,
    against_sites: str = "",
    against_from: Text | None = None,
    against_to: Text | None = None,
) -> Json:
    """The filtered part of the survey against another."""
    compared = project.compare(
        class_name(project, label),
        **filters,
        against_sites=against_sites.splitlines(),
        against_from=against_from,
        against_to=against_to,
    )
    return asdict(compared) | {"text": str(compared)}


@routes.get("/sites")
def sites(project: TheProject) -> list[str]:
    """The names to filter by."""
    return project.site_names()


def _in_words(estimate: Estimate) -> Json:
    return {
        name: asdict(figure)
        | {
            "text": None if figure.value is None else wording.number(name, figure.value),
            "interval": wording.interval(name, figure),
        }
        for name, figure in vars(estimate).items()
    }


def _rate_in_words(rate: Rate) -> Json:
    per_hour = rate.estimated_per_hour
    return asdict(rate) | {
        "text": None if per_hour is None else wording.amount(per_hour),
        "interval": wording.rate_interval(rate),
        "count": wording.estimated_count(rate),
        "raw": wording.amount(rate.events_per_hour),
        "hours": wording.amount(rate.hours_recorded),
    }


@routes.post("/audit/start")
def start_audit(project: TheProject, label: Annotated[Id, Body(embed=True)]) -> None:
    """Begin a new audit, of today's model."""
    project.audit(class_name(project, label)).restart()


class ThresholdGoal(BaseModel):
    """With neither figure, the threshold goes back to the model's own."""

    label: Id
    precision: float | None = None
    recall: float | None = None


@routes.post("/audit/threshold")
def choose_threshold(project: TheProject, goal: ThresholdGoal) -> Json:
    """Set a class's threshold from its audit."""
    label = class_name(project, goal.label)
    choice = project.audit(label).choose_threshold(precision=goal.precision, recall=goal.recall)
    return {"text": choice.text}


@routes.get("/verification")
def verification(project: TheProject, label: Id, filters: TheFilters, occasion: int | None = None) -> Json:
    """How far verifying has come: in events, or in sites' occasions of so many days."""
    return asdict(project.verify(class_name(project, label), occasion_days=occasion, **filters).progress())


@routes.get("/report")
def report(project: TheProject, filters: TheFilters) -> HTMLResponse:
    """The report, for a frame."""
    try:
        page = project.report_html(**filters)
    except EarmarkError as error:  # the frame can only show a page
        page = (
            f'<html lang="en"><title>No report</title><p style="font-family: system-ui">{escape(str(error))}'
        )
    return HTMLResponse(page, headers={"Content-Security-Policy": _REPORT_POLICY})


@routes.get("/files/{name}")
def download(
    project: TheProject,
    name: Literal[
        "events.csv",
        "events.xlsx",
        "labels.csv",
        "labels.xlsx",
        "history.csv",
        "history.xlsx",
        "model.onnx",
        "report.html",
    ],
    filters: TheFilters,
    label: Id | None = None,
    occasion: int = 1,
) -> FileResponse:
    """A file to take away. The filters narrow the events, the report and a class's history."""
    path = Path(tempfile.mkdtemp(), name)
    try:
        match path.stem:
            case "events":
                project.detect(**filters).write(path)
            case "labels":
                project.export_labels(path)
            case "model":
                project.export_model(path)
            case "report":
                project.report(path, **filters)
            case "history":
                project.export_history(
                    path, class_name(project, label or 0), occasion_days=occasion, **filters
                )
    except BaseException:
        shutil.rmtree(path.parent)
        raise
    return FileResponse(path, filename=name, background=BackgroundTask(shutil.rmtree, path.parent))
