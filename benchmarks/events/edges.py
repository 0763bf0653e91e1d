"""Event F1 after 60 answers about one class, with the model's windows and with the true ones.

    python -m benchmarks.events.edges [birds] [soundscapes] [--tuning] [--reuse]

True calls under 0.25 s apart are one event. A found event is right if its overlap with an unmatched true one
is at least half their union. The whole project is scored, and F1 is averaged over classes.
"""

import argparse
from typing import NamedTuple

import numpy as np

import earmark
from benchmarks.events import tasks
from earmark.learning.events import Records, in_order, places_of
from earmark.learning.matching import match_events
from earmark.learning.spans import TICKS_PER_S, spans, union
from earmark.project.results.detecting import EventSearch
from earmark.project.results.options import CALL_GAP_S, EventOptions
from earmark.project.results.recording_events import ScoredWindows
from earmark.store import Recording

SETS = {"birds": tasks.birds, "soundscapes": tasks.soundscapes}
COLUMNS = ("windows", "calls", "true windows", "their calls")


class Matched(NamedTuple):
    f1: float
    count_ratio: float  # found events over true ones
    onset_errors_s: np.ndarray


def matched(task: tasks.Task, recordings: list[Recording], events: Records) -> Matched:
    """Score events, whose `recording` is a position in `recordings`."""
    calls = [(at, *call) for at, each in enumerate(recordings) for call in task.calls.get(each.file, [])]
    true, found = union(spans(*np.transpose(calls)), round(CALL_GAP_S * TICKS_PER_S)), places_of(events)
    partner = match_events(true, found)
    errors_s = np.abs(found[partner >= 0, 0] - true[partner[partner >= 0], 0]) / TICKS_PER_S
    return Matched(2 * len(errors_s) / (len(true) + len(found)), len(found) / len(true), errors_s)


def with_own_windows(task: tasks.Task, project: earmark.Project, edges: str) -> Matched:
    found = project.detect(edges=edges)
    return matched(task, found.recordings, found.records)


def with_true_windows(task: tasks.Task, project: earmark.Project, edges: str) -> Matched:
    """The edges that the same answers taught, in just the windows that hold the class."""
    search = EventSearch(project._workspace, project.snapshot(), EventOptions(edges))
    recordings, found = [project.find_recording(file) for file in task.calls], []
    for at, recording in enumerate(recordings):
        start_s, end_s = project.pool.window_bounds(recording.id)
        holds = task.holds(recording.file, start_s, end_s)[:, None]
        found.append(search.guessed(recording, ScoredWindows(start_s, end_s, holds.astype("f4"), holds)))
        found[-1]["recording"] = at
    return matched(task, recordings, in_order(found))


def report(name: str, *, tuning: bool, reuse: bool) -> None:
    print(f"\n{name:18}" + "".join(f"{column:>14}" for column in COLUMNS))
    results = []
    for task in SETS[name](tuning=tuning):
        with task.taught(reuse=reuse) as project:
            ways = (with_own_windows, with_true_windows)
            results.append([way(task, project, edges) for way in ways for edges in ("windows", "calls")])
        print(f"{task.label:18}" + "".join(f"{each.f1:14.3f}" for each in results[-1]), flush=True)
    summaries = {
        "Mean event F1": lambda column: np.mean([each.f1 for each in column]),
        "Found over true": lambda column: np.median([each.count_ratio for each in column]),
        "Onset error, s": lambda column: np.median(np.concatenate([each.onset_errors_s for each in column])),
    }
    for title, summary in summaries.items():
        print(f"{title:18}" + "".join(f"{summary(column):14.3f}" for column in zip(*results, strict=True)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="*", default=list(SETS), help=" or ".join(SETS))
    parser.add_argument("--tuning", action="store_true", help="use the classes that settings are chosen on")
    parser.add_argument("--reuse", action="store_true", help="keep the answers of the last run")
    given = parser.parse_args()
    for each in given.sets:
        report(each, tuning=given.tuning, reuse=given.reuse)
