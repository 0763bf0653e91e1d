"""Where a class stands: its audit's figures, its corrected rate, and what to do next."""

from dataclasses import dataclass
from typing import Literal

from earmark.learning.audit.estimate import Estimate, Goal
from earmark.project.audit.rates import Rate


@dataclass(frozen=True)
class Forecast:
    """The figures to expect after so many more answers."""

    answers: int
    estimate: Estimate


@dataclass(frozen=True)
class AuditFindings:
    """What an audit has found. Its figures count windows, not events."""

    started: str
    current: bool  # False once the results no longer come from the model that was judged
    threshold: float | None  # None for exclusive classes
    chosen: bool  # by the user, from this audit
    goal: tuple[Goal, float] | None  # that it was chosen for
    windows: int  # that the model was not taught
    flagged: int  # of those
    taught: int
    answers: int
    unsure: int
    left: int
    estimate: Estimate  # of the results, in which every answer overrides the model
    untaught: Estimate  # of the model alone, as it would be exported, on windows that it was not taught
    forecast: Forecast | None


@dataclass(frozen=True)
class Advice:
    """What to do next, and why."""

    action: Literal["label", "index", "audit", "verify", "stop"]
    text: str


@dataclass(frozen=True)
class AuditSummary:
    """One class. `audit` is None until an audit has an answer, and `rate` until it can correct the count."""

    label: str
    audit: AuditFindings | None
    advice: Advice
    rate: Rate | None = None  # over the whole project
    rate_forecast: Rate | None = None  # to expect after the answers of `audit.forecast`
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Choice:
    """A threshold that was chosen from an audit, and the model's own figures at it."""

    threshold: float
    assured: bool  # the whole interval meets the goal, and not just the best estimate
    estimate: Estimate
    text: str
