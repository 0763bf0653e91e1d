"""The results as Markdown: the curves, then each claim with its verdict."""

from collections.abc import Iterator

import numpy as np

from benchmarks.labels.tasks import HELD_OUT_FOLDS, MAIN_TASKS, TASKS, Run, curves

NOISE = 0.01


def mean(
    task: str, n: int, method: str = "default", key: str = "score", only: list[Run] | None = None
) -> float:
    return float(np.mean([curve[n][key] for curve in curves(task, method, only)]))


def short(method: str) -> str:
    return method.partition(":")[0]


def best_rival(task: str, n: int, only: list[Run] | None = None) -> tuple[float, str]:
    score, rival = max((mean(task, n, rival, only=only), rival) for rival in TASKS[task].rivals)
    return score, f"`{short(rival)}` at {n}"


def curve_table(name: str) -> Iterator[str]:
    task = TASKS[name]
    yield f"| {name}, {len(task.runs)} runs | " + " | ".join(map(str, task.budgets)) + " |"
    yield "|---" * (len(task.budgets) + 1) + "|"
    for method in (*task.rivals, "default"):
        yield (
            f"| `{short(method)}` | "
            + " | ".join(f"{mean(name, n, method):.3f}" for n in task.budgets)
            + " |"
        )


def claims() -> Iterator[tuple[str, str, float, float, str]]:
    """Kind, claim, the default's figure, the figure to reach, and whose that is."""

    def rival(method: str, n: int) -> tuple[float, str]:
        return mean("one-class", n, method), f"`{method}` at {n}"

    yield "floor", "ESC-50 at 100", mean("esc50", 100), 0.88, ""
    yield "floor", "ESC-50 at 100", mean("esc50", 100), *best_rival("esc50", 200)
    yield "target", "ESC-50 at 100", mean("esc50", 100), 0.91, ""
    yield "target", "ESC-50 at 100, folds 3 to 5", mean("esc50", 100, only=HELD_OUT_FOLDS), 0.91, ""
    for kind, n in (("floor", 50), ("target", 30)):
        yield kind, f"UrbanSound8K at {n}", mean("urbansound8k", n), *best_rival("urbansound8k", 100)
    yield "floor", "One class at 50", mean("one-class", 50), *rival("ac", 100)
    n = min(TASKS["one-class"].budgets, key=lambda n: mean("one-class", n) - mean("one-class", n, "margin"))
    yield (
        "floor",
        f"One class at {n}, its least lead",
        mean("one-class", n),
        rival("margin", n)[0] - 0.02,
        "`margin` less 0.02",
    )
    yield "target", "One class at 50", mean("one-class", 50), *rival("margin", 100)
    yield "floor", "`Project` at 25", mean("project", 25), *rival("ac", 100)
    yield "target", "`Project` at 25", mean("project", 25), *rival("margin", 100)
    yield "target", "`Project` at 100", mean("project", 100), 0.75, ""
    yield "target", "`Project` at 100, F1", mean("project", 100, key="f1"), 0.7, ""
    gaps = {n: mean("project", n) - mean("page", n) for n in TASKS["page"].budgets}
    n = max(gaps, key=gaps.get)
    yield (
        "floor",
        f"The page's path at {n}, its worst",
        mean("page", n),
        mean("page", n) + gaps[n] - 0.02,
        "`Project` less 0.02",
    )
    yield (
        "floor",
        "Buzz from no labels at 60, worst F1",
        min(each[60]["f1"] for each in curves("cold-buzz")),
        0.7,
        "",
    )
    for n in (100, 200):
        yield "floor", f"Ten classes at {n}", mean("all-classes", n), *best_rival("all-classes", n)
    yield "target", "Ten classes at 100", mean("all-classes", 100), *best_rival("all-classes", 200)
    for clean in MAIN_TASKS:
        task = f"{clean}-errors"
        n = TASKS[task].budgets[-1]
        yield "floor", f"{task} at {n}", mean(task, n), *best_rival(task, n)
        yield (
            "target",
            f"{task} at {n}",
            mean(task, n),
            mean(clean, n, only=TASKS[task].runs) - 0.03,
            "clean less 0.03",
        )
    for task in MAIN_TASKS:
        stored, exact = (
            np.mean([mean(name, n) for n in TASKS[task].budgets]) for name in (f"{task}-stored", task)
        )
        yield "floor", f"{task} in 8 bits, over all budgets", stored, exact - 0.01, "exact less 0.01"
    found, margin = mean("thinned", 100), mean("thinned", 100, "margin")
    yield "floor", "1 in 2,000: events found", found, margin, "`margin`"
    goal = min((2 * margin, "twice `margin`"), (0.8 * mean("thinned", 100, key="events"), "four fifths"))
    yield "target", "1 in 2,000: events found", found, *goal
    for task in ("one-class", "project", "all-classes", "esc50"):
        right, claimed = (
            mean(task, 100, key=key) / mean(task, 100, key="sure") for key in ("right", "claimed")
        )
        yield "target", f"{task}: right when over 0.8", right, claimed - 0.1, "its mean probability less 0.1"
    for task in [name for name in TASKS if name.endswith(("whisper-tiny", "spectral"))]:
        n = TASKS[task].budgets[-1]
        yield "floor", f"{task} at {n}", mean(task, n), *best_rival(task, n)


def claim_table() -> Iterator[str]:
    yield "| | Measure | Default | To reach | Met |"
    yield "|---|---|---|---|---|"
    for kind, claim, ours, bar, whose in claims():
        verdict = "yes" if ours >= bar else "within noise" if ours >= bar - NOISE else "**no**"
        yield f"| {kind} | {claim} | {ours:.3f} | {bar:.3f} {whose} | {verdict} |"
