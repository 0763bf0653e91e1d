"""Figures in words. An interval is rounded outwards, so that it never claims more than was found."""

from collections.abc import Callable
from math import ceil, floor, log10

import numpy as np

from earmark.learning.audit.estimate import Figure
from earmark.project.audit.rates import Rate

FIGURES = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "prevalence": "Prevalence",
    "missed": "Windows missed",
}

_SLACK = 1e-9


def describe(name: str, figure: Figure) -> str:
    """A figure of `FIGURES` with its interval.

    >>> describe("recall", Figure(0.8, 0.618, 0.901, True))
    '80% (61% to 91%)'
    """
    if figure.value is None:
        return "cannot bound"
    return f"{number(name, figure.value)} ({interval(name, figure)})"


def interval(name: str, figure: Figure) -> str:
    """The interval of a figure of `FIGURES`."""
    if not figure.bounded:
        return "cannot bound"
    low_steps, high_steps = _steps(name, figure.low), _steps(name, figure.high)
    low = floor(figure.low * low_steps + _SLACK) / low_steps
    high = ceil(figure.high * high_steps - _SLACK) / high_steps
    return f"{number(name, low)} to {number(name, high)}"


def number(name: str, value: float) -> str:
    """A value of a figure of `FIGURES`."""
    if name == "missed":
        return f"{value:,.0f}"
    if name == "f1":
        return f"{value:.2f}"
    decimals = round(log10(_steps(name, value))) - 2
    return f"{value:.{decimals}%}"


def amount(value: float, digits: int = 3, rounding: Callable[[float], float] = round) -> str:
    """A rate, a ratio or a number of hours, to so many significant digits or as a whole number.

    >>> amount(14.84), amount(0.01234), amount(12345.6)
    ('14.8', '0.0123', '12,346')
    """
    decimals = max(0, digits - 1 - floor(log10(value))) if value > 0 else 0
    rounded = rounding(round(value * 10**decimals, 6)) / 10**decimals
    return np.format_float_positional(rounded, trim="-") if decimals else f"{rounded:,.0f}"


def between(low: float, high: float, digits: int = 3) -> str:
    """The interval of a rate or a ratio.

    >>> between(12.39, 17.01)
    '12.3 to 17.1'
    """
    return f"{amount(low, digits, floor)} to {amount(high, digits, ceil)}"


def estimated_count(rate: Rate) -> str:
    """The number of true events with its interval, such as "118 (96 to 150)". Empty if there is none."""
    return "" if rate.estimated is None else f"{rate.estimated:,.0f} ({count_interval(rate)})"


def count_interval(rate: Rate) -> str:
    """The interval of `estimated_count` alone."""
    low, high = rate.estimated_low, rate.estimated_high
    return "" if low is None or high is None else f"{floor(low):,} to {ceil(high):,}"


def estimated_rate(rate: Rate) -> str:
    """True events an hour with their interval, such as "14.8 (12 to 18.8)". Empty if there is none."""
    if rate.estimated_per_hour is None:
        return ""
    return f"{amount(rate.estimated_per_hour)} ({rate_interval(rate)})"


def rate_interval(rate: Rate) -> str:
    """The interval of `estimated_rate` alone."""
    low, high = rate.estimated_per_hour_low, rate.estimated_per_hour_high
    return "" if low is None or high is None else between(low, high)


def _steps(name: str, value: float) -> int:
    """The number of steps in one that a figure is shown to. A prevalence keeps two digits, however small."""
    if name == "missed":
        return 1
    return int(10 ** max(2, 1 - floor(log10(value)))) if name == "prevalence" and value else 100
