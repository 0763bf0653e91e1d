"""The benchmarks' data, made on first use and kept in `build/benchmarks` (or in `$EARMARK_BENCHMARKS`)."""

import os
import subprocess
import sys
from pathlib import Path

import earmark

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
DATA = SHARED / "data"
WEIGHTS = SHARED / "models/mn04-standin.pt"
CACHE = Path(os.environ.get("EARMARK_BENCHMARKS", ROOT / "build/benchmarks"))

SOUNDSCAPES = {"pool": ("1,2,3,4", 8, 0), "test": ("5", 3, 1)}  # folds, hours, seed


def soundscapes(name: str) -> Path:
    """The folder of the "pool" or "test" soundscapes, with their `events.csv`."""
    folder = CACHE / name
    if not (folder / "events.csv").exists():
        folds, hours, seed = SOUNDSCAPES[name]
        options = ["--folds", folds, "--hours", str(hours), "--seed", str(seed)]
        subprocess.run([sys.executable, SHARED / "tools/soundscapes.py", folder, *options], check=True)
    return folder


def indexed(name: str) -> Path:
    """A project of those soundscapes, indexed with `mn04`. Copy it before answering."""
    folder = CACHE / f"{name}-project"
    if not earmark.Project.exists(folder):
        with earmark.Project.create(folder, embedder="mn04", weights=WEIGHTS) as project:
            project.index([soundscapes(name)])
    return folder
