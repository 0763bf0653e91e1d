"""`earmark.simulate` on arrays."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as oracle

import earmark
from earmark.errors import UsageError
from earmark.learning import metrics
from earmark.learning.engine import Engine
from earmark.learning.pool import ArrayPool, Places
from earmark.learning.simulation.subset import Subset
from earmark.learning.trial import Annotator

RNG = np.random.default_rng(0)
KINDS = np.arange(150) % 3
NAMES = np.array(["dog", "owl", "saw"])[KINDS]
VECTORS = RNG.normal(0, 0.5, (150, 6)) + np.eye(3)[KINDS].repeat(2, axis=1)
FOLDS = np.arange(150) // 50


def simulate(labels=NAMES, methods="margin", budget=12, vectors=VECTORS, **options):
    return earmark.simulate(vectors, labels, methods, budget, **{"folds": FOLDS, "workers": 1} | options)


def test_curves_rise_with_every_label_counted():
    progress = []
    result = simulate(budget=30, start=2, repeats=2, on_progress=lambda *now: progress.append(now))
    assert result.exclusive
    assert result.at == list(range(6, 31, 2))
    assert 0.5 < result.mean("margin")[6] < result.mean("margin")[30]
    assert progress == [(done, 6) for done in range(7)]
    for run in result.runs:
        assert len(set(run.labelled)) == 30
        assert np.bincount(KINDS[run.labelled[:6]]).tolist() == [2, 2, 2]


def test_a_score_is_what_a_learner_given_those_labels_would_get():
    (run,) = simulate(test_folds=[2]).runs
    learner = earmark.Learner(VECTORS[:100], ["dog", "owl", "saw"], exclusive=True, method="margin")
    for row in run.labelled:
        learner.tell(row, [NAMES[row]])
    expected = oracle.recall_score(
        KINDS[100:], learner.predict(VECTORS[100:]).argmax(axis=1), average="macro"
    )
    assert run.scores["macro_recall"][-1] == pytest.approx(expected)


def test_the_seed_fixes_the_result_on_any_number_of_cores():
    options = {"methods": ["margin", "random:trees=5"], "folds": 3, "start": 1, "error_rate": 0.2}
    result = simulate(**options, seed=1)
    assert simulate(**options, seed=1, workers=2).to_json() == result.to_json()
    assert simulate(**options, seed=2).runs != result.runs
    assert result.runs[0].labelled[:3] == result.runs[1].labelled[:3]


@pytest.mark.parametrize("method", ["default", "lc-varied:trees=5", "maxherding"])
def test_nothing_of_the_test_fold_reaches_the_learner(method):
    present, vectors = KINDS == 0, VECTORS.copy()
    (run,) = simulate(present, method, test_folds=[2], start=1).runs
    present[100:], vectors[100:] = ~present[100:], 5 - vectors[100:]
    (altered,) = simulate(present, method, vectors=vectors, test_folds=[2], start=1).runs
    assert max(run.labelled) < 100
    assert altered.labelled == run.labelled
    assert altered.scores != run.scores


def test_folds_keep_groups_whole_and_share_out_a_rare_class():
    groups = np.arange(150) // 10
    result = simulate(
        np.isin(np.arange(150), [3, 14, 25]), "random:trees=1", 100, folds=3, groups=groups, at=[100]
    )
    held_out = [np.setdiff1d(np.arange(150), run.labelled) for run in result.runs]
    assert sorted(np.concatenate(held_out)) == list(range(150))
    assert [len(set(groups[rows])) for rows in held_out] == [5, 5, 5]
    assert [run.scores["positives_found"] for run in result.runs] == [[2], [2], [2]]


def test_a_starting_set_may_be_given_by_row():
    assert simulate(start=[7, 3], test_folds=[1]).runs[0].labelled[:2] == [7, 3]


def test_labels_may_be_names_lists_or_booleans():
    table = np.eye(3, dtype=bool)[KINDS]
    forms = [KINDS, [[name] for name in NAMES], table, table.astype(int).tolist()]
    assert all(simulate(labels, budget=5).runs == simulate(budget=5).runs for labels in forms)
    one = simulate(classes=["owl"], budget=5)
    assert (one.exclusive, one.metrics[0]) == (False, "average_precision")
    assert one.runs == simulate(KINDS == 1, budget=5).runs
    assert one.runs == simulate([["owl"] * int(kind == 1) for kind in KINDS], budget=5).runs


@pytest.mark.parametrize("exclusive", [True, False])
def test_the_annotator_errs_at_its_rate(exclusive):
    truth = np.eye(3, dtype=bool)[np.arange(2000) % 3]
    answers = np.array([Annotator(truth, exclusive, 0.2).answer(row) for row in range(2000)])
    assert (answers != truth).any(axis=1).mean() == pytest.approx(0.2, abs=0.025)
    assert set((answers != truth).sum(axis=1)) == {0, 2 if exclusive else 1}


def test_wrong_answers_lower_the_score():
    assert simulate(error_rate=1.0, budget=20).mean("margin")[20] < 0.2


def test_it_says_when_a_method_ran_on_bounded_candidates():
    result = simulate(methods=["margin:max_rows=100", "margin"], folds=5, test_folds=[1])
    assert result.bounded == ["margin:max_rows=100"]
    assert "too large for margin:max_rows=100" in str(result)


def test_bands_are_t_intervals_and_absent_for_one_run(tmp_path):
    result = simulate()
    scores = [run.scores["macro_recall"][-1] for run in result.runs]
    low, high = stats.t.interval(0.95, 2, np.mean(scores), stats.sem(scores))
    assert result.table()[1][11] == ["margin", "macro_recall", 12, *np.round([np.mean(scores), low, high], 4)]
    single = simulate(test_folds=[0])
    assert json.loads(json.dumps(single.to_json(), allow_nan=False))["curves"][0]["low"] is None
    single.plot(tmp_path / "curves.svg")
    assert "Macro recall" in (tmp_path / "curves.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": NAMES[:9]}, "labels must have an entry for each of the 150"),
        ({"budget": 101}, "more than a pool of 100"),
        ({"budget": 2.5}, "budget must be a whole number"),
        ({"start": 5}, "starting set has 15 labels"),
        ({"start": [0]}, "starting row 0 is not in the pool"),
        ({"error_rate": 10}, "share from 0 to 1"),
        ({"folds": 4, "groups": FOLDS}, "4 folds need 4 groups"),
        ({"folds": np.zeros(150)}, "only one fold"),
        ({"test_folds": [9]}, "no fold '9'"),
        ({"classes": ["cat"]}, "no example of the class 'cat'"),
        ({"classes": ["dog", "owl"], "exclusive": True}, "50 clips have none or several"),
        ({"methods": ["margin", "ac"], "exclusive": False}, "may overlap"),
    ],
)
def test_a_mistake_is_refused_before_any_work(options, message, monkeypatch):
    monkeypatch.delattr(Engine, "teach")
    with pytest.raises(UsageError, match=message):
        simulate(**options)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), max_size=20))
def test_scores_agree_with_scikit_learn_even_with_ties(pairs):
    scores, truth = map(np.array, zip((3, True), *pairs, strict=True))
    assert metrics.average_precision(scores, truth) == pytest.approx(
        oracle.average_precision_score(truth, scores)
    )
    assert metrics.f_measure(scores > 2, truth) == pytest.approx(oracle.f1_score(truth, scores > 2))


def test_a_subset_renumbers_its_recordings_rows():
    recording = np.arange(150) // 10
    places = Places(recording, recording, np.zeros(150), np.ones(150), 10 * recording, 10 * recording + 10)
    rows = np.flatnonzero(recording % 2)
    subset, weights = Subset(ArrayPool(VECTORS, places), rows), np.ones((6, 1), np.float32)
    found = subset.places(np.array([0, 13]))
    assert (found.recording.tolist(), found.first_row.tolist(), found.stop_row.tolist()) == (
        [1, 3],
        [0, 10],
        [10, 20],
    )
    np.testing.assert_allclose(subset.dot(5, 25, weights), VECTORS[rows[5:25]] @ weights, atol=1e-5)
