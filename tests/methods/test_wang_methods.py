"""The forest, and the strategies of Wang et al."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from earmark import Learner
from earmark.learning.method import Candidates, LabelledVectors, Task
from earmark.learning.methods import make_method
from earmark.learning.methods.forest import Forest
from earmark.learning.pool import ArrayPool

STEPS = np.arange(21, dtype=np.float32)[:, None] / 20  # each row's one number is its score, under `scored`


@pytest.fixture
def scored(monkeypatch):
    """Makes every forest give a row its first number as its score."""
    monkeypatch.setattr(
        Forest, "__call__", lambda _, vectors: np.hstack([1 - vectors[:, :1], vectors[:, :1]])
    )
    monkeypatch.setattr(Forest, "second_outcome", lambda _, columns: columns[0])


def started(method, vectors=STEPS, **options):
    learner = Learner(vectors, ["buzz"], method=method, **options)
    learner.tell(0, [])
    learner.tell(len(vectors) - 1, ["buzz"])
    return learner


def questions(learner, n):
    asked = []
    for _ in range(n):
        asked.append(learner.ask())
        learner.tell(asked[-1], [])
    return asked


@pytest.mark.parametrize("n_outcomes", [2, 4])
def test_the_forest_is_scikit_learns(n_outcomes):
    rng = np.random.default_rng(0)
    vectors, others = (
        rng.normal(size=(40, 9)).astype(np.float32),
        rng.normal(size=(300, 9)).astype(np.float32),
    )
    vectors[:8] = vectors[8:16]  # equal vectors with different answers make leaves that are not pure
    outcomes, others = rng.integers(n_outcomes, size=40), np.vstack([others, vectors])
    expected = RandomForestClassifier(30, random_state=5).fit(vectors, outcomes).predict_proba(others)
    forest = Forest(vectors, outcomes, n_outcomes, n_trees=30, seed=5)
    np.testing.assert_allclose(forest(others), expected, atol=1.01 / 30)  # one tree may break a tie otherwise
    np.testing.assert_allclose(forest.second_outcome(others.T.copy()), forest(others)[:, 1], atol=1e-6)


@pytest.mark.parametrize("n_classes", [1, 3])
def test_least_confidence_picks_what_scikit_activeml_picks(n_classes):
    pool = pytest.importorskip("skactiveml.pool")
    wrap = pytest.importorskip("skactiveml.classifier").SklearnClassifier
    rng, outcomes = np.random.default_rng(0), list(range(max(n_classes, 2)))
    truth = np.arange(40) % len(outcomes)  # few rows, so that a hundred trees' votes seldom tie
    vectors = (rng.normal(size=(40, 6)) + truth[:, None]).astype(np.float32)
    method = make_method("lc", Task(n_classes, exclusive=n_classes > 1))
    method.look(Candidates(ArrayPool(vectors), np.arange(40), np.ones(40, bool)))
    told, untied = np.where(np.arange(40) < 9, truth, np.nan), 0
    for _ in range(8):
        rows = np.flatnonzero(~np.isnan(told))
        method.fit(
            LabelledVectors(
                vectors[rows], np.eye(len(outcomes), dtype=np.int8)[truth[rows], -n_classes:], rows
            )
        )
        (ours,) = method.choose(np.isnan(told), 1, None)
        forest = wrap(
            RandomForestClassifier(random_state=int(method.rng().integers(2**31))), classes=outcomes
        )
        strategy = pool.UncertaintySampling("least_confident", random_state=0)
        (theirs,), (utilities,) = strategy.query(vectors, told, forest, return_utilities=True)
        tied = np.flatnonzero(np.isclose(utilities, utilities[theirs]))
        assert ours.row in tied
        untied += len(tied) == 1
        told[ours.row] = truth[ours.row]
    assert untied


@pytest.mark.usefixtures("scored")
def test_least_confidence_works_outward_from_its_threshold():
    assert questions(started("lc"), 1) == [10]
    assert questions(started("lc:threshold=0.31"), 4) == [6, 7, 5, 8]


@pytest.mark.usefixtures("scored")
def test_a_large_pool_yields_its_one_least_confident_clip_and_draws_evenly_among_many():
    scores = np.where(np.arange(20_000) % 2, 0.51, 0.1).astype(np.float32)[:, None]
    scores[12_345] = 0.5
    assert {started("lc:trees=1", scores, seed=seed).ask() for seed in range(5)} == {12_345}
    scores[::100] = 0.5
    asked = [started("lc:trees=1", scores, seed=seed).ask() for seed in range(60)]
    assert (scores[asked] == 0.5).all()
    assert len(set(asked)) > 45


@pytest.mark.usefixtures("scored")
def test_a_varied_threshold_lies_between_the_validation_classes():
    learner = started(
        "lc-varied", validation=([[0.1], [0.175], [0.225], [0.9]], [[], [], ["buzz"], ["buzz"]])
    )
    assert learner.ask() == 4
    assert learner.predict([[0.19], [0.21]]).tolist() == [[False], [True]]


@pytest.mark.usefixtures("scored")
@pytest.mark.parametrize(("method", "checks"), [("ac:every=5", [5, 10]), ("ac", [10])])
def test_alternating_confidence_checks_a_clip_above_085_at_its_frequency(method, checks):
    asked = questions(started(method), 12)
    assert [turn for turn, row in enumerate(asked, 1) if STEPS[row] > 0.86] == checks
    assert max(abs(row - 10) for turn, row in enumerate(asked, 1) if turn not in checks) == 5


@pytest.mark.usefixtures("scored")
def test_alternating_confidence_draws_its_check_at_random_and_falls_back_if_there_is_none():
    assert {started("ac:every=1", seed=seed).ask() for seed in range(12)} == {18, 19}
    assert started("ac:every=1,confidence=0.99").ask() == 10


@pytest.mark.usefixtures("scored")
@pytest.mark.parametrize(("confidence", "each"), [(0.95, 2), (0.98, 1), (0.995, 0)])
def test_ssal_trains_on_a_balanced_set_of_confident_predictions(confidence, each, monkeypatch):
    trained = []
    monkeypatch.setattr(Forest, "__init__", lambda _, *examples, **__: trained.append(examples))
    scores = np.array([0.2, 0.001, 0.002, 0.003, 0.004, 0.5, 0.9, 0.96, 0.99, 0.8], np.float32)[:, None]
    assert started(f"ssal:confidence={confidence}", scores).ask() == 5
    vectors, outcomes, _ = trained[-1]
    assert outcomes.tolist() == [0, 1] + [0] * each + [1] * each
    assert (abs(vectors[2:, 0] - outcomes[2:]) < 1 - confidence).all()


def test_random_questions_ignore_the_answers():
    one, other = (Learner(STEPS, ["buzz"], method="random:trees=1") for _ in range(2))
    asked = questions(one, 8)
    for row in asked:
        assert other.ask() == row
        other.tell(row, ["buzz"] * (row % 2))
    assert asked != sorted(asked)
