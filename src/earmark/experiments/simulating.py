"""Simulated labelling on a project's vectors, with a table of truth in place of a person."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from earmark.errors import EarmarkError, UsageError
from earmark.files import StrPath, output_file, refuse_overwrite
from earmark.formats import write_rows
from earmark.learning.pool import Pool
from earmark.learning.simulation.dataset import Dataset
from earmark.learning.simulation.jobs import OnProgress
from earmark.learning.simulation.plan import Plan
from earmark.learning.simulation.results import Simulation
from earmark.learning.simulation.running import compare
from earmark.project.project import Project
from earmark.store.classes import name_key

SUFFIXES = (".csv", ".json", ".png")


@dataclass(frozen=True)
class StoredVectors:
    """Opens a project's pool in a worker, having checked that its rows still mean what they did."""

    folder: Path
    last_row: int
    last_recording: int

    def __call__(self) -> Pool:
        with Project.open(self.folder) as project:
            pool = project.pool
            if self.last_row not in pool.rows_of(self.last_recording)[-1:]:
                raise EarmarkError(
                    f"{self.folder} was indexed again meanwhile. Run this once that has ended."
                )
            return pool


def read_dataset(
    project: Project,
    table: StrPath,
    *,
    classes: Sequence[str] | None = None,
    exclusive: bool | None = None,
    groups: str | None = None,
    complete: bool = False,
) -> Dataset:
    """The windows that `table` speaks for. `groups` is "recording" or "site", or None for its own column."""
    truth, pool = project.read_truth(table, every_recording=complete), project.pool
    known = {name_key(name): column for column, name in enumerate(truth.classes)}
    if missing := [name for name in classes or () if name_key(name) not in known]:
        raise UsageError(f"{table} has no class {missing[0]!r}. Its classes are: {', '.join(truth.classes)}.")
    columns = list(dict.fromkeys(known[name_key(name)] for name in classes or truth.classes))
    places = pool.places(truth.rows)
    kept_whole = np.char.add("#", (places.site if groups == "site" else places.recording).astype(str))
    if groups is None and truth.groups is not None:
        kept_whole = np.where(truth.groups == "", kept_whole, truth.groups)

    notes = []
    if truth.problems:
        notes.append(
            f"{len(truth.problems):,} of the table's rows were left out. The first: {truth.problems[0]}"
        )
    if unnamed := len(pool) - len(truth.rows):
        hint = "" if complete else " If the recordings that it does not name hold no class, add --complete."
        notes.append(
            f"The table says nothing of {unnamed:,} of {len(pool):,} windows, so they were left out.{hint}"
        )
    dataset = Dataset.of(
        StoredVectors(project.folder, int(places.stop_row[-1]) - 1, int(places.recording[-1])),
        truth.rows,
        [truth.classes[column] for column in columns],
        truth.labels[:, columns],
        ~truth.ambiguous[:, columns],
        truth.folds if groups is None else None,
        kept_whole,
        exclusive,
    )
    return replace(dataset, notes=tuple(notes))


def simulate(
    project: Project,
    table: StrPath,
    dataset: Dataset,
    plan: Plan,
    output: Path,
    *,
    workers: int | None = None,
    on_progress: OnProgress | None = None,
) -> tuple[Simulation, list[Path]]:
    """Compare methods, and write a table, JSON and curves in the folder `output`, or beside that file."""
    stem = output if output.suffix.lower() in SUFFIXES else output / "simulation.csv"
    files = [stem.with_suffix(suffix) for suffix in SUFFIXES]
    for file in files:
        project.guard_output(file)
        refuse_overwrite(file, [table])
    stem.parent.mkdir(parents=True, exist_ok=True)  # a folder that cannot be made fails before the work
    result = compare(dataset, plan, workers=workers, on_progress=on_progress)
    write_rows(files[0], *result.table())
    write_json(files[1], result.to_json())
    result.plot(files[2])
    return result, files


def write_json(path: Path, value: object) -> None:
    with output_file(path) as draft:
        draft.write_text(json.dumps(value, allow_nan=False), encoding="utf-8")
