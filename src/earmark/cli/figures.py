"""An audit's figures and rates, laid out for a terminal."""

from collections.abc import Sequence

from earmark.cli.options import count
from earmark.project.audit import wording
from earmark.project.audit.rates import Rate
from earmark.project.audit.summary import AuditFindings, AuditSummary


def standing_in_words(standing: AuditSummary) -> str:
    """One class: its corrected rate, its figures, and the advice."""
    found = standing.audit
    if found is None:
        return f"{standing.label}: not audited, so its counts are raw\n  {standing.advice.text}"
    model = "today's model" if found.current else f"AN EARLIER MODEL, frozen on {found.started[:10]}"
    lines = [f"{standing.label}: {count(found.answers, 'blind answer')} about {model}"]
    if rate := standing.rate:
        lines.append(
            f"Estimated {wording.estimated_count(rate)} events, {wording.estimated_rate(rate)} an hour. "
            f"Raw count {rate.events:,}, {wording.amount(rate.events_per_hour)} an hour."
        )
    if standing.rate_forecast and found.forecast:
        expected = wording.rate_interval(standing.rate_forecast)
        lines.append(f"After {count(found.forecast.answers, 'more answer')}, expect {expected} an hour.")
    if found.threshold is not None:
        lines.append(f"Threshold {found.threshold:.3g} ({_whose_threshold(found)})")
    lines += _columns(_figure_rows(found))
    lines.append("In the results, every answer overrides the model. An exported model has its own figures.")
    return "\n  ".join([*lines, standing.advice.text])


def rates_in_words(rates: Sequence[Rate]) -> str:
    """A table with a row for each rate."""
    parts = [name for name in ("label", "site", "date", "hour") if getattr(rates[0], name) is not None]
    titles = ["Class" if name == "label" else name.title() for name in parts]
    rows = [[*titles, "Hours", "Raw count", "Raw rate", "Estimated events", "Estimated rate"]]
    rows += [
        [
            *(str(getattr(rate, name)) for name in parts),
            *(wording.amount(rate.hours_recorded), f"{rate.events:,}", wording.amount(rate.events_per_hour)),
            *(wording.estimated_count(rate) or "no audit", wording.estimated_rate(rate)),
        ]
        for rate in rates
    ]
    return "\n".join(_columns(rows))


def _whose_threshold(found: AuditFindings) -> str:
    if found.goal:
        return f"chosen for a {found.goal[0]} of {found.goal[1]:.0%}"
    return "chosen from this audit" if found.chosen else "the model's own"


def _figure_rows(found: AuditFindings) -> list[list[str]]:
    ahead = found.forecast
    rows = [["", "The results (95% interval)", "The model alone"]]
    rows[0].append(f"Results after {ahead.answers:,} more" if ahead else "")
    for name, title in wording.FIGURES.items():
        figures = (wording.describe(name, getattr(each, name)) for each in (found.estimate, found.untaught))
        rows.append([title, *figures, wording.interval(name, getattr(ahead.estimate, name)) if ahead else ""])
    return rows


def _columns(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
