"""Everything that a report says, gathered from a project."""

import platform
import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from importlib.metadata import version

import numpy as np

from earmark.audio import Windowing
from earmark.project.answers.log import AnswerLog
from earmark.project.audit.activity import Activity, Effort, activity
from earmark.project.audit.standing import Standing
from earmark.project.core.workspace import Workspace
from earmark.project.model.snapshot import Snapshot
from earmark.project.results.detecting import detect
from earmark.project.results.detections import Detections
from earmark.project.results.status import Status
from earmark.project.results.status import status as project_status
from earmark.store import Recording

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


def gather(workspace: Workspace, log: AnswerLog, snapshot: Snapshot, standings: list[Standing]) -> Contents:
    found, status, windowing = (
        detect(workspace, snapshot),
        project_status(workspace, log),
        workspace.windowing,
    )
    names = sorted({each.site or "" for each in found.recordings}, key=_naturally)
    numbers = {name: at for at, name in enumerate(names)}
    efforts = [
        Effort(numbers[each.site or ""], each.clock_at(0), each.duration_s, _covered(each, windowing))
        for each in found.recordings
    ]
    labels = found.records["label"]
    return Contents(
        title=workspace.store.recordings.parent.name or workspace.folder.name,
        status=status,
        found=found,
        confirmed=np.bincount(labels[found.records["confirmed"]], minlength=len(found.classes)).tolist(),
        standings=standings,
        thresholds=[None if found.exclusive else float(each) for each in snapshot.thresholds],
        sites=_sites(names, efforts),
        activity=activity(efforts, found.records, len(found.classes)),
        settings=_settings(workspace, status),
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


def _settings(workspace: Workspace, status: Status) -> dict[str, str]:
    spec, windowing = workspace.settings.embedder, workspace.windowing
    return {
        "Earmark": version("earmark"),
        "Embedder": spec.name if spec else "none: the project's own vectors",
        "Weights (SHA-256)": (spec and spec.sha256) or "none",
        "Window": f"{windowing.window_s:g} s" if windowing.window_s else "any length",
        "Hop": f"{windowing.hop_s:g} s" if windowing.hop_s else "none",
        "Channel": str(windowing.channel or "the mean of all"),
        "Speed": f"{windowing.speed:g}",
        "Method": status.method,
        "Seed": str(workspace.seed),
        "Classes": "exactly one in each window" if status.exclusive else "any number in each window",
        "Answers": f"{status.labels:,}",
        "Python": f"{platform.python_version()} on {platform.system()}",
        "Libraries": ", ".join(f"{name} {version(name)}" for name in _LIBRARIES),
    }
