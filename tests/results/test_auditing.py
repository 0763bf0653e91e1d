import json
from dataclasses import replace
from itertools import compress, islice

import pytest

import earmark
from earmark.learning.audit.estimate import Estimate, Figure
from earmark.project.audit.advice import advise
from earmark.project.audit.summary import AuditFindings


def listen(project, survey, answers, label="whistle"):
    audit = project.audit(label)
    for clip in islice(audit, answers):
        audit.answer(clip, label in survey.truth(clip))
    return audit


def teach_more(project, survey):
    file, start_s, *_ = survey.events[2]
    clip = project.clip(file, start_s - 0.5, start_s + 1.5)
    project.answer(clip, survey.truth(clip))


def test_a_whole_audit_gives_the_true_figures_of_the_events(taught, survey):
    truth = {(file, start_s - 0.5) for file, start_s, _, label in survey.events if label == "whistle"}
    snapshot, windows = taught.snapshot(), taught.pool.clips(range(180))
    flagged = snapshot.decide(snapshot.judge(0, 180).scores)[:, 0]
    answered = {(given.clip.file, given.clip.start_s) for given in taught.answers()}
    found = {(clip.file, clip.start_s) for clip in compress(windows, flagged)} - answered
    truth -= answered
    audit = listen(taught, survey, 1000).standing().audit
    assert (audit.answers + audit.taught, audit.left, audit.current) == (180, 0, True)
    assert audit.untaught.precision == Figure(*[len(found & truth) / len(found)] * 3, True)
    assert audit.untaught.missed == Figure(*[len(truth - found)] * 3, True)
    assert audit.estimate.precision == audit.estimate.recall == Figure(1, 1, 1, True)
    assert audit.estimate.prevalence.value == 12 / 180


def test_audit_answers_are_blind_logged_and_never_teach(taught, survey):
    before = taught.classifier().scan(taught.pool, 0, 180)
    audit = taught.audit("whistle")
    for clip in islice(audit, 30):
        assert clip.reason == "drawn at random for the audit"
        audit.answer(clip, "whistle" not in survey.truth(clip))
    reopened = earmark.Project.open(taught.folder)
    assert reopened.classifier().scan(reopened.pool, 0, 180) == pytest.approx(before)
    assert [answer.purpose for answer in reopened.store.answers.standing()].count("audit") == 30


def test_an_estimate_stays_with_the_model_that_it_judged(taught, survey, run):
    first = listen(taught, survey, 40).standing().audit
    reopened = earmark.Project.open(taught.folder)
    assert reopened.audit("whistle").standing().audit == first

    teach_more(reopened, survey)
    assert reopened.audit("whistle").standing().audit == replace(first, current=False)
    assert "AN EARLIER MODEL" in run("audit").out

    reopened.configure(window_s=3.0)
    assert reopened.audit("whistle").standing().audit == replace(first, current=False)
    reopened.index(workers=1)
    assert listen(reopened, survey, 5).standing().audit.answers == 45

    assert run("audit", "whistle", "--restart").status == 0
    fresh = listen(reopened, survey, 1).standing().audit
    assert (fresh.answers, fresh.current) == (1, True)


def test_a_class_with_no_example_has_nothing_to_audit(taught):
    taught.add_class("owl")
    with pytest.raises(earmark.EarmarkError, match="no example of owl"):
        taught.audit("owl").next_clip()


def test_advice_can_compare_with_the_last_audit_that_went_far_enough(taught, survey):
    audit = listen(taught, survey, 1000)
    first = audit.standing().audit
    for _ in range(2):
        audit.restart()
        assert taught.store.state.get(f"audit of class {audit.class_id}")["earlier"] == [
            first.taught,
            first.untaught.f1.value,
        ]


def test_undo_and_unsure(taught, survey):
    audit = listen(taught, survey, 3)
    clip = audit.next_clip()
    audit.answer(clip, None)
    assert (audit.standing().audit.answers, audit.standing().audit.unsure) == (4, 1)
    taught.undo()
    assert (audit.standing().audit.answers, audit.next_clip()) == (3, clip)


def test_a_chosen_threshold_is_used_until_the_model_changes(taught, survey, run):
    own = taught.classifier().thresholds.copy()
    listen(taught, survey, 1000)
    said = json.loads(run("audit", "whistle", "--recall", "0.5", "--json").out)["classes"][0]["audit"]
    assert said["chosen"]
    assert 0.5 <= said["untaught"]["recall"]["value"] < 0.8
    assert said["goal"] == ["recall", 0.5]
    assert taught.snapshot().thresholds.tolist() == [said["threshold"], own[1]]
    assert said["threshold"] > own[0]

    run("audit", "whistle", "--own-threshold")
    assert taught.snapshot().thresholds.tolist() == own.tolist()

    run("audit", "whistle", "--recall", "0.5")
    teach_more(taught, survey)
    assert taught.snapshot().thresholds.tolist() == taught.classifier().thresholds.tolist()
    assert "earlier model" in run("detect").err
    assert "Audit it first" in run("audit", "whistle", "--recall", "0.5").err


def test_detect_uses_the_chosen_threshold(taught, survey):
    listen(taught, survey, 1).choose_threshold()
    audit = listen(taught, survey, 30)
    choice = audit.choose_threshold(recall=0.4)
    guesses = [event.score for event in taught.detect() if event.label == "whistle" and not event.confirmed]
    assert min(guesses, default=1) >= choice.threshold - 1e-6


def test_a_damaged_sample_is_explained_and_a_restart_cures_it(taught, survey, run):
    taught.audit("whistle").restart()
    for sample in (taught.folder / "audits").iterdir():
        sample.write_bytes(b"PK")
    assert "--restart" in run("audit").err
    assert run("audit", "whistle", "--restart").status == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--precision", "0.9"], "Name the class"),
        (["whistle", "--precision", "90"], "such as 0.9"),
        (["whistle", "--precision", "0.9", "--recall", "0.9"], "only one"),
        (["owl"], "no class 'owl'"),
    ],
)
def test_wrong_options_are_explained(taught, run, options, cause):
    outcome = run("audit", *options)
    assert outcome.status == 2
    assert cause in outcome.err


def test_exclusive_classes_are_audited_by_their_likeliest_class(project, survey):
    project.set_classes(["whistle", "other"], exclusive=True)
    for at in range(0, 30, 2):
        clip = project.clip(survey.events[0][0], at, at + 2)
        project.answer(clip, ["whistle" if "whistle" in survey.truth(clip) else "other"])
    seconds = sum(e.end_s - e.start_s for e in project.detect(edges="windows") if e.label == "whistle")
    audit = listen(project, survey, 10).standing().audit
    assert (audit.flagged + 1, audit.threshold) == (seconds / 2, None)


def figures(precision, recall):
    precision, recall = (Figure(value, low, 1, True) for value, low in (precision, recall))
    return Estimate(precision, recall, recall, recall, recall)


def findings(precision, recall, answers=100, current=True, own=None):
    results = figures(precision, recall)
    counts = {"windows": 900, "flagged": 50, "taught": 100, "answers": answers, "unsure": 0, "left": 800}
    return AuditFindings(
        "", current, 0.5, False, None, **counts, estimate=results, untaught=own or results, forecast=None
    )


@pytest.mark.parametrize(
    ("yes", "audit", "earlier", "action", "words"),
    [
        (3, None, None, "label", "Keep labelling"),
        (20, None, None, "audit", "Audit now"),
        (20, findings((0.9, 0.8), (0.9, 0.8), current=False), None, "audit", "has changed"),
        (20, findings((0.9, 0.8), (0.9, 0.8), answers=60), None, "audit", "40 more"),
        (20, findings((0.9, 0.8), (0.9, 0.8)), None, "stop", "both at least 80%"),
        (20, findings((1, 1), (0.9, 0.8), own=figures((0.6, 0.5), (0.9, 0.8))), None, "verify", "is weaker"),
        (20, findings((0.9, 0.8), (0.95, 0.55)), None, "audit", "recall could be as low as 55%"),
        (20, findings((0.9, 0.8), (0.797, 0.3)), None, "audit", "recall could be as low as 30%"),
        (20, findings((0.9, 0.8), (None, 0.05)), None, "label", "misses some"),
        (20, findings((0.9, 0.7), (0.9, 0.8)), None, "audit", "precision could be as low as 70%"),
        (20, findings((0.9, 0.8), (0.5, 0.3)), (50, 0.3), "label", "recall, at 50%"),
        (20, findings((0.9, 0.8), (0.5, 0.3)), (50, 0.5), "verify", "not visibly helped"),
    ],
)
def test_advice(yes, audit, earlier, action, words):
    advice = advise(yes, 50, audit, earlier)
    assert advice.action == action
    assert words in advice.text
    assert ("You can stop" in advice.text) == (action == "stop")
