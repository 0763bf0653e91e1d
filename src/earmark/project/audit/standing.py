"""Where a class stands, and its figures in words."""

from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Literal

from earmark.learning.audit.estimate import Estimate, Figure

FIGURES = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "prevalence": "Prevalence",
    "missed": "Windows missed",
}


@dataclass(frozen=True)
class Forecast:
    """The figures to expect after so many more answers."""

    answers: int
    estimate: Estimate


@dataclass(frozen=True)
class Findings:
    started: str
    current: bool  # False once the model, or the set of windows, is no longer the one that was judged
    threshold: float | None  # None for exclusive classes
    chosen: bool  # by the user, from this audit
    windows: int  # that the model was not taught
    flagged: int  # of those
    taught: int
    answers: int
    unsure: int
    left: int
    estimate: Estimate  # of the results: the model's calls, and the answers on the windows that it was taught
    untaught: Estimate  # of the model's calls on the other windows alone
    forecast: Forecast | None


@dataclass(frozen=True)
class Advice:
    action: Literal["label", "audit", "stop"]
    text: str


@dataclass(frozen=True)
class Standing:
    label: str
    audit: Findings | None
    advice: Advice


@dataclass(frozen=True)
class Choice:
    threshold: float
    assured: bool  # the whole interval meets the goal, and not just the best estimate
    estimate: Estimate
    text: str


def describe(name: str, figure: Figure) -> str:
    """A figure of `FIGURES` with its interval.

    >>> describe("recall", Figure(0.8, 0.618, 0.901, True))
    '80% (61% to 91%)'
    """
    return (
        "cannot bound" if figure.value is None else f"{number(name, figure.value)} ({interval(name, figure)})"
    )


def interval(name: str, figure: Figure) -> str:
    """Rounded outwards, so that it never claims more than was found."""
    if not figure.bounded:
        return "cannot bound"
    low, high = (_scale(name, end) for end in (figure.low, figure.high))
    ends = floor(figure.low * low + 1e-9) / low, ceil(figure.high * high - 1e-9) / high
    return " to ".join(number(name, end) for end in ends)


def number(name: str, value: float) -> str:
    if name == "missed":
        return f"{value:,.0f}"
    return f"{value:.2f}" if name == "f1" else f"{value:.{round(log10(_scale(name, value))) - 2}%}"


def _scale(name: str, value: float) -> int:
    """The number of steps in one that a figure is shown to. A prevalence keeps two digits, however small."""
    if name == "missed":
        return 1
    return int(10 ** max(2, 1 - floor(log10(value)))) if name == "prevalence" and value else 100
