"""Kill Earmark at random moments while it indexes, labels and imports, and check that nothing is lost.

    python -m benchmarks.kills --kills 200

Each victim is a real process, killed outright. After each kill the project must open and hold every
answer that was acknowledged, and an import must be whole or absent. Each project is then completed, and
must have the same vectors as one that was never disturbed.
"""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import count
from pathlib import Path

import numpy as np
import soundfile

import earmark
from benchmarks.data import ROOT
from earmark.formats import write_rows

JOBS = ("index", "label", "import")
_KILLS_A_PROJECT = 12
_TABLE_ROWS = 50
_FILES, _SECONDS, _RATE_HZ = 60, 20, 8000


def victim(job: str, folder: Path, token: str) -> None:
    """Do one job until killed. Print a line when it is under way, and one for each thing acknowledged."""
    project = earmark.Project.open(folder / "project")
    if job == "index":
        project.index(folder / "audio", workers=1, on_progress=lambda now: now.hours_done and say("indexing"))
        say("indexed")
    for number in count() if job != "index" else ():
        name = f"{token}-{number}"
        if job == "label":
            (clip,) = project.next_clips(1, keep=[]) or project.pool.clips([0])
            project.answer(clip, ["frog"] if number % 2 else [], key=name)
        else:
            file, table = project.store.recordings.indexed()[0].path, folder / f"{name}.csv"
            rows = [(file, row / 4, row / 4 + 0.2, name) for row in range(_TABLE_ROWS)]
            write_rows(table, ("file", "start", "end", "label"), rows)
            project.import_tables(table)
        say(name)


def say(line: str) -> None:
    print(line, flush=True)


def kill(job: str, folder: Path, token: str, rng: random.Random) -> tuple[list[str], bool]:
    """Give what the victim acknowledged, and whether it was still at work when it was killed."""
    command = [sys.executable, "-m", "benchmarks.kills", job, str(folder), token]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=ROOT) as process:
        assert process.stdout
        # Most kills wait for the work to begin; the rest fall in start-up.
        first = process.stdout.readline() if rng.random() < 0.9 else b""
        time.sleep(rng.uniform(0, 1.2 if job == "index" else 0.3))
        process.kill()
        lines = (first + process.stdout.read()).decode().split()
    assert process.returncode != 1 or sys.platform == "win32", f"{job} failed by itself"
    return lines, "indexed" not in lines


def check(project: earmark.Project, acknowledged: dict[str, list[str]]) -> None:
    answers = project.store.answers.standing()
    assert set(acknowledged["label"]) <= {answer.key for answer in answers}, "an answer was lost"
    sizes = Counter(answer.batch_id for answer in answers if answer.batch_id)
    tables = {batch.source.stem: sizes[batch.id] for batch in project.store.answers.batches()}
    assert set(acknowledged["import"]) <= set(tables), "an import was lost"
    assert set(tables.values()) <= {_TABLE_ROWS}, "an import was left half done"
    assert project.store.vectors.check() == 0, "committed vectors were damaged"


def vectors(project: earmark.Project) -> tuple[list[str], bytes]:
    files = [recording.file for recording in project.store.recordings.indexed()]
    return files, project.pool.take(np.arange(len(project.pool))).tobytes()


def run(kills: int, scratch: Path, seed: int = 0, files: int = _FILES) -> Counter[str]:
    """Count the kills of each job, and what was acknowledged. Any loss raises an AssertionError."""
    rng, tally, audio = random.Random(seed), Counter[str](), scratch / "audio"
    for number in range(files):
        (path := audio / f"site-{number % 3}/{number}.wav").parent.mkdir(parents=True, exist_ok=True)
        seconds = _SECONDS * (10 if number % 20 == 19 else 1)
        soundfile.write(path, np.random.default_rng(number).normal(0, 0.1, seconds * _RATE_HZ), _RATE_HZ)
    with earmark.Project.create(scratch / "calm", embedder="spectral") as project:
        project.index(audio, workers=1)
        undisturbed = vectors(project)
    for round_number in count():
        if (done := sum(tally[job] for job in JOBS)) >= kills:
            break
        shutil.rmtree(scratch / "project", ignore_errors=True)
        with earmark.Project.create(scratch / "project", embedder="spectral") as project:
            project.set_classes(["frog"])
        acknowledged: dict[str, list[str]] = {job: [] for job in JOBS}
        for number in range(done, min(done + _KILLS_A_PROJECT, kills)):
            with earmark.Project.open(scratch / "project") as project:
                job = min(JOBS, key=tally.__getitem__) if len(project.pool) else "index"
            lines, was_working = kill(job, scratch, f"{round_number}-{number}", rng)
            acknowledged[job] += lines
            tally[job] += was_working
            with earmark.Project.open(scratch / "project") as project:
                check(project, acknowledged)
            if not was_working:
                break
        with earmark.Project.open(scratch / "project") as project:
            project.index(audio, workers=1)
            check(project, acknowledged)
            assert vectors(project) == undisturbed, "the vectors differ from an undisturbed run's"
        tally.update(answers=len(acknowledged["label"]), imports=len(acknowledged["import"]), projects=1)
    return tally


def main() -> None:
    if sys.argv[1:2] and sys.argv[1] in JOBS:
        return victim(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        tally = run(options.kills, Path(scratch), options.seed)
    return print(
        f"Kills: {', '.join(f'{tally[job]} in {job}' for job in JOBS)}.\n"
        f"Kept: all {tally['answers']:,} acknowledged answers and {tally['imports']:,} imports.\n"
        f"Completed to the undisturbed vectors: all {tally['projects']} projects."
    )


if __name__ == "__main__":
    main()
