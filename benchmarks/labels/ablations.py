"""Take out each part of the default method in turn, on the tuning data.

python -m benchmarks.labels.ablations [TASK]...
"""

import sys
from unittest.mock import patch

import numpy as np

from benchmarks.labels.tasks import TASKS
from earmark.learning.default import sample

OVERLAPPING = ("bird", "all-birds", "sound", "all-sounds")
EXCLUSIVE = ("esc50", "urbansound8k")
SEEDS = 2

# A part, the setting that takes it out, and the tasks that it acts on.
PARTS = [
    ("Whitening", "space.SHRINKAGE", 1e6, OVERLAPPING),
    (
        "Weighing the parts by the answers",
        "trainer.FIRST_WEIGHING",
        10**6,
        (*OVERLAPPING, *EXCLUSIVE, "steady-answers"),
    ),
    ("Starting with the last layer", "weighting.EARLY_LAST_LAYER", 1, EXCLUSIVE),
    ("Averaging sketches with neighbours", "points.NEIGHBOURS", 0, EXCLUSIVE),
    ("Self-training", "exclusive.GUESS_WEIGHT", 1e-6, EXCLUSIVE),
    ("Whitening prominent sounds more", "sample.LONGEST", 0, ("bird", "all-birds")),
    ("Discounting doubted answers", "calibration.SLIP_RATE", 1e-9, ("sound-errors", "esc50-errors", "bird")),
    ("Exploring by the number of classes", "questions.EVEN_ODDS", 1e6, ("all-birds", "all-sounds")),
    ("Exploring outliers", "questions.OUTLIER_POWER", 0, ("first-bird", "first-sound", "all-sounds")),
    ("Exploring when stuck", "questions.STUCK_SHARE", 0, ("bird", "sound")),
    ("Asking for likely positives first", "questions.CONFIRMING", 0, ("bird", "sound")),
    ("Preferring positives unlike the answers", "questions.VARIANCE_POWER", 0, ("bird-joined", "sound")),
    ("Finding steady labels", "bags.STEADY_VARIANCE", 0, ("steady-files", "sounds-files")),
]


def score(name: str) -> float:
    """The mean over a task's budgets and runs."""
    sample._latest.clear()  # the work kept for each pool depends on the settings
    runs = [run for run in TASKS[name].runs("default", tuning=True) if run.seed < SEEDS]
    return float(np.mean([scores["score"] for run in runs for scores in TASKS[name].play(run).values()]))


def main(wanted: list[str]) -> None:
    print("| Task | Part | With it | Without it |", "|---|---|---|---|", sep="\n")
    for name in wanted or dict.fromkeys(name for *_, names in PARTS for name in names):
        whole = score(name)
        for part, setting, value, names in PARTS:
            if name in names:
                with patch(f"earmark.learning.default.{setting}", value):
                    print(f"| {name} | {part} | {whole:.3f} | {score(name):.3f} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
