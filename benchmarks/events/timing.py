"""The time of `predict` with calls' edges, against windows' edges, with 1% of windows flagged.

python -m benchmarks.events.timing
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import data
from benchmarks.events import tasks
from benchmarks.measure import command, seconds, show

SITES = 4  # of the soundscapes' pool: two hours
ROUNDS = 3


def main() -> None:
    sites = sorted(data.soundscapes("pool").glob("site-*"))[:SITES]
    task = next(each for each in tasks.soundscapes() if each.label == "dog")
    with tempfile.TemporaryDirectory() as scratch, task.taught(reuse=True) as project:
        model, table = Path(scratch, "model.onnx"), Path(scratch, "events.csv")
        project.export_model(model)
        recordings = [project.find_recording(file) for site in sites for file in site.iterdir()]
        scores = np.concatenate([project.timeline(each.id).scores for each in recordings])
        threshold = np.quantile(scores, 0.99)
        predict = partial(command, "predict", model, *sites, "-o", table, "--threshold", threshold, "--edges")
        rounds = [[seconds(partial(predict, each)) for each in ("windows", "calls")] for _ in range(ROUNDS)]
    windows_s, calls_s = np.median(rounds, axis=0)
    show(f"predict with windows' edges, {len(scores):,} windows", f"{windows_s:.1f} s")
    ratio = f"{calls_s / windows_s:.2f} times as long"
    show(f"predict with calls' edges, {np.mean(scores >= threshold):.1%} flagged", f"{calls_s:.1f} s", ratio)


if __name__ == "__main__":
    main()
