"""The learning curves that the README shows."""

from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.labels.table import mean
from benchmarks.labels.tasks import BIRDNET_RIVAL, RANDOM, TASKS

PANELS = {
    "bird": ("One bird in field recordings", "Average precision"),
    "all-birds": ("44 field classes at once", "Mean average precision"),
    "sound": ("One rare sound in soundscapes", "Average precision"),
    "esc50": ("50 classes: ESC-50", "Macro recall"),
}
RIVALS = {
    BIRDNET_RIVAL: ("Margin sampling on BirdNET", "#222222"),
    "margin": ("Margin sampling", "#0072b2"),
    "maxherding": ("MaxHerding", "#009e73"),
    RANDOM: ("Random", "#999999"),
}
OURS = {"color": "#d55e00", "linewidth": 2.6, "marker": "o", "markersize": 4.5, "zorder": 3}


def draw(path: Path) -> None:
    """One panel for each of four tasks."""
    figure = Figure(figsize=(12, 3.5), layout="constrained")
    ours, theirs = {}, {}
    for axes, (name, (title, measure)) in zip(figure.subplots(1, 4), PANELS.items(), strict=True):
        budgets = TASKS[name].budgets
        (ours["Earmark"],) = axes.plot(budgets, [mean(name, n) for n in budgets], **OURS)
        if name == "bird":
            scores = [mean("bird-joined", n) for n in budgets]
            (ours["Earmark on birdnet+mn04"],) = axes.plot(budgets, scores, "--", **OURS)
        for rival in TASKS[name].rivals:
            label, colour = RIVALS[rival]
            (theirs[label],) = axes.plot(budgets, [mean(name, n, rival) for n in budgets], color=colour)
        axes.set(title=title, xlabel="Labels", ylabel=measure, xticks=budgets)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e8e8e8")
    lines = ours | theirs
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=len(lines), frameon=False)
    figure.savefig(path, dpi=130)
