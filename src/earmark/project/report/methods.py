"""A paragraph for a paper's methods section, with the survey's own figures."""

from collections.abc import Sequence

from earmark.project.audit.wording import amount, describe, estimated_count, estimated_rate
from earmark.project.report.contents import ClassReport, ReportContents

_ESTIMATOR = (
    "To measure and correct its errors, windows were drawn at random within strata of score and site, and "
    "judged by ear with the score hidden. These answers did not train the classifier. The chance that an "
    "unheard window held the sound was estimated by a Bayesian logistic model of its score, its site "
    "(partially pooled) and the detections around it. The number of true events is the sum of the confirmed "
    "events, the other detected events weighted by that chance, and the events expected in windows that were "
    "not flagged. Detections close behind another were discounted as possible fragments. Intervals are 95% "
    "posterior predictive intervals, widened for model error, and take the listener's answers as true."
)


def methods_paragraph(contents: ReportContents, classes: Sequence[ClassReport]) -> str:
    """How these classes were counted, and what was found."""
    sentences = [_effort(contents), _classifier(contents)]
    if any(each.corrected for each in classes):
        sentences.append(_ESTIMATOR)
    return " ".join([*sentences, *map(_result, classes)])


def _effort(contents: ReportContents) -> str:
    coverage = contents.coverage
    recordings, sites = sum(site.recordings for site in coverage.sites), len(coverage.sites)
    text = f"We searched {amount(coverage.hours)} h of audio ({_count(recordings, 'recording')} from "
    text += f"{_count(sites, 'site')}) with Earmark {contents.settings['Earmark']}"
    if coverage.lost_hours:
        text += f", leaving out {amount(coverage.lost_hours)} h of silence, flat line or heavy clipping"
    return text + "."


def _classifier(contents: ReportContents) -> str:
    settings, windowing = contents.settings, contents.playback.windowing
    unit = f"Windows of {settings['Window']} (hop {settings['Hop']})" if windowing.window_s else "Recordings"
    embedded = "" if settings["Embedder"].startswith("none") else f"embedded with {settings['Embedder']} and "
    return f"{unit} were {embedded}scored by a classifier trained on labelled clips."


def _result(sound: ClassReport) -> str:
    total, audit = sound.total, sound.audit
    if total is None:
        return ""
    found = f"{_count(total.events, 'event')} detected, {total.confirmed:,} confirmed by ear"
    if not (audit and total.estimated is not None):
        return (
            f"For {sound.label} ({found}), the raw rate was {amount(total.events_per_hour)} an hour, with no "
            "correction for false or missed detections."
        )
    precision, recall = (describe(name, sound.own_figures[name]) for name in ("precision", "recall"))
    precision, recall = (each.replace("cannot bound", "not bounded") for each in (precision, recall))
    answers = f"{_count(audit.taught, 'window')} taught, {_count(audit.answers, 'audit answer')}"
    return (
        f"For {sound.label} ({answers}; {found}), the classifier's precision on untaught windows was "
        f"{precision} and its recall {recall}. We estimate {estimated_count(total)} true events, "
        f"or {estimated_rate(total)} an hour."
    )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
