"""Everything that a report says, gathered from a project."""

import platform
import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from importlib.metadata import version
from typing import TYPE_CHECKING

import numpy as np

from earmark.audio import Windowing
from earmark.project.audit.activity import Activity, Effort, activity
from earmark.project.audit.auditing import standings
from earmark.project.audit.record import thresholds_in_force
from earmark.project.audit.standing import Standing
from earmark.project.results.detecting import detect
from earmark.project.results.detections import Detections
from earmark.project.results.status import Status
from earmark.store import Recording

if TYPE_CHECKING:
    from earmark.project.project import Project

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "onnxruntime", "soundfile", "soxr", "av")


@dataclass
class Site:
    name: str
    recordings: int = 0
    undated: int = 0
    hours: float = 0.0
    first: datetime | None = None
    last: datetime | None = None
    zones: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Contents:
    title: str
    status: Status
    found: Detections
    confirmed: list[int]  # events of each class
    standings: list[Standing]
    thresholds: list[float | None]
    sites: list[Site]
    activity: Activity
    settings: dict[str, str]


def gather(project: "Project") -> Contents:
    found, status, windowing = detect(project), project.status(), project.windowing
    names = sorted({each.site or "" for each in found.recordings}, key=_naturally)
    numbers = {name: at for at, name in enumerate(names)}
    efforts = [
        Effort(numbers[each.site or ""], each.clock_at(0), each.duration_s, _covered(each, windowing))
        for each in found.recordings
    ]
    labels, in_force = found.records["label"], thresholds_in_force(project, project.classifier())[0]
    return Contents(
        title=project.store.recordings.parent.name or project.folder.name,
        status=status,
        found=found,
        confirmed=np.bincount(labels[found.records["confirmed"]], minlength=len(found.classes)).tolist(),
        standings=standings(project),
        thresholds=[None if found.exclusive else float(each) for each in in_force],
        sites=_sites(names, efforts),
        activity=activity(efforts, found.records, len(found.classes)),
        settings=_settings(project, status),
    )


def _naturally(name: str) -> tuple[list[str], str]:
    """Site 2 comes before site 10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())], name


def _covered(recording: Recording, windowing: Windowing) -> float:
    """A hop longer than the window leaves sound that was never searched, and that is not effort."""
    if windowing.window_s and windowing.hop_s and windowing.hop_s > windowing.window_s:
        return min(1.0, recording.windows * windowing.window_s / recording.duration_s)
    return 1.0


def _sites(names: list[str], efforts: list[Effort]) -> list[Site]:
    sites = [Site(name or "No site") for name in names]
    times: dict[int, list[datetime]] = defaultdict(list)
    for number, clock, duration_s, covered in efforts:
        site = sites[number]
        site.recordings += 1
        site.hours += duration_s * covered / 3600
        if clock is None:
            site.undated += 1
        else:
            site.zones.add(clock.tzname() or "not given")
            times[number] += [
                (clock + timedelta(seconds=s)).replace(tzinfo=None) for s in (0, int(duration_s))
            ]
    for number, moments in times.items():
        sites[number].first, sites[number].last = min(moments), max(moments)
    return sites


def _settings(project: "Project", status: Status) -> dict[str, str]:
    spec, windowing = project.settings.embedder, project.windowing
    return {
        "Earmark": version("earmark"),
        "Embedder": spec.name if spec else "none: the project's own vectors",
        "Weights (SHA-256)": (spec and spec.sha256) or "none",
        "Window": f"{windowing.window_s:g} s" if windowing.window_s else "any length",
        "Hop": f"{windowing.hop_s:g} s" if windowing.hop_s else "none",
        "Channel": str(windowing.channel or "the mean of all"),
        "Speed": f"{windowing.speed:g}",
        "Method": status.method,
        "Seed": str(project.seed),
        "Classes": "exactly one in each window" if status.exclusive else "any number in each window",
        "Answers": f"{status.labels:,}",
        "Python": f"{platform.python_version()} on {platform.system()}",
        "Libraries": ", ".join(f"{name} {version(name)}" for name in _LIBRARIES),
    }
