"""Every task, with its budgets, its rivals, and the cases that settings are chosen and reported on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

from benchmarks.labels import imports, runs, sounds
from benchmarks.labels.runs import Curve, Run

RANDOM = "random:classifier=logistic"
RIVALS = (RANDOM, "margin", "maxherding")
BIRDNET_RIVAL = "margin@birdnet"  # a method, and the embedder that it gets in place of the task's

Cases = Callable[[bool], Iterable[int]]  # given whether they are for tuning


@dataclass(frozen=True)
class Task:
    """Each case is run with each of `seeds` seeds."""

    play: Callable[[Run], Curve]
    budgets: tuple[int, ...]
    cases: Cases
    seeds: int
    rivals: tuple[str, ...] = ()
    embedder: str = "mn04"
    errors: float = 0.0

    def runs(self, method: str, *, tuning: bool) -> list[Run]:
        method, _, embedder = method.partition("@")
        return [
            Run(method, self.budgets, case, seed, tuning, embedder or self.embedder, self.errors)
            for seed in range(self.seeds)
            for case in self.cases(tuning)
        ]


def split(for_tuning: Iterable[int], held_out: Iterable[int]) -> Cases:
    """Fixed cases."""
    return lambda tuning: for_tuning if tuning else held_out


def common_birds(tuning: bool) -> list[int]:
    """The bird classes that are heard often enough to be learned alone."""
    return sounds.bird_classes(tuning=tuning, common=True)


ONCE, SOUNDS, PUMPS = split([0], [0]), split(range(10), range(10)), split([0], [1, 2])
FEW = (10, 25, 50, 100)
esc50, city = partial(runs.clips, name="esc50"), partial(runs.clips, name="urbansound8k")

TASKS = {
    "bird": Task(runs.one_bird, (5, 12, 25, 50), common_birds, 6, (BIRDNET_RIVAL,)),
    "bird-joined": Task(runs.one_bird, (5, 12, 25, 50), common_birds, 6, embedder="birdnet+mn04"),
    "all-birds": Task(runs.all_birds, (50, 100, 200), ONCE, 6, RIVALS),
    "all-birds-joined": Task(runs.all_birds, (50, 100, 200), ONCE, 4, RIVALS, "birdnet+mn04"),
    "first-bird": Task(partial(runs.first_positive, birds=True), (200,), ONCE, 10, (RANDOM,)),
    "first-sound": Task(partial(runs.first_positive, birds=False), (200,), ONCE, 5, (RANDOM,)),
    "esc50": Task(esc50, (50, 100, 200), split([1, 2], [3, 4, 5]), 3, RIVALS),
    "urbansound8k": Task(city, (10, 20, 30, 50, 100), split([1], [2]), 4, RIVALS),
    "sound": Task(runs.one_class, FEW, SOUNDS, 3, (RANDOM, "margin")),
    "sound-project": Task(runs.project, FEW, split([], range(10)), 1),
    "all-sounds": Task(runs.all_classes, (50, 100, 200), ONCE, 8, RIVALS),
    "rare-sound": Task(runs.thinned, (100,), split(range(1, 10), range(1, 10)), 1, ("margin",)),
    "steady-answers": Task(imports.steady_answers, (25, 50, 100, 200), PUMPS, 2),
}
for name in ("esc50", "urbansound8k"):
    TASKS[f"{name}-no-parts"] = replace(TASKS[name], play=partial(TASKS[name].play, parts=False), rivals=())
for name, n in (("bird", 50), ("esc50", 100), ("urbansound8k", 50), ("sound", 100), ("all-sounds", 100)):
    TASKS[f"{name}-errors"] = replace(TASKS[name], budgets=(n,), errors=0.1, rivals=())
for table in ("complete", "heard", "whole files"):
    kind = table.split()[-1]
    TASKS[f"steady-{kind}"] = Task(partial(imports.steady, table=table), (18,), PUMPS, 6)
    TASKS[f"sounds-{kind}"] = Task(partial(imports.events, table=table, birds=False), (30, 120), ONCE, 2)
    TASKS[f"birds-{kind}"] = Task(partial(imports.events, table=table, birds=True), (160,), ONCE, 4)
