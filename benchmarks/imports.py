"""Importing large tables and many small ones, and undoing it, beside the last release.

python -m benchmarks.imports [ROWS [TABLES]]
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import data
from benchmarks.measure import EARMARK, peak_memory, seconds, show
from earmark.formats import write_rows

ROWS, TABLES = 1_000_000, 10_000
ROWS_PER_RECORDING, RECORDING_S, CLASSES = 100, 600, 20

Release = Path | None  # a copy of an earlier release, or None for this one


def make_project(folder: Path, recordings: int, release: Release) -> Path:
    files = ([f"site{at % 30}/{at}.wav", 0, RECORDING_S] for at in range(recordings))
    write_rows(folder / "windows.csv", ["file", "start", "end"], files)
    np.save(folder / "vectors.npy", np.random.default_rng(0).normal(size=(recordings, 8)))
    run(release, "import-vectors", folder / "vectors.npy", folder / "windows.csv", "-p", folder / "project")
    return folder / "project"


def large_table(folder: Path, rows: int, *, scored: bool) -> Path:
    """Calls of a second, five seconds apart."""
    rng = np.random.default_rng(0)
    recording, place = np.divmod(np.arange(rows), ROWS_PER_RECORDING)
    start_s = 5 * place + rng.random(rows)
    columns = {
        "file": [f"site{at % 30}/{at}.wav" for at in recording],
        "start": start_s.tolist(),
        "end": (start_s + 1).tolist(),
        "label": [f"species {at}" for at in rng.integers(CLASSES, size=rows)],
    }
    if scored:
        columns["confidence"] = rng.random(rows).tolist()
    write_rows(folder / "large.csv", list(columns), zip(*columns.values(), strict=True))
    return folder / "large.csv"


def small_tables(folder: Path, tables: int) -> Path:
    """A Raven table of three selections for each recording."""
    header = ["Selection", "View", "Channel", "Begin Time (s)", "End Time (s)", "Species"]
    (folder / "tables").mkdir()
    for at in range(tables):
        rows = [
            [row, "Spectrogram 1", 1, 5.5 * row, 5.5 * row + 1, f"species {at % CLASSES}"]
            for row in (1, 2, 3)
        ]
        text = "".join("\t".join(map(str, row)) + "\n" for row in [header, *rows])
        (folder / f"tables/{at}.Table.1.selections.txt").write_text(text)
    return folder / "tables"


def run(release: Release, *arguments: object) -> str:
    """Run a command, and give its time and its peak memory."""
    settings = os.environ | ({"PYTHONPATH": str(release / "src")} if release else {})
    words = [*EARMARK, *map(str, arguments)]
    with peak_memory() as peak:
        took_s = seconds(lambda: subprocess.run(words, env=settings, check=True, capture_output=True))
    return f"{took_s:.1f} s, {peak.gigabytes:.2f} GB"


def compare(name: str, recordings: int, make_tables: Callable[[Path], Path]) -> None:
    figures = []
    for release in (None, data.last_release()):
        with tempfile.TemporaryDirectory() as scratch:
            project = make_project(Path(scratch), recordings, release)
            commands = [("import", make_tables(Path(scratch))), ("status",), ("import", "--undo")]
            figures.append([run(release, *words, "-p", project) for words in commands])
    for step, now, before in zip((name, "  status after it", "  undo it"), *figures, strict=True):
        show(step, now, f"last release: {before}")


def main(rows: int = ROWS, tables: int = TABLES) -> None:
    for size, scored in ((rows // 10, False), (rows, False), (rows, True)):
        name = f"Import {size:,} {'rows with scores' if scored else 'labels'}"
        compare(name, size // ROWS_PER_RECORDING + 1, partial(large_table, rows=size, scored=scored))
    for size in (tables // 10, tables):
        compare(f"Import {size:,} tables", size, partial(small_tables, tables=size))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
