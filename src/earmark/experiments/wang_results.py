"""Wang et al.'s tables and learning curves, and whether alternating confidence helps against errors."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from earmark.experiments.findings import Findings
from earmark.experiments.wang_protocol import Outcome
from earmark.learning.metrics import mean_and_margin
from earmark.learning.simulation.charts import draw_curves, figure
from earmark.learning.simulation.results import plus_or_minus

BEST = "ac:every=10"  # in the paper, which uses it for all that follows its first table
STRATEGIES = {
    "LC, fixed threshold": "lc",
    "LC, varied threshold": "lc-varied",
    "SSAL, 0.95": "ssal:confidence=0.95",
    "SSAL, 0.98": "ssal:confidence=0.98",
    "AC, 1/5": "ac:every=5",
    "AC, 1/10": BEST,
}
ROBUSTNESS = {"LC": "lc", "AC, 1/10": BEST}
HEADER = ["", "Mean", "Best", "Round of the best", "Positive queries"]

Outcomes = Mapping[tuple[str, float], Outcome]  # by method and error rate


def present(
    findings: Findings,
    experts: Mapping[str, Outcome],
    erring: Outcomes,
    ideal: Outcome,
    error_rates: Sequence[float],
) -> dict[str, Any]:
    strategies = [_row(name, experts[method]) for name, method in STRATEGIES.items()]
    findings.table("table-1", "Query strategies", [HEADER, *strategies])

    trained = {
        "AC, 1/10, no errors": experts[BEST],
        f"AC, 1/10, {error_rates[0]:.0%} errors": erring[BEST, error_rates[0]],
        "Random sampling": experts["random"],
    }
    rows = [_row(name, outcome) for name, outcome in trained.items()]
    rows.append([*_row("Reference model", ideal)[:3], "", ""])
    findings.table("table-2", "Active learning and its baselines", [HEADER, *rows])
    rounds = np.arange(1, len(experts[BEST].curve) + 1)
    with figure(findings.file("figure-1.png"), panel=(7.0, 4.2)) as ((panel,),):
        curves = {name: (rounds, outcome.curve, outcome.margins) for name, outcome in trained.items()}
        curves["Reference model"] = rounds, ideal.curve.repeat(len(rounds)), np.zeros(len(rounds))
        draw_curves(panel, curves, "F-measure", across="Round")

    _errors(findings, erring, sorted({0, *error_rates}))
    return {
        "strategies": [{"method": method} | _details(outcome) for method, outcome in experts.items()],
        "errors": [
            {"method": method, "error_rate": rate} | _details(outcome)
            for (method, rate), outcome in erring.items()
        ],
    }


def _details(outcome: Outcome) -> dict[str, Any]:
    return {
        "thresholds": outcome.thresholds.astype(float).round(2).tolist(),
        "f_measure": outcome.curve.round(4).tolist(),
        "mean_of_each_run": outcome.f_measures.mean(axis=1).round(4).tolist(),
    }


def _row(name: str, outcome: Outcome) -> list[str]:
    mean = plus_or_minus(*map(float, mean_and_margin(outcome.f_measures.mean(axis=1))))
    best = outcome.curve.argmax()
    return [name, mean, f"{outcome.curve[best]:.3f}", str(best + 1), f"{outcome.positive_queries:.0%}"]


def _errors(findings: Findings, outcomes: Outcomes, rates: Sequence[float]) -> None:
    """Each run of AC is set against the run of LC that had the same fold, start and errors."""
    means = {  # runs by rates
        name: np.array([outcomes[method, rate].f_measures.mean(axis=1) for rate in rates]).T
        for name, method in ROBUSTNESS.items()
    }
    scores = {name: (rates, *mean_and_margin(runs)) for name, runs in means.items()}
    gains, margins = mean_and_margin(means["AC, 1/10"] - means["LC"])
    difference = {"AC less LC": (rates, gains, margins)}
    rows = [
        [name, *map(plus_or_minus, mean, margin)] for name, (_, mean, margin) in (scores | difference).items()
    ]
    clear = [
        f"AC is {'better' if gain > 0 else 'worse'} at {rate:.0%}"
        for rate, gain, margin in zip(rates, gains, margins, strict=True)
        if abs(gain) > margin
    ]
    findings.table(
        "errors",
        "Mean F-measure by the share of wrong answers",
        [["", *(f"{rate:.0%}" for rate in rates)], *rows],
        f"Beyond its interval: {'; '.join(clear)}." if clear else "No difference exceeds its interval.",
    )
    with figure(findings.file("errors.png"), columns=2) as ((left, right),):
        draw_curves(left, scores, "Mean F-measure", across="Share of wrong answers")
        draw_curves(right, difference, "AC less LC", across="Share of wrong answers", legend=False)
        right.axhline(0, color="black", linewidth=0.8)
        right.autoscale(axis="y")
