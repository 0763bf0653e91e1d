"""Key presses, scans, start-up and memory on pools of one and ten million windows."""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import earmark
from benchmarks import large_pools
from benchmarks.measure import command, peak_memory, seconds, show

MILLION = 1_000_000
PRESSES = 100


def key_presses(folder: Path, classes: int, earlier: int) -> dict[str, float]:
    """Seconds from an answer to the next clip, as Python users get them: scans run in step."""
    project, rng = earmark.Project.open(folder), np.random.default_rng(0)
    real_classes = large_pools.real()[2]
    parts = max(1, classes // len(real_classes))  # each real class is split by site, to make many
    names = ["dog"] if classes == 1 else [f"{name} {part}" for name in real_classes for part in range(parts)]

    def present(clip) -> list[str]:
        part = int(clip.site[-2:]) % parts
        return [
            name
            for true in large_pools.truth(clip)
            if (name := true if classes == 1 else f"{true} {part}") in names
        ]

    project.set_classes(names)
    drawn = project.pool.clips(rng.choice(len(project.pool), 20 * earlier + 1000, replace=False))
    yes, no = [clip for clip in drawn if present(clip)], [clip for clip in drawn if not present(clip)]
    with project.store.transaction():
        for clip in yes[: earlier // 2] + no[: earlier // 2]:
            project.answer(clip, present(clip))
    clip, times = project.next_clip(), []
    for _ in range(PRESSES):
        said, start = present(clip), time.perf_counter()
        project.answer(clip, said)
        clip = project.next_clip()
        times.append(time.perf_counter() - start)
    return {"median": float(np.median(times)), "p95": float(np.percentile(times, 95)), "most": max(times)}


def peer_query(folder: Path) -> float:
    """scikit-activeml's uncertainty query with logistic regression, on only the first 384 numbers."""
    from skactiveml.classifier import SklearnClassifier
    from skactiveml.pool import UncertaintySampling
    from sklearn.linear_model import LogisticRegression

    pool = earmark.Project.open(folder).pool
    blocks = np.array_split(np.arange(MILLION), 100)
    vectors = np.concatenate([pool.take(rows)[:, :384].copy() for rows in blocks])
    labels = np.full(MILLION, np.nan)
    labels[:100] = [
        "buzz" in large_pools.truth(clip) or row == 0 for row, clip in enumerate(pool.clips(range(100)))
    ]
    classifier = SklearnClassifier(LogisticRegression(), classes=[0, 1])
    return seconds(lambda: UncertaintySampling(random_state=0).query(vectors, labels, classifier), 5)


def presses_apart(folder: Path, classes: int, earlier: int) -> tuple[dict[str, float], float]:
    """Time key presses in a process of their own, whose memory is then theirs alone."""
    arguments = [large_pools.scratch_copy(folder), str(classes), str(earlier)]
    with peak_memory() as peak:
        output = subprocess.check_output([sys.executable, "-m", "benchmarks.scale", *arguments])
    return json.loads(output), peak.gigabytes


def scans(folder: Path) -> None:
    project = earmark.Project.open(folder)
    pool, classifier = project.pool, project.classifier()
    shards = [np.memmap(path, np.uint8, "r") for path in sorted((folder / "vectors").iterdir())]
    read_s = seconds(lambda: [shard.max() for shard in shards], 5)
    (example,) = pool.clips([0])
    jobs = {
        "Score every window": lambda: classifier.scan(pool, 0, len(pool)),
        "Search every window by example": lambda: project.search(like=example),
        "Search every window by name": lambda: project.search(name="dog"),
    }
    for name, job in jobs.items():
        took = seconds(job, 3)
        show(
            f"{name}, 1 million", f"{took:.2f} s", f"{took / read_s:.1f} times a plain read ({read_s:.2f} s)"
        )
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    show("Disk for each window", f"{size / len(pool):.0f} bytes")


def whole_commands(folder: Path, size: str) -> None:
    example = earmark.Project.open(folder).pool.clips([0])[0].file
    for name, *options in (
        ("status",),
        ("search", "--like", f"{example}@0"),
        ("detect", "-o", folder / "events.csv"),
        ("report", "-o", folder / "report.html"),
    ):
        with peak_memory() as peak:
            took = seconds(lambda: command(name, *options, "-p", folder))  # noqa: B023
        show(f"earmark {name}, {size}", f"{took:.1f} s", f"{peak.gigabytes:.2f} GB")


def main() -> None:
    peer_s = peer_query(large_pools.large_project(MILLION))
    for millions in (1, 10):
        folder, size = large_pools.large_project(millions * MILLION), f"{millions} million"
        for name, classes, earlier in (("2,000 answers over 50 classes", 50, 2000), ("one class", 1, 2)):
            times, gigabytes = presses_apart(folder, classes, earlier)
            show(
                f"Answer to next clip, {size}, {name}, p95",
                f"{times['p95'] * 1000:.0f} ms",
                f"scikit-activeml on 1 million: {peer_s * 1000:.0f} ms; "
                f"median {times['median'] * 1000:.0f} ms, longest {times['most']:.1f} s, {gigabytes:.2f} GB",
            )
        answered = large_pools.SCRATCH
        if millions == 1:
            scans(answered)
        whole_commands(answered, size)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(key_presses(Path(sys.argv[1]), *map(int, sys.argv[2:]))))
    else:
        main()
