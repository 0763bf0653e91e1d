"""Teach a model on the soundscapes' pool, export it, run `predict` on their test set, and score by event.

    python -m benchmarks.events [ANSWERS]

The annotator is simulated, and answers from the truth. The scores are checked against `sed_eval`.
"""

import shutil
import sys
import tempfile
import types
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

import earmark
from benchmarks import data
from benchmarks.measure import command
from earmark.formats import Event, read_table
from earmark.project.tables.truth import overlap_labels

COLLAR_S = 2.0  # one window, which is as near as an edge can be placed


def matches(truth: Sequence[Event], found: Sequence[Event]) -> int:
    """The most pairs of a true and a found event that start together and end together, each used once.

    Starts may differ by the collar, and ends by that or by half the true event's length.
    """
    if not truth or not found:
        return 0
    close = [
        [
            (a.file, a.label) == (b.file, b.label)
            and abs(a.start_s - b.start_s) <= COLLAR_S
            and abs(a.end_s - b.end_s) <= max(COLLAR_S, (a.end_s - a.start_s) / 2)
            for b in found
        ]
        for a in truth
    ]
    return int((maximum_bipartite_matching(csr_array(close)) >= 0).sum())


def f1(truth: Sequence[Event], found: Sequence[Event]) -> float:
    return 2 * matches(truth, found) / (len(truth) + len(found))


def sed_eval_f1(truth: Sequence[Event], found: Sequence[Event]) -> float:
    sys.modules.setdefault("pkg_resources", types.ModuleType("pkg_resources"))  # imported but not used
    import sed_eval

    def within(events: Sequence[Event], file: str) -> list[dict[str, object]]:
        own = (event for event in events if event.file == file)
        return [
            {"filename": file, "onset": e.start_s, "offset": e.end_s, "event_label": e.label} for e in own
        ]

    labels = sorted({event.label for event in (*truth, *found)})
    metrics = sed_eval.sound_event.EventBasedMetrics(labels, t_collar=COLLAR_S, percentage_of_length=0.5)
    for file in {event.file for event in (*truth, *found)}:
        metrics.evaluate(within(truth, file), within(found, file))
    return float(np.nan_to_num(metrics.results_overall_metrics()["f_measure"]["f_measure"]))


def teach(project: earmark.Project, truth: Sequence[Event], answers: int) -> None:
    project.set_classes(sorted({event.label for event in truth}))
    for _ in range(answers):
        clip = project.next_clip()
        own = [event for event in truth if event.file == clip.file]
        heard = {
            e.label for e in own if overlap_labels([clip.start_s], [clip.end_s], [e.start_s, e.end_s])[0][0]
        }
        project.answer(clip, sorted(heard))


def main(answers: int) -> None:
    pool, test = data.soundscapes("pool"), data.soundscapes("test")
    with tempfile.TemporaryDirectory() as scratch:
        folder, model, table = (Path(scratch, name) for name in ("project", "model.onnx", "events.csv"))
        with earmark.Project.open(shutil.copytree(data.indexed("pool"), folder)) as project:
            teach(project, read_table(pool / "events.csv").events, answers)
        command("export", "model", model, "-p", folder)
        command("predict", model, test, "-o", table)
        truth, found = read_table(test / "events.csv").events, read_table(table).events

    print(f"After {answers} answers, by event, with a collar of {COLLAR_S:g} s")
    print(f"{'':16}{'true':>6}{'found':>7}{'right':>7}{'F1':>7}{'sed_eval':>10}")
    for label in [*sorted({event.label for event in truth}), None]:
        ours = [[event for event in events if label in (None, event.label)] for events in (truth, found)]
        counts = f"{len(ours[0]):6}{len(ours[1]):7}{matches(*ours):7}"
        print(f"{label or 'all':16}{counts}{f1(*ours):7.3f}{sed_eval_f1(*ours):10.3f}")
        np.testing.assert_allclose(f1(*ours), sed_eval_f1(*ours))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400)
