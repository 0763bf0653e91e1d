"""Notice when the answers look like those of exclusive classes, in a project that does not say they are."""

import numpy as np

from earmark.learning.evidence import UNKNOWN, YES, Evidence
from earmark.learning.pool import Places
from earmark.project.answers.account import Account
from earmark.project.core.pool import StoredPool

_FEWEST_RECORDINGS = 6
_FEWEST_CLIPS = 20


def exclusive_note(pool: StoredPool, account: Account, evidence: Evidence) -> str | None:
    """A sentence for the user if the classes look exclusive, and otherwise None.

    They do if each labelled recording has one class from start to end, or if each answered clip has one
    class and lacks the rest. Marked calls with gaps between them say nothing either way.
    """
    if account.rules.exclusive or len(account.teaching.present) < 2:
        return None
    positive = evidence.labels == YES
    if (positive.sum(axis=1) != 1).any():
        return None
    answered = pool.places(evidence.rows)
    if (recordings := _recordings_of_one_class(pool, evidence, answered)) >= _FEWEST_RECORDINGS:
        found = f"Each of the {recordings:,} labelled recordings has exactly one class"
    elif len(positive) >= _FEWEST_CLIPS and not (evidence.labels == UNKNOWN).any():
        found = "Every answered clip has exactly one class"
    else:
        return None
    return (
        f"{found}, so the classes look exclusive. If every recording or clip holds exactly one of them, "
        "give --exclusive to `earmark import` or `earmark label`: Earmark then needs fewer labels."
    )


def _recordings_of_one_class(pool: StoredPool, evidence: Evidence, answered: Places) -> int:
    """How many recordings are labelled whole: 0 if any has two classes, or only a part of it has a label."""
    columns = (evidence.labels == YES).argmax(axis=1)
    pairs = set(zip(answered.first_row.tolist(), columns.tolist(), strict=True))
    first_rows, where, counts = np.unique(answered.first_row, return_index=True, return_counts=True)
    whole = set(first_rows[counts == answered.stop_row[where] - first_rows].tolist())
    places = pool.places(np.array([rows[0] for _, rows in evidence.bags], np.int64))
    for (column, rows), first, stop in zip(evidence.bags, places.first_row, places.stop_row, strict=True):
        pairs.add((first, column))
        if len(rows) == stop - first:
            whole.add(first)
    return len(whole) if len(whole) == len(pairs) else 0
