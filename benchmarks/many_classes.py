"""From an answer to the next clip, in a project of 500 classes."""

import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import earmark
from benchmarks import data
from benchmarks.measure import show

CLASSES, EARLIER, PRESSES = 500, 1000, 60


def key_presses(*, exclusive: bool, clock: Callable[[], float] = time.perf_counter) -> list[float]:
    """Seconds for each press. A window's class is that of the nearest of 500 windows drawn from the pool."""
    rng, names = np.random.default_rng(0), [f"class {number}" for number in range(CLASSES)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(data.indexed("pool"), Path(scratch) / "project")
        with earmark.Project.open(folder) as project:
            pool = project.pool
            drawn = rng.choice(len(pool), EARLIER, replace=False)
            centres = pool.take(drawn[:CLASSES])

            def answer(clip) -> None:
                vector = pool.take(np.array([pool.row_of(clip.stretch)]))
                project.answer(clip, [names[np.linalg.norm(centres - vector, axis=1).argmin()]])

            project.set_classes(names, exclusive=exclusive)
            with project.store.transaction():
                for clip in pool.clips(drawn):
                    answer(clip)
            clip, times = project.next_clip(), []
            for _ in range(PRESSES):
                start = clock()
                answer(clip)
                clip = project.next_clip()
                times.append(clock() - start)
    return times


def main() -> None:
    for kind in ("overlapping", "exclusive"):
        median, p95 = 1000 * np.percentile(key_presses(exclusive=kind == "exclusive"), [50, 95])
        show(
            f"Answer to next clip, {CLASSES} {kind} classes, p95", f"{p95:.0f} ms", f"median {median:.0f} ms"
        )


if __name__ == "__main__":
    main()
