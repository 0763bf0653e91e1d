"""The results as Markdown: each task's curves, and a scorecard of the goals."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.labels.cache import curves
from benchmarks.labels.tasks import BIRDNET_RIVAL, RANDOM, TASKS

NOISE = 0.01


class Goal(NamedTuple):
    """A floor is the least that the default must do, and a target is what it aims at."""

    kind: str
    measure: str
    ours: float
    bar: float
    whose: str = ""
    lower_is_better: bool = False

    @property
    def verdict(self) -> str:
        lead = self.bar - self.ours if self.lower_is_better else self.ours - self.bar
        return "yes" if lead >= 0 else "within noise" if lead >= -NOISE else "**no**"


def mean(task: str, n: int, method: str = "default", key: str = "score", *, tuning: bool = False) -> float:
    """Over a task's runs, at `n` labels."""
    return float(np.mean([curve[n][key] for curve in curves(task, method, tuning=tuning)]))


def short(method: str) -> str:
    """A method's name without its options."""
    return method.partition(":")[0]


def curve_table(name: str, *, tuning: bool = False) -> Iterator[str]:
    """A row for each method, and a column for each budget."""
    task = TASKS[name]
    runs = len(task.runs("default", tuning=tuning))
    yield _row(f"{name}, {runs} runs", *task.budgets)
    yield "|---" * (len(task.budgets) + 1) + "|"
    for method in (*task.rivals, "default"):
        yield _row(
            f"`{short(method)}`", *(f"{mean(name, n, method, tuning=tuning):.3f}" for n in task.budgets)
        )


def scorecard() -> Iterator[str]:
    """Every goal with its verdict."""
    yield _row("", "Measure", "Default", "To reach", "Met")
    yield "|---" * 5 + "|"
    for goals in (_birds, _first_positives, _other_sounds, _imports, _wrong_answers, _probabilities):
        for goal in goals():
            yield _row(
                goal.kind, goal.measure, f"{goal.ours:.3f}", f"{goal.bar:.3f} {goal.whose}", goal.verdict
            )


def _row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def _goal(kind: str, task: str, n: int, bar: float, whose: str = "") -> Goal:
    return Goal(kind, f"{task} at {n}", mean(task, n), bar, whose)


def _best(task: str, n: int, *rivals: str) -> tuple[float, str]:
    score, rival = max((mean(task, n, rival), rival) for rival in rivals)
    return score, f"`{short(rival)}` at {n}"


def _birds() -> Iterator[Goal]:
    yield _goal("floor", "bird", 12, 0.52)
    yield _goal("floor", "bird", 50, 0.68)
    for n in TASKS["bird"].budgets:
        yield _goal("target", "bird", n, *_best("bird", n, BIRDNET_RIVAL))
    for kind, n, theirs in (("floor", 12, 25), ("target", 5, 12), ("target", 25, 50)):
        yield _goal(kind, "bird-joined", n, *_best("bird", theirs, BIRDNET_RIVAL))
    yield _goal("target", "bird-joined", 50, 0.8)
    for task in ("all-birds", "all-birds-joined"):
        for n in TASKS[task].budgets:
            yield _goal("floor", task, n, *_best(task, n, RANDOM, "maxherding"))
        yield _goal("target", task, 100, *_best(task, 200, *TASKS[task].rivals))


def _first_positives() -> Iterator[Goal]:
    for task in ("first-bird", "first-sound"):
        ours, random = mean(task, 200), mean(task, 200, RANDOM)
        yield Goal("floor", task, ours, random, "`random`", lower_is_better=True)
        yield Goal("target", task, ours, random / 2, "half of `random`", lower_is_better=True)


def _other_sounds() -> Iterator[Goal]:
    """The floors are the last release's scores, which for UrbanSound8K were on folds 1 and 2."""
    yield _goal("floor", "esc50", 100, 0.915)
    both_folds = (mean("urbansound8k", 30) + mean("urbansound8k", 30, tuning=True)) / 2
    yield Goal("floor", "urbansound8k at 30, with the tuning fold", both_folds, 0.758)
    yield _goal("floor", "sound", 50, 0.579)
    yield _goal("floor", "all-sounds", 100, 0.49)
    yield _goal("target", "sound-project", 100, 0.75)
    yield Goal("target", "sound-project at 100, F1", mean("sound-project", 100, key="f1"), 0.7)
    yield _goal("floor", "rare-sound", 100, 17)
    yield _goal("target", "rare-sound", 100, 28)


def _imports() -> Iterator[Goal]:
    yield _goal("floor", "steady-files", 18, mean("steady-heard", 18), "window by window")
    for kind in ("sounds", "birds"):
        for n in TASKS[f"{kind}-heard"].budgets:
            yield _goal(
                "target", f"{kind}-heard", n, mean(f"{kind}-complete", n) - 0.05, "complete less 0.05"
            )


def _wrong_answers() -> Iterator[Goal]:
    for name, task in TASKS.items():
        if task.errors:
            (n,) = task.budgets
            doubted = mean(name, n, key="doubted") / mean(name, n, key="slips")
            yield Goal("floor", f"{name}: share of slips doubted", doubted, 0.5)
            yield _goal("target", name, n, mean(name.removesuffix("-errors"), n) - 0.03, "clean less 0.03")


def _probabilities() -> Iterator[Goal]:
    for task, n in (("bird", 50), ("sound", 100), ("all-sounds", 100), ("esc50", 100)):
        right, claimed = (mean(task, n, key=key) / mean(task, n, key="sure") for key in ("right", "claimed"))
        yield Goal("target", f"{task}: right when over 0.8", right, claimed - 0.1, "its probability less 0.1")
