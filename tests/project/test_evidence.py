"""Which windows an answer speaks of. The first recording has windows 0 to 14, of two seconds each."""

import pytest

from earmark.learning.evidence import NO, UNKNOWN, YES
from earmark.project.model.evidence import EvidenceBuilder


def taught(project, *answers):
    project.set_classes(["a", "b"])
    recording = project.pool.clips([0])[0].recording.id
    for start_s, end_s, labels in answers:
        said = dict(zip(project.classes, labels, strict=True))
        present, asked = ([name for name in said if said[name] in wanted] for wanted in ([YES], [YES, NO]))
        project.answer(project.clip(recording, start_s, end_s), present, asked=asked)
    account = project.account()
    found = EvidenceBuilder(account.rules.class_ids, lambda _: None).evidence(project.pool, account)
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
        ((1, 6, [YES, NO]), {0: [UNKNOWN, NO], 1: [UNKNOWN, NO], 2: [UNKNOWN, NO]}, [(0, [0, 1, 2])]),
        ((26, 30, [NO, UNKNOWN]), {13: [NO, UNKNOWN], 14: [NO, UNKNOWN]}, []),
    ],
)
def test_an_answer_speaks_only_of_what_it_can(project, answer, labels, bags):
    assert taught(project, answer) == (labels, bags)


def test_a_label_for_the_whole_recording_erases_no_closer_answer(project):
    labels, _ = taught(project, (2, 4, [YES, UNKNOWN]), (0, 30, [NO, NO]))
    assert labels == {row: [YES if row == 1 else NO, NO] for row in range(15)}


@pytest.mark.parametrize("order", [1, -1])
def test_a_window_holds_a_class_if_any_part_of_it_does(project, order):
    answers = [(2, 3, [YES, UNKNOWN]), (3, 4, [NO, UNKNOWN])]
    assert taught(project, *answers[::order]) == ({1: [YES, UNKNOWN]}, [])


def test_short_noes_add_up(project):
    assert taught(project, (2, 2.6, [NO, NO]), (3, 3.6, [NO, UNKNOWN])) == ({1: [NO, UNKNOWN]}, [])


def test_a_no_on_part_of_a_longer_yes_narrows_it(project):
    labels, bags = taught(project, (2, 8, [YES, UNKNOWN]), (4, 6, [NO, UNKNOWN]))
    assert (labels, bags) == ({2: [NO, UNKNOWN]}, [(0, [1, 3])])
