"""What a simulation measured."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from earmark.errors import UsageError
from earmark.files import StrPath
from earmark.learning.metrics import Numbers, mean_and_margin
from earmark.learning.simulation.plan import Plan

TITLES = {
    "macro_recall": "Macro recall",
    "accuracy": "Accuracy",
    "average_precision": "Mean average precision",
    "f1": "Mean F1 at the method's own thresholds",
    "positives_found": "Positives among the labels",
}


@dataclass(frozen=True)
class SimulatedRun:
    """One method on one fold. `scores` has a value for each checkpoint, and `labelled` the rows in order."""

    method: str
    fold: str
    repeat: int
    scores: dict[str, list[float]]
    labelled: list[int] = field(repr=False)
    bounded: bool


class Curve(NamedTuple):
    """The mean over runs, and half the width of its 95% interval: NaN for a single run."""

    labels: list[int]
    mean: Numbers
    margin: Numbers


@dataclass(frozen=True)
class Simulation:
    plan: Plan
    classes: list[str]
    exclusive: bool
    at: list[int]
    runs: list[SimulatedRun] = field(repr=False)
    caveats: list[str]

    @property
    def metrics(self) -> list[str]:
        """The main one first."""
        return list(self.runs[0].scores)

    @property
    def bounded(self) -> list[str]:
        """The methods that chose among bounded candidates, as the pool was too large for them."""
        return list(dict.fromkeys(run.method for run in self.runs if run.bounded))

    @property
    def notes(self) -> list[str]:
        too_large = "The pool was too large for {} to see whole, so it ran on bounded candidates."
        return [*map(too_large.format, self.bounded), *self.caveats]

    def curve(self, method: str, metric: str | None = None) -> Curve:
        metric = metric or self.metrics[0]
        for name, known in ((method, self.plan.methods), (metric, self.metrics)):
            if name not in known:
                raise UsageError(f"This simulation has no {name!r}. Choose from: {', '.join(known)}.")
        scores = np.array([run.scores[metric] for run in self.runs if run.method == method])
        return Curve(self.at, *mean_and_margin(scores))

    def mean(self, method: str, metric: str | None = None) -> dict[int, float]:
        """The mean score at each number of labels."""
        return dict(zip(self.at, self.curve(method, metric).mean.tolist(), strict=True))

    def table(self) -> tuple[list[str], list[list[Any]]]:
        """A header, and a row for each method, metric and number of labels."""
        rows = [
            [method, metric, labels, *(_plain(value) for value in (mean, mean - margin, mean + margin))]
            for method in self.plan.methods
            for metric in self.metrics
            for labels, mean, margin in zip(*self.curve(method, metric), strict=True)
        ]
        return ["method", "metric", "labels", "mean", "low", "high"], rows

    def summary(self, metric: str | None = None) -> list[list[str]]:
        """A header and a row for each method, at a few numbers of labels."""
        shown = np.arange(len(self.at))
        if not self.plan.at:
            targets = [self.plan.budget * share for share in (0.1, 0.25, 0.5, 0.75, 1)]
            shown = np.unique(np.searchsorted(self.at, targets))
        curves = {method: self.curve(method, metric) for method in self.plan.methods}
        return [["method", *(f"{self.at[index]} labels" for index in shown)]] + [
            [method, *(plus_or_minus(curve.mean[index], curve.margin[index]) for index in shown)]
            for method, curve in curves.items()
        ]

    def to_json(self) -> dict[str, Any]:
        header, rows = self.table()
        return {
            "settings": json.loads(json.dumps(asdict(self.plan), default=int)),
            "classes": self.classes,
            "exclusive": self.exclusive,
            "labels": self.at,
            "bounded": self.bounded,
            "notes": self.notes,
            "curves": [dict(zip(header, row, strict=True)) for row in rows],
            "runs": [asdict(run) for run in self.runs],
        }

    def plot(self, path: StrPath) -> None:
        """Save the learning curves with their bands, as the file's suffix says: .png, .svg or .pdf."""
        from earmark.learning.simulation.charts import draw_curves, figure

        metrics = self.metrics[:1] if self.exclusive else self.metrics[:2]
        with figure(path, columns=len(metrics)) as (panels,):
            for panel, metric in zip(panels, metrics, strict=True):
                curves = {method: self.curve(method, metric) for method in self.plan.methods}
                draw_curves(panel, curves, TITLES[metric], legend=metric == metrics[0])

    def __str__(self) -> str:
        runs = len(self.runs) // len(self.plan.methods)
        spread = f"mean of {runs} runs, with its 95% interval" if runs > 1 else "one run"
        return "\n".join(
            [
                f"{TITLES[self.metrics[0]]}: {spread}",
                "",
                aligned(self.summary()),
                *[""] * bool(self.notes),
                *self.notes,
            ]
        )


def plus_or_minus(mean: float, margin: float) -> str:
    return f"{mean:.3f}" if np.isnan(margin) else f"{mean:.3f} ± {margin:.3f}"


def aligned(rows: list[list[str]]) -> str:
    """A table as text: the first column to the left, the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "   ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    )


def _plain(value: float) -> float | None:
    return None if np.isnan(value) else round(float(value), 4)
