"""Which windows an answer speaks of. The first recording has windows 0 to 14, of two seconds each."""

import numpy as np
import pytest

from earmark.learning.evidence import NO, UNKNOWN, YES
from earmark.project.core.clip import Stretch
from earmark.project.model.evidence import evidence, lesson


def taught(project, *answers):
    recording = project.pool.clips([0])[0].recording.id
    lessons = [
        lesson(project.pool, Stretch(recording, start_s, end_s), np.array(labels, np.int8))
        for start_s, end_s, labels in answers
    ]
    found = evidence(lessons, 2)
    return dict(zip(found.rows.tolist(), found.labels.tolist(), strict=True)), [
        (c, bag.tolist()) for c, bag in found.bags
    ]


@pytest.mark.parametrize(
    ("answer", "labels", "bags"),
    [
        ((2, 4, [YES, NO]), {1: [YES, NO]}, []),
        ((2.5, 2.6, [YES, UNKNOWN]), {1: [YES, UNKNOWN]}, []),
        ((2.5, 2.6, [NO, NO]), {}, []),
        ((3.5, 4.5, [YES, UNKNOWN]), {}, [(0, [1, 2])]),
        ((1, 6, [YES, NO]), {1: [UNKNOWN, NO], 2: [UNKNOWN, NO]}, [(0, [0, 1, 2])]),
        ((26, 30, [NO, UNKNOWN]), {13: [NO, UNKNOWN], 14: [NO, UNKNOWN]}, []),
    ],
)
def test_an_answer_speaks_only_of_what_it_can(project, answer, labels, bags):
    assert taught(project, answer) == (labels, bags)


def test_a_close_answer_beats_a_long_one_whatever_their_order(project):
    labels, _ = taught(project, (2, 4, [YES, UNKNOWN]), (0, 6, [NO, NO]))
    assert labels == {0: [NO, NO], 1: [YES, NO], 2: [NO, NO]}
