import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark import EarmarkError
from earmark.project.tables.truth import overlap_labels

MARSH, YARD = "marsh/20260501_000000.wav", "yard/20260501_000000.wav"


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 200), st.integers(1, 60)), max_size=4), st.integers(1, 30))
def test_a_window_holds_an_event_that_it_overlaps_by_half_a_second_or_half_the_event(tenths, hop):
    starts = range(0, 200, hop)
    shared = [[(min(s + 20, at + n) - max(s, at), n) for at, n in tenths] for s in starts]
    events = [(at / 10, (at + n) / 10) for at, n in tenths]
    holds, touches = overlap_labels([s / 10 for s in starts], [s / 10 + 2 for s in starts], events)
    assert holds.tolist() == [any(both >= min(5, n / 2) for both, n in each) for each in shared]
    assert (holds | touches).tolist() == [any(both > 0 for both, _ in each) for each in shared]


def test_timed_events_label_their_windows(project, survey):
    truth = project.read_truth(survey.folder / "events.csv")
    labelled = [[name for name, held in zip(truth.classes, row, strict=True) if held] for row in truth.labels]
    assert labelled == [survey.truth(clip) for clip in project.pool.clips(truth.rows)]
    assert (len(truth.rows), truth.folds, truth.ambiguous.any()) == (180, None, False)


def test_truth_covers_the_recordings_named_or_else_every_one(project, tmp_path):
    (tmp_path / "t.csv").write_text(f"file,label,fold,group\n{MARSH},owl,1,a\n{YARD},,2,b\ngone.wav,owl,1,c")
    truth = project.read_truth(tmp_path / "t.csv")
    rows = sorted(zip(truth.folds, truth.groups, truth.labels[:, 0], strict=True))
    assert rows == [("1", "a", True)] * 15 + [("2", "b", False)] * 15
    assert [problem.where for problem in truth.problems] == ["line 4"]
    assert len(project.read_truth(tmp_path / "t.csv", every_recording=True).rows) == 180


def test_exported_answers_are_truth_only_where_they_were_given(project, tmp_path):
    project.set_classes(["owl"])
    for start_s, present, unsure in ((0, ["owl"], []), (4, [], []), (8, [], ["owl"])):
        project.answer(project.clip(MARSH, start_s, start_s + 2), present, unsure=unsure)
    project.export_labels(tmp_path / "t.csv")
    truth = project.read_truth(tmp_path / "t.csv")
    assert (truth.labels.T.tolist(), truth.ambiguous.T.tolist()) == ([[1, 0, 0]], [[0, 0, 1]])


def test_guesses_are_not_truth(project, tmp_path):
    (tmp_path / "t.csv").write_text(f"file,start,end,label,confirmed\n{MARSH},0,2,owl,no")
    with pytest.raises(EarmarkError, match="a model's guesses"):
        project.read_truth(tmp_path / "t.csv")
