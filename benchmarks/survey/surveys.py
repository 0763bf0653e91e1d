"""Surveys of 15 sites whose true events are known, and a simulated listener."""

import csv
import os
import shutil
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
from sklearn.cluster import KMeans

import earmark
from benchmarks import data
from earmark.project.tables.truth import overlap_labels

SITES = 15
DEAF_SITE = "deaf"
_GAP_S = 0.25  # true calls that are closer than this are one event
_LEAST_RECORDINGS = 12  # that hold a bird, for it to be surveyed


class KnownSurvey(NamedTuple):
    """An indexed project, with each class's true events by the path of their recording."""

    project: Path
    events: dict[str, dict[Path, np.ndarray]]

    def copy(self, folder: Path, seed: int | None = None) -> earmark.Project:
        return copy_of(self.project, folder, seed)

    def holds(self, label: str, clip) -> bool:
        """What a listener who is never wrong would say."""
        events = self.events[label].get(clip.path, ())
        return bool(overlap_labels([clip.start_s], [clip.end_s], events)[0][0])


def copy_of(project: Path, folder: Path, seed: int | None = None) -> earmark.Project:
    """Shards never change, so the copy shares them."""

    def copy(source: str, target: str) -> None:
        (os.link if Path(source).parent.name == "vectors" else shutil.copy2)(source, target)

    return earmark.Project.open(shutil.copytree(project, folder, copy_function=copy), seed=seed)


def soundscapes(tuning: bool, deaf: bool) -> KnownSurvey:
    """Nine sounds in 15 sites. Those for tuning are other sounds, in other recordings."""
    name = "tuning-pool" if tuning else "pool"
    folder = data.soundscapes(name)
    project = data.indexed(name)
    events = _read_events(folder / "events.csv", folder, project)
    survey = KnownSurvey(project, {label: events[label] for label in sorted(events.keys() - {"buzz"})})
    return _with_deaf_site(survey, name) if deaf else survey


def birds(tuning: bool, deaf: bool) -> KnownSurvey:
    """Every second of the commoner classes of NIPS4Bplus, and the others for tuning.

    The set gives no sites or times. Recordings that sound alike are made a site, and times are made up.
    """
    folder, project = data.public_set("nips4b"), data.CACHE / "survey-birds-project"
    if not earmark.Project.exists(project):
        with copy_of(data.indexed("nips4b"), project) as opened:
            opened.index(sites=_made_up_sites(opened))
    events = _read_events(folder / "events.csv", folder / "audio", project)
    common = sorted(label for label in events if len(events[label]) >= _LEAST_RECORDINGS)
    survey = KnownSurvey(project, {label: events[label] for label in common[tuning::2]})
    return _with_deaf_site(survey, "birds") if deaf else survey


def true_counts(survey: KnownSurvey, label: str, project: earmark.Project) -> Counter:
    """The true events by site and hour of the day."""
    counts = Counter()
    for path, events in survey.events[label].items():
        recording = project.clip(path).recording
        for clock in map(recording.clock_at, events[:, 0].tolist()):
            counts[recording.site, clock.hour] += 1
    return counts


def _read_events(table: Path, audio: Path, project: Path) -> dict[str, dict[Path, np.ndarray]]:
    with earmark.Project.open(project) as opened:
        paths = {each.path.resolve(): each.path for each in opened.store.recordings.indexed()}
    calls = defaultdict(lambda: defaultdict(list))
    with table.open(encoding="utf-8", newline="") as rows:
        for row in csv.DictReader(rows):
            path = paths[(audio / row["file"]).resolve()]
            calls[row["label"]][path].append((float(row["start"]), float(row["end"])))
    return {label: {path: _joined(each) for path, each in files.items()} for label, files in calls.items()}


def _joined(calls: list[tuple[float, float]]) -> np.ndarray:
    events = []
    for start_s, end_s in sorted(calls):
        if events and start_s - events[-1][1] < _GAP_S:
            events[-1][1] = max(events[-1][1], end_s)
        else:
            events.append([start_s, end_s])
    return np.array(events)


def _made_up_sites(project: earmark.Project) -> Path:
    recordings, pool = project.store.recordings.indexed(), project.pool
    means = np.array([pool.take(np.array(pool.rows_of(each.id))).mean(axis=0) for each in recordings])
    sites = KMeans(SITES, n_init=3, random_state=0).fit_predict(
        (means - means.mean(0)) / (means.std(0) + 1e-6)
    )
    table = data.CACHE / "survey-birds-sites.csv"
    with table.open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["file", "site", "time"])
        for at, (recording, site) in enumerate(zip(recordings, sites, strict=True)):
            clock = datetime(2026, 5, 1, 4) + timedelta(days=at % 7, hours=at % 6, seconds=at)
            rows.writerow([recording.path.name, f"site-{site + 1:02}", clock.isoformat()])
    return table


def _with_deaf_site(survey: KnownSurvey, name: str) -> KnownSurvey:
    """Add a site that holds a copy of every 15th recording, with its spectrum turned upside down.

    The calls are still there for the listener, and the model cannot know them.
    """
    folder, project = (data.CACHE / f"survey-{name}-{part}" for part in ("deaf", "deaf-project"))
    with earmark.Project.open(survey.project) as opened:
        originals = sorted(opened.store.recordings.indexed(), key=lambda each: each.path)[::SITES]
    copies = {
        each.path: folder.resolve() / DEAF_SITE / f"{each.clock_at(at):%Y%m%d_%H%M%S}.flac"
        for at, each in enumerate(originals)
    }
    if not earmark.Project.exists(project):
        (folder / DEAF_SITE).mkdir(parents=True, exist_ok=True)
        for original, copy in copies.items():
            samples, rate_hz = soundfile.read(original)
            samples[1::2] *= -1
            soundfile.write(copy, samples.clip(-1, 1), rate_hz)
        with survey.copy(project) as opened:
            opened.index([folder], workers=1)
    events = {
        label: files | {copy: files[original] for original, copy in copies.items() if original in files}
        for label, files in survey.events.items()
    }
    return KnownSurvey(project, events)
