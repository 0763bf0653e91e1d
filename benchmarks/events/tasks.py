"""The classes that settings are chosen and reported on, and a simulated annotator who teaches one."""

import shutil
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import earmark
from benchmarks import data
from earmark.formats import read_table
from earmark.project.core.clip import Clip
from earmark.project.tables.truth import overlap_labels

ANSWERS = 60
NAME = "sound x"  # which no network knows
_COMMON = 5  # a reported bird is heard in so many of the odd recordings, and of the even ones


@dataclass(frozen=True)
class Task:
    """One class, with the starts and ends of its calls in each recording that has any."""

    label: str
    indexed: Path
    calls: dict[str, list[tuple[float, float]]]

    def holds(self, file: str, start_s, end_s) -> np.ndarray:
        """Which of these windows of a recording hold the class."""
        return overlap_labels(start_s, end_s, self.calls.get(file, []))[0]

    def taught(self, *, reuse: bool = False) -> earmark.Project:
        """A project with 60 answers, the first about the window of the longest call."""
        folder = data.CACHE / "events" / self.indexed.name / self.label
        if reuse and earmark.Project.exists(folder):
            shutil.rmtree(folder / "cache/calls", ignore_errors=True)
            shutil.rmtree(folder / "cache/edges", ignore_errors=True)
            return earmark.Project.open(folder)
        shutil.rmtree(folder, ignore_errors=True)
        project = earmark.Project.open(shutil.copytree(self.indexed, folder))
        project.set_classes([NAME])
        project.answer(self._first_clip(project), [NAME])
        for _ in range(ANSWERS - 1):
            clip = project.next_clip()
            project.answer(clip, [NAME] if self.holds(clip.file, [clip.start_s], [clip.end_s])[0] else [])
        return project

    def _first_clip(self, project: earmark.Project) -> Clip:
        calls = ((file, *call) for file, own in self.calls.items() for call in own)
        file, start_s, end_s = max(calls, key=lambda call: call[2] - call[1])
        starts_s, ends_s = project.pool.window_bounds(project.find_recording(file).id)
        most = np.argmax(np.minimum(ends_s, end_s) - np.maximum(starts_s, start_s))
        return project.clip(file, float(starts_s[most]), float(ends_s[most]))


def birds(*, tuning: bool = False) -> list[Task]:
    """The 23 common classes of NIPS4Bplus, or for tuning the other 21."""
    folder, indexed = data.public_set("nips4b"), data.indexed("nips4b")
    return [task for task in _tasks(folder, indexed, "audio/") if _is_common(task) != tuning]


def soundscapes(*, tuning: bool = False) -> list[Task]:
    """The ten classes of the soundscapes' pool, or those of the tuning pool."""
    name = "tuning-pool" if tuning else "pool"
    return _tasks(data.soundscapes(name), data.indexed(name))


def _tasks(folder: Path, indexed: Path, below: str = "") -> list[Task]:
    calls = defaultdict(lambda: defaultdict(list))
    for event in read_table(folder / "events.csv").events:
        calls[event.label][below + event.file].append((event.start_s, event.end_s))
    return [Task(label, indexed, dict(calls[label])) for label in sorted(calls)]


def _is_common(task: Task) -> bool:
    odd = sum(int(Path(file).stem) % 2 for file in task.calls)
    return min(odd, len(task.calls) - odd) >= _COMMON
