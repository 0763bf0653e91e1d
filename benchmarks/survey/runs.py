"""One class, taught, audited and verified through `Project` by a simulated listener."""

from collections import Counter
from pathlib import Path

import numpy as np
from scipy.stats import chi2

import earmark
from benchmarks.survey.surveys import DEAF_SITE, KnownSurvey, true_counts
from earmark.project.tables.truth import overlap_labels

AUDIT_ANSWERS = 200
DIVISIONS = ("site", "hour")
OCCASIONS = (1, 7)  # days
_AT_ONCE = 20


def teach(project: earmark.Project, survey: KnownSurvey, label: str, answers: int) -> None:
    """Give so many answers, starting from the longest call, under a name that no network knows."""
    project.set_classes(["sound"])
    calls = [(end - start, path, start) for path, each in survey.events[label].items() for start, end in each]
    length_s, path, start_s = max(call for call in calls if call[1].parent.name != DEAF_SITE)
    stretch = project.clip(path, start_s, start_s + length_s).stretch
    project.answer(project.pool.clips([project.pool.row_of(stretch)])[0], ["sound"])
    for _ in range(answers - 1):
        clip = project.next_clip()
        project.answer(clip, ["sound"] * survey.holds(label, clip))


def audited(project: earmark.Project, survey: KnownSurvey, label: str) -> dict:
    """Audit the project, and set what it then says beside the truth."""
    audit = project.audit("sound")
    for _ in range(AUDIT_ANSWERS // _AT_ONCE):
        _answer_some(project, audit, survey, label)
    standing, truth = audit.standing(), true_counts(survey, label, project)
    deaf = (each.site for each in project.store.recordings.indexed() if each.path.parent.name == DEAF_SITE)
    return {
        "deaf site": next(deaf, None),
        "true": truth.total(),
        "raw": standing.rate.events,
        "estimated": [standing.rate.estimated, standing.rate.estimated_low, standing.rate.estimated_high],
        "held": {by: _held(project, by, truth) for by in DIVISIONS},
        "uniform": _uniform_width(survey, label, project),
        "advice": standing.advice.action,
        "figures": _figures(project, survey, label, standing.audit),
    }


def history_answers(project: earmark.Project, survey: KnownSurvey, label: str, days: int) -> tuple[int, int]:
    """The answers that settle every site and occasion: in Verify's mode for it, and from the top down.

    They are taken back afterwards.
    """
    first_day = project.history("sound", occasion_days=days).first_days[0]
    events = sorted(project.detect(), key=lambda event: (not event.confirmed, -event.score))
    settled, asked, from_the_top = set(), 0, 0
    for event in events:
        asked += not event.confirmed
        cell = event.site, (event.clock.date() - first_day).days // days
        if cell not in settled:
            from_the_top = asked
            if event.confirmed or survey.holds(
                label, project.clip(Path(event.path), event.start_s, event.end_s)
            ):
                settled.add(cell)
    walk, answers = project.verify("sound", occasion_days=days), []
    while given := _answer_some(project, walk, survey, label):
        answers += given
    with project.store.transaction():
        for answer in answers:
            project.undo(answer.id)
    return len(answers), from_the_top


def window_truth(project: earmark.Project, survey: KnownSurvey, label: str) -> tuple[np.ndarray, np.ndarray]:
    """Whether each window holds the class, and the number of events whose middles are nearest to its own."""
    pool = project.pool
    holds, events = np.zeros(len(pool), bool), np.zeros(len(pool))
    for path, each in survey.events[label].items():
        recording_id = project.clip(path).recording.id
        rows, (starts_s, ends_s) = np.array(pool.rows_of(recording_id)), pool.window_bounds(recording_id)
        holds[rows] = overlap_labels(starts_s, ends_s, each)[0]
        np.add.at(events, rows[np.abs(each.sum(axis=1)[:, None] - (starts_s + ends_s)).argmin(axis=1)], 1)
    return holds, events


def _answer_some(project: earmark.Project, questions, survey: KnownSurvey, label: str) -> list:
    clips = questions.next_clips(_AT_ONCE)
    with project.store.transaction():
        return [questions.answer(clip, survey.holds(label, clip)) for clip in clips]


def _held(project: earmark.Project, by: str, truth: Counter) -> dict[str, bool]:
    """Whether each row's interval holds its true count."""
    true = Counter()
    for place, count in truth.items():
        true[place[DIVISIONS.index(by)]] += count
    rates = {getattr(rate, by): rate for rate in project.rates(by=by)}
    return {str(row): rate.estimated_low <= true[row] <= rate.estimated_high for row, rate in rates.items()}


def _uniform_width(survey: KnownSurvey, label: str, project: earmark.Project) -> tuple[float, float]:
    """The mean width and coverage of Poisson's exact interval, from windows drawn uniformly and counted."""
    _, events = window_truth(project, survey, label)
    rng, scale = np.random.default_rng(0), len(events) / AUDIT_ANSWERS
    heard = np.array([rng.choice(events, AUDIT_ANSWERS, replace=False).sum() for _ in range(400)])
    low, high = np.nan_to_num(chi2.ppf([[0.025], [0.975]], [2 * heard, 2 * heard + 2])) / 2
    low, high = (heard + end * (scale - 1) for end in (low, high))  # what was heard is certain
    return float((high - low).mean()), float(((low <= events.sum()) & (events.sum() <= high)).mean())


def _figures(project: earmark.Project, survey: KnownSurvey, label: str, findings) -> dict[str, list]:
    """Each true figure with the interval that was given: of the results, and of the model alone."""
    snapshot, (holds, _) = project.snapshot(), window_truth(project, survey, label)
    flagged = snapshot.decide(snapshot.judge(0, len(holds)).scores)[:, 0]
    taught, answered = np.zeros((2, len(holds)), bool)
    for given in project.answers():
        row = project.pool.row_of(given.clip.stretch)
        answered[row], taught[row] = True, given.purpose != "audit"
    figures = {}
    for whose, found, true, estimate in (
        ("results", np.where(answered, holds, flagged), holds, findings.estimate),
        ("model", flagged & ~taught, holds & ~taught, findings.untaught),
    ):
        for name, whole in (("precision", found), ("recall", true)):
            if whole.any():
                figure = getattr(estimate, name)
                figures[f"{whose} {name}"] = [float(found[true].sum() / whole.sum()), figure.low, figure.high]
    return figures
