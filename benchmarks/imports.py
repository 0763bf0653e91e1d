"""Importing large tables and many small ones, and undoing it.

python -m benchmarks.imports [ROWS [TABLES]]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import earmark
from benchmarks.measure import command, peak_memory, seconds, show
from earmark.formats import write_rows

ROWS, TABLES = 1_000_000, 10_000
ROWS_PER_RECORDING, RECORDING_S, CLASSES = 100, 600, 20


def make_project(folder: Path, recordings: int) -> Path:
    windows = [(f"site{at % 30}/{at}.wav", 0, RECORDING_S) for at in range(recordings)]
    vectors = np.random.default_rng(0).normal(size=(recordings, 8))
    earmark.Project.from_vectors(folder / "project", vectors, windows, audio_folder=folder).close()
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


def measure(name: str, *arguments: object) -> None:
    with peak_memory() as peak:
        took_s = seconds(lambda: command(*arguments))
    show(name, f"{took_s:.1f} s", f"{peak.gigabytes:.2f} GB")


def main(rows: int = ROWS, tables: int = TABLES) -> None:
    for size, scored in ((rows // 10, False), (rows, False), (rows, True)):
        with tempfile.TemporaryDirectory() as scratch:
            project = make_project(Path(scratch), size // ROWS_PER_RECORDING + 1)
            table = large_table(Path(scratch), size, scored=scored)
            measure(f"Import {size:,} {'guesses' if scored else 'labels'}", "import", table, "-p", project)
            measure("  status after it", "status", "-p", project)
            measure("  undo it", "import", "--undo", "-p", project)
    for size in (tables // 10, tables):
        with tempfile.TemporaryDirectory() as scratch:
            project = make_project(Path(scratch), size)
            measure(f"Import {size:,} tables", "import", small_tables(Path(scratch), size), "-p", project)
            measure("  undo it", "import", "--undo", "-p", project)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
