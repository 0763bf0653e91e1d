"""Every task, with its rivals and its runs, and the cache of their results."""

import ast
import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import earmark.learning
from benchmarks import data
from benchmarks.labels import runs
from benchmarks.labels.sounds import STORED

Run = tuple[int, int]  # a fold or a class, and a seed

CLIP_RIVALS = ("random:classifier=logistic", "mal", "margin", "maxherding", "dal")
MANY_RIVALS = ("random:classifier=logistic", "margin", "maxherding")
ONE_RIVALS = (*MANY_RIVALS, "ac")
FOREST_RIVALS = ("lc", "ssal")

FOLDS = [(fold, fold) for fold in range(1, 6)]
HELD_OUT_FOLDS = FOLDS[2:]
CITY_FOLDS = [(1 + seed % 2, seed) for seed in range(4)]
SEEDS = [(0, seed) for seed in range(20)]
EVERY_CLASS = [(column, seed) for seed in range(3) for column in range(10)]
CLASSES_ONCE = [(column, column % 3) for column in range(10)]


@dataclass(frozen=True)
class Task:
    run: Callable[..., runs.Curve]
    budgets: tuple[int, ...]
    runs: list[Run]
    rivals: tuple[str, ...] = ()


esc50, city = partial(runs.clips, name="esc50"), partial(runs.clips, name="urbansound8k")
FEW = (10, 25, 50, 75, 100)
TASKS = {
    "one-class": Task(runs.one_class, FEW, EVERY_CLASS, ONE_RIVALS),
    "esc50": Task(esc50, (50, 75, 100, 150, 200), FOLDS, CLIP_RIVALS),
    "urbansound8k": Task(city, (10, 20, 30, 50, 75, 100), CITY_FOLDS, CLIP_RIVALS),
    "all-classes": Task(runs.all_classes, (50, 100, 150, 200), SEEDS, MANY_RIVALS),
    "project": Task(runs.project, FEW, EVERY_CLASS),
    "project-unnamed": Task(partial(runs.project, named=False), FEW, CLASSES_ONCE),
    "page": Task(partial(runs.project, page=True), FEW, EVERY_CLASS),
    "cold-buzz": Task(partial(runs.project, named=False, cold=True), (60,), [(0, seed) for seed in range(5)]),
    "thinned": Task(runs.thinned, (100,), CLASSES_ONCE[1:], ("margin",)),
    "one-class-errors": Task(partial(runs.one_class, errors=0.1), (50, 100), EVERY_CLASS, ONE_RIVALS),
    "esc50-errors": Task(partial(esc50, errors=0.1), (100,), HELD_OUT_FOLDS, CLIP_RIVALS),
    "urbansound8k-errors": Task(partial(city, errors=0.1), (50,), CITY_FOLDS, CLIP_RIVALS),
    "all-classes-errors": Task(partial(runs.all_classes, errors=0.1), (100,), SEEDS, MANY_RIVALS),
    "one-class-forests": Task(runs.one_class, FEW, CLASSES_ONCE, FOREST_RIVALS),
}
MAIN_TASKS = ("esc50", "urbansound8k", "one-class", "all-classes")
for name in MAIN_TASKS:
    TASKS[f"{name}-stored"] = replace(TASKS[name], run=partial(TASKS[name].run, embedder=STORED), rivals=())
for embedder in ("whisper-tiny", "spectral"):
    TASKS[f"one-class-{embedder}"] = Task(
        partial(runs.one_class, embedder=embedder), (50,), CLASSES_ONCE, ONE_RIVALS
    )
    TASKS[f"esc50-{embedder}"] = Task(partial(esc50, embedder=embedder), (100,), HELD_OUT_FOLDS, CLIP_RIVALS)


@cache
def _default_version() -> str:
    sources = sorted((Path(earmark.learning.__file__).parent / "default").glob("*.py"))
    return hashlib.sha256(
        b"".join(ast.dump(ast.parse(path.read_text())).encode() for path in sources)
    ).hexdigest()[:8]


def curves(name: str, method: str = "default", only: list[Run] | None = None) -> list[runs.Curve]:
    """A curve for each run, kept on disk. The default's are run again whenever its source changes."""
    task, found = TASKS[name], []
    label = f"default-{_default_version()}" if method == "default" else method.replace(":", "-")
    for run in only or task.runs:
        path = data.CACHE / "labels" / name / f"{label}-{run[0]}-{run[1]}.json"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(task.run(method, task.budgets, *run)))
        found.append({int(n): scores for n, scores in json.loads(path.read_text()).items()})
    return found
