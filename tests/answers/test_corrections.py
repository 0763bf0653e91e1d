"""A correction replaces what was said before it, wherever that answer counted."""

from itertools import islice

import pytest


@pytest.fixture
def taught(project, survey):
    project.set_classes(survey.classes)
    for file, start_s, _, label in survey.events[:6]:
        for offset_s, present in ((-0.5, [label]), (1.5, None)):
            clip = project.clip(file, (start_s + offset_s) % 30, (start_s + offset_s) % 30 + 2)
            project.answer(clip, present or survey.truth(clip))
    return project


def said(project, clip, label):
    return project.account().verdict(clip.stretch, project.class_ids()[label])


def whistles(project, clip):
    events = (event for event in project.detect() if (event.file, event.label) == (clip.file, "whistle"))
    return [event for event in events if event.start_s < clip.end_s and clip.start_s < event.end_s]


def test_correcting_a_teammates_audit_answer_changes_the_figures_and_not_the_model(taught, survey):
    audit = taught.audit("whistle")
    given = [
        (clip, audit.answer(clip, "whistle" in survey.truth(clip), person="ana"))
        for clip in islice(audit, 40)
    ]
    clip, answer = next((clip, answer) for clip, answer in given if "whistle" in survey.truth(clip))
    before, fingerprint = audit.standing().audit, taught.snapshot().fingerprint

    taught.answer(clip, [], asked=["whistle"], person="ben", corrects=answer.id)

    after = audit.standing().audit
    assert said(taught, clip, "whistle") == "no"
    assert (after.current, after.answers) == (True, before.answers)
    assert after.estimate != before.estimate
    assert taught.snapshot().fingerprint == fingerprint


def test_correcting_a_teammates_verification_is_not_one_more_vote(taught):
    verification = taught.verify("whistle")
    clip = verification.next_clip(person="ana")
    answer = verification.answer(clip, True, person="ana")
    assert whistles(taught, clip)
    confirmed = verification.progress().confirmed

    taught.answer(clip, [], asked=["whistle"], person="ben", corrects=answer.id)

    assert not whistles(taught, clip)
    assert verification.progress().confirmed == confirmed - 1


def test_correcting_one_class_leaves_what_others_said_of_the_rest(project, survey):
    project.set_classes(survey.classes)
    clip = project.clip(survey.events[0][0], 0, 2)
    wrong = project.answer(clip, [], person="ana")
    for person in ("ben", "cy"):
        project.answer(clip, ["knock"], person=person)

    project.answer(clip, ["whistle"], person="ana", corrects=wrong.id)

    assert (said(project, clip, "whistle"), said(project, clip, "knock")) == ("yes", "yes")


def test_undoing_a_correction_brings_back_what_it_replaced(project, survey):
    project.set_classes(survey.classes)
    clip = project.clip(survey.events[0][0], 0, 2)
    first = project.answer(clip, ["knock"], person="ana")
    project.answer(clip, [], person="ben", corrects=first.id)
    assert said(project, clip, "knock") == "no"
    project.undo(person="ben")
    assert said(project, clip, "knock") == "yes"


def test_reopening_keeps_the_seed_and_gives_the_same_events(project, survey):
    with type(project).open(project.folder, seed=7) as live:
        live.set_classes(survey.classes)
        survey.teach(live, 25)
        events = list(live.detect())
    with type(project).open(project.folder) as reopened:
        assert reopened.seed == 7
        assert repr(list(reopened.detect())) == repr(events) != "[]"


@pytest.mark.parametrize("change", ["rename", "unsure", "other class", "index again"])
def test_an_audit_outlives_work_that_leaves_its_class_alone(taught, survey, change):
    audit, label = taught.audit("whistle"), "whistle"
    for clip in islice(audit, 5):
        audit.answer(clip, "whistle" in survey.truth(clip))
    events = [event.score for event in taught.detect() if event.label == label]
    clip = taught.clip(survey.events[-1][0], 0, 2)
    if change == "rename":
        taught.rename_class(label, label := "piping")
    elif change == "unsure":
        taught.answer(clip, [], unsure=["whistle"], asked=["whistle"])
    elif change == "other class":
        taught.answer(clip, ["knock"], asked=["knock"])
    else:
        taught.index(workers=1)
    assert taught.audit(label).standing().audit.current
    assert [event.score for event in taught.detect() if event.label == label] == events


def test_an_audit_lapses_when_its_class_gets_a_new_yes(taught, survey):
    audit = taught.audit("whistle")
    audit.answer(audit.next_clip(), False)
    taught.answer(taught.clip(survey.events[-1][0], 0, 2), ["whistle"], asked=["whistle"])
    assert not taught.audit("whistle").standing().audit.current
