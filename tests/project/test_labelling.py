import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import earmark
from earmark.errors import UsageError


def scores(project):
    return project.classifier().scan(project.pool, 0, len(project.pool))


def said(project):
    return [(given.clip, given.verdicts) for given in project.answers()]


def test_answers_teach_the_sounds_and_outlive_the_process(project, survey):
    project.set_classes(survey.classes)
    survey.teach(project, 30)
    reopened = earmark.Project.open(project.folder)
    clips = reopened.pool.clips(range(len(reopened.pool)))
    truth = np.array([[label in survey.truth(clip) for label in survey.classes] for clip in clips])
    assert len(reopened.answers()) == 30
    assert (reopened.classifier().decide(scores(reopened)) != truth).sum() <= 2


def test_each_window_is_asked_once_and_then_the_pool_runs_out(project):
    project.set_classes(["whistle"])
    asked = set()
    while clips := project.next_clips(45):
        for clip in clips:
            assert clip not in asked
            asked.add(clip)
            project.answer(clip, [])
    assert len(asked) == 180
    with pytest.raises(earmark.EarmarkError, match="no unanswered window"):
        project.next_clip()


def test_a_retried_answer_counts_once(project):
    project.set_classes(["whistle"])
    clip = project.next_clip()
    assert project.answer(clip, ["whistle"], key="a") == project.answer(clip, [], key="a")
    assert said(project) == [(clip, {"whistle": "yes"})]


def test_undo_restores_the_model_and_a_retried_undo_takes_no_more(project, survey):
    project.set_classes(survey.classes)
    survey.teach(project, 12)
    before, clip = scores(project), project.next_clip()
    project.answer(clip, ["whistle", "knock"], key="slip")
    assert not np.allclose(scores(project), before, atol=1e-3)
    assert project.undo(key="slip") == clip
    assert project.undo(key="slip") is None
    assert len(project.answers()) == 12
    np.testing.assert_allclose(scores(project), before, atol=1e-3)


def test_undo_takes_back_only_ones_own_answer(project):
    project.set_classes(["whistle"])
    first, second = project.next_clips(2)
    project.answer(first, [], person="first")
    project.answer(second, [], person="second")
    assert project.undo(person="first") == first
    assert project.undo(person="first") is None


def test_a_skipped_clip_is_no_answer_and_does_not_return(project):
    project.set_classes(["whistle"])
    clip = project.next_clip()
    project.skip(clip)
    assert project.status().labels == 0
    assert clip not in earmark.Project.open(project.folder).next_clips(179)


def test_audit_answers_do_not_train(project, survey):
    project.set_classes(survey.classes)
    survey.teach(project, 12)
    before = scores(project)
    project.answer(project.next_clip(), ["whistle"], purpose="audit")
    np.testing.assert_array_equal(scores(project), before)


def test_a_class_added_later_is_unknown_in_earlier_answers(project):
    project.set_classes(["whistle"])
    clip = project.next_clip()
    project.answer(clip, [])
    project.add_class("knock")
    assert said(project) == [(clip, {"whistle": "no"})]


def test_renaming_merging_and_removing_classes_keeps_their_answers(project):
    project.set_classes(["a", "b", "c"])
    clip = project.next_clip()
    project.answer(clip, ["b"], unsure=["c"])
    project.merge_class("b", into="a")
    project.rename_class("a", "bird")
    project.remove_class("c")
    assert said(project) == [(clip, {"bird": "yes"})]
    project.add_class("C")
    assert said(project) == [(clip, {"bird": "yes", "C": "unsure"})]


@pytest.mark.parametrize("names", [["a", "A"], [" "], ["a\nb"], ["x" * 201], [str(n) for n in range(2001)]])
def test_bad_class_names_are_refused_and_change_nothing(project, names):
    project.set_classes(["whistle"])
    with pytest.raises(UsageError):
        project.set_classes(names)
    assert project.classes == ["whistle"]


@pytest.mark.parametrize("present", [[], ["a", "b"], ["c"]])
def test_an_exclusive_answer_names_exactly_one_known_class(project, present):
    project.set_classes(["a", "b"], exclusive=True)
    with pytest.raises(UsageError):
        project.answer(project.next_clip(), present)
    assert project.answers() == []


def test_people_labelling_at_once_never_share_a_clip(project):
    project.set_classes(["whistle"])

    def work(person):
        for _ in range(8):
            project.answer(project.next_clip(person=person), [], person=person)

    with ThreadPoolExecutor(4) as people:
        list(people.map(work, "abcd"))
    assert len({given.clip for given in project.answers()}) == 32


def test_overlap_asks_a_second_person_and_measures_agreement(project):
    project.set_classes(["whistle"])
    project.overlap = 1
    clips = project.next_clips(4, person="a")
    for clip, present in zip(clips, ["whistle", "whistle", [], []], strict=True):
        project.answer(clip, present, person="a")
    assert project.next_clips(4, person="b") == clips
    for clip, present in zip(clips, ["whistle", [], [], []], strict=True):
        project.answer(clip, present, person="b")
    assert project.agreement() == [("whistle", 4, 3, pytest.approx((3 / 4 - 34 / 64) / (30 / 64)))]


def test_the_majority_wins_a_tie_is_unsure_and_a_correction_settles_it(project):
    project.set_classes(["whistle"])
    clip, outcomes = project.next_clip(), []
    for person, present, purpose in [
        ("a", "whistle", "label"),
        ("b", [], "label"),
        ("c", "whistle", "label"),
        ("b", [], "review"),
    ]:
        project.answer(clip, present, person=person, purpose=purpose)
        (tally,) = project.status().classes
        outcomes.append((tally.yes, tally.no, tally.unsure))
    assert outcomes == [(1, 0, 0), (0, 0, 1), (1, 0, 0), (0, 1, 0)]


def test_answers_outlive_a_change_of_window(project, survey):
    project.set_classes(survey.classes)
    survey.teach(project, 30)
    before = said(project)
    assert project.configure(window_s=1.0)
    assert project.partial
    project.index(workers=1)
    assert (len(project.pool), project.partial) == (360, False)
    assert [(clip.stretch, verdicts) for clip, verdicts in said(project)] == [
        (c.stretch, v) for c, v in before
    ]
    (best,) = project.pool.clips([scores(project)[:, 0].argmax()])
    assert "whistle" in survey.truth(best)


def test_an_outside_example_teaches_even_after_its_file_and_the_project_move(project, survey, tmp_path):
    file, start_s, _, label = survey.events[0]
    project.set_classes([label])
    project.add_example(
        shutil.copy(survey.folder / file, tmp_path / "mine.wav"), [label], start_s=start_s - 0.5
    )
    (tmp_path / "mine.wav").unlink()
    project.close()
    moved = earmark.Project.open(shutil.move(project.folder, tmp_path / "moved"))
    (best,) = moved.pool.clips([scores(moved)[:, 0].argmax()])
    assert label in survey.truth(best)
    assert moved.status().recordings == 12


def test_a_clip_that_is_answered_while_another_persons_are_being_found_is_not_handed_out(project):
    project.set_classes(["whistle"])
    first, second = project.pool.clips(range(2))
    project.hold(lambda: [first], "Ana", 1)

    def find_slowly():
        found = list(project.unanswered([first, second], "whistle"))
        project.answer(first, [], person="Ana")
        return found

    assert project.hold(find_slowly, "Ben", 2) == [second]
