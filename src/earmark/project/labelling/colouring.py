"""Sorts the map's windows into named groups: by prediction, answer, site or hour."""

from typing import Literal, NamedTuple

import numpy as np

from earmark.learning.classifier import Classifier
from earmark.learning.pool import Rows
from earmark.project.answers.account import Account
from earmark.project.core.pool import StoredPool
from earmark.project.core.workspace import Workspace

Colouring = Literal["prediction", "answer", "site", "hour"]
NO_GROUP = -1


class Groups(NamedTuple):
    of_rows: Rows  # an index of `names`, or NO_GROUP
    names: list[str]


def answered_rows(pool: StoredPool, account: Account, most: int) -> dict[int, int]:
    """The latest answers' rows, each with its first class's position. One past the last means none."""
    class_ids, groups = account.rules.class_ids, {}
    for stretch in (each.stretch for each in account.statements[-most:]):
        verdicts = account.recordings[stretch.recording_id].by_stretch.get(stretch)
        if verdicts and (row := pool.row_of(stretch)) is not None:
            present = (at for at, class_id in enumerate(class_ids) if verdicts.get(class_id) == "yes")
            groups[row] = next(present, len(class_ids))
    return groups


def by_prediction(pool: StoredPool, account: Account, classifier: Classifier | None, rows: Rows) -> Groups:
    names = [name for _, name in account.classes]
    if classifier is None:
        return Groups(np.full(len(rows), NO_GROUP), names)
    scores = classifier.at(pool, rows)
    found = classifier.decide(scores) & np.isin(account.rules.class_ids, list(account.teaching.present))
    return Groups(np.where(found.any(axis=1), (scores + found).argmax(axis=1), NO_GROUP), names)


def by_answer(pool: StoredPool, account: Account, rows: Rows) -> Groups:
    groups = answered_rows(pool, account, len(rows))
    names = [*(name for _, name in account.classes), "none or unsure"]
    return Groups(np.array([groups.get(row, NO_GROUP) for row in rows.tolist()]), names)


def by_site(pool: StoredPool, rows: Rows) -> Groups:
    names = sorted(filter(None, pool.sites))
    position = {name: at for at, name in enumerate(names)}
    group_of_site = np.array([position.get(site or "", NO_GROUP) for site in pool.sites])
    return Groups(group_of_site[pool.places(rows).site], names)


def by_hour(workspace: Workspace, rows: Rows) -> Groups:
    places = workspace.pool.places(rows)
    recordings = {each: workspace.store.recordings.get(each) for each in set(places.recording.tolist())}
    moments = zip(places.recording.tolist(), places.start_s.tolist(), strict=True)
    clocks = (recordings[recording_id].clock_at(start_s) for recording_id, start_s in moments)
    hours = [clock.hour if clock else NO_GROUP for clock in clocks]
    return Groups(np.array(hours), [f"{hour:02}:00" for hour in range(24)])
