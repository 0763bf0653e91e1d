"""Sorts the map's windows into named groups: by prediction, answer, site or hour."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from earmark.learning.pool import Rows
from earmark.project.labelling.guesses import has_example

if TYPE_CHECKING:
    from earmark.project.project import Project

Colouring = Literal["prediction", "answer", "site", "hour"]
NO_GROUP = -1


def colour(project: "Project", rows: Rows, by: Colouring) -> tuple[Rows, list[str]]:
    """Each row's group, or NO_GROUP, and the groups' names."""
    return {"prediction": _predictions, "answer": _answers, "site": _sites, "hour": _hours}[by](project, rows)


def answered_rows(project: "Project", most: int) -> dict[int, int]:
    """The latest answers' rows, each with its first class's position. One past the last means none."""
    with project.labelling.ledger() as ledger:
        latest, ids = list(ledger.in_force.items())[-most:], [class_id for class_id, _ in ledger.classes]
    pool = project.pool
    return {
        row: next((at for at, class_id in enumerate(ids) if verdicts.get(class_id) == "yes"), len(ids))
        for stretch, verdicts in latest
        if (row := pool.row_of(stretch)) is not None
    }


def _predictions(project: "Project", rows: Rows) -> tuple[Rows, list[str]]:
    classes = project.classes
    taught = np.array([has_example(project, name) for name in classes], bool)
    if not taught.any():
        return np.full(len(rows), NO_GROUP), classes
    classifier = project.classifier()
    scores = classifier.at(project.pool, rows)
    found = classifier.decide(scores) & taught
    return np.where(found.any(axis=1), (scores + found).argmax(axis=1), NO_GROUP), classes


def _answers(project: "Project", rows: Rows) -> tuple[Rows, list[str]]:
    groups = answered_rows(project, len(rows))
    return np.array([groups.get(row, NO_GROUP) for row in rows.tolist()]), [
        *project.classes,
        "none or unsure",
    ]


def _sites(project: "Project", rows: Rows) -> tuple[Rows, list[str]]:
    pool = project.pool
    names = sorted(filter(None, pool.sites))
    position = {name: at for at, name in enumerate(names)}
    return np.array([position.get(site or "", NO_GROUP) for site in pool.sites])[
        pool.places(rows).site
    ], names


def _hours(project: "Project", rows: Rows) -> tuple[Rows, list[str]]:
    places = project.pool.places(rows)
    recordings = {each: project.store.recordings.get(each) for each in set(places.recording.tolist())}
    clocks = map(lambda each, at: recordings[each].clock_at(at), places.recording.tolist(), places.start_s)
    hours = [clock.hour if clock else NO_GROUP for clock in clocks]
    return np.array(hours), [f"{hour:02}:00" for hour in range(24)]
