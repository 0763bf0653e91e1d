"""The learning curves that the README shows."""

from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.labels.table import mean, short
from benchmarks.labels.tasks import TASKS

PANELS = {
    "esc50": ("50 classes: ESC-50", "Macro recall"),
    "urbansound8k": ("10 classes: UrbanSound8K", "Macro recall"),
    "one-class": ("One rare sound in soundscapes", "Average precision"),
    "all-classes": ("Ten rare sounds at once", "Mean average precision"),
}
COLOURS = {"margin": "#0072b2", "maxherding": "#009e73", "dal": "#cc79a7", "mal": "#56b4e9", "ac": "#8a6d1d"}
OURS = {"color": "#d55e00", "linewidth": 2.8, "marker": "o", "markersize": 4.5, "zorder": 3}


def draw(path: Path) -> None:
    figure = Figure(figsize=(12, 3.5), layout="constrained")
    lines = {}
    for axes, (name, (title, measure)) in zip(figure.subplots(1, 4), PANELS.items(), strict=True):
        budgets = TASKS[name].budgets
        (lines["Earmark"],) = axes.plot(budgets, [mean(name, n) for n in budgets], **OURS)
        if name == "one-class":
            scores = [mean("project", n) for n in budgets]
            (lines["Earmark, with time and class names"],) = axes.plot(budgets, scores, ":", **OURS)
        for rival in TASKS[name].rivals:
            scores, colour = [mean(name, n, rival) for n in budgets], COLOURS.get(rival, "#888888")
            (lines[short(rival)],) = axes.plot(budgets, scores, color=colour, linewidth=1.4)
        axes.set(title=title, xlabel="Labels", ylabel=measure)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e8e8e8")
    names = sorted(lines, key=lambda name: not name.startswith("Earmark"))
    figure.legend(
        [lines[name] for name in names], names, loc="outside lower center", ncols=len(names), frameon=False
    )
    figure.savefig(path, dpi=130)
