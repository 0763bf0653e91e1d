"""What every method in the table must do. A new method inherits all of it."""

import numpy as np
import pytest

from earmark import Learner
from earmark.errors import UsageError
from earmark.learning.engine import Engine
from earmark.learning.evidence import UNKNOWN, Evidence
from earmark.learning.methods import METHODS, method_type
from earmark.learning.methods.options import options_of
from earmark.learning.metrics import average_precision
from earmark.learning.pool import ArrayPool

CLASSES = ["dog", "owl", "saw"]
TASKS = ["exclusive", "one class", "overlapping"]
CHEAPER = {"trees": 15, "steps": 10, "batch": 32, "masks": 16, "rate": 0.02}
REFUSE_OVERLAPPING = {"lc", "lc-varied", "ac", "ssal", "dal"}

pytestmark = [pytest.mark.filterwarnings("error"), pytest.mark.parametrize("name", METHODS)]


def quick(name, **more):
    options = {key: value for key, value in (CHEAPER | more).items() if key in options_of(method_type(name))}
    return f"{name}:{','.join(f'{key}={value}' for key, value in options.items())}"


def sounds(task, n, seed):
    """Vectors in which each class that is present raises four numbers of its own."""
    rng = np.random.default_rng(seed)
    truth = (
        np.eye(3, dtype=bool)[rng.integers(3, size=n)] if task == "exclusive" else rng.random((n, 3)) < 0.3
    )
    vectors = (rng.normal(0, 0.4, (n, 12)) + 3 * truth.repeat(4, axis=1)).astype(np.float32)
    return vectors, truth[:, :1] if task == "one class" else truth


def make_learner(name, task, vectors, seed=0):
    if (task == "overlapping" and name in REFUSE_OVERLAPPING) or (name, task) == ("lc-varied", "exclusive"):
        with pytest.raises(UsageError, match="one class"):
            Learner(vectors, CLASSES, task == "exclusive", name, validation=sounds(task, 30, 2))
        return None
    classes = CLASSES[:1] if task == "one class" else CLASSES
    return Learner(vectors, classes, task == "exclusive", quick(name), seed, sounds(task, 30, 2))


def make_engine(name, vectors, **options):
    validation = sounds("one class", 30, 2)
    return Engine(
        ArrayPool(vectors), 1, exclusive=False, method=quick(name, **options), validation=validation
    )


def teach(learner, truth, answers):
    asked = []
    for _ in range(answers):
        asked.append(learner.ask())
        learner.tell(asked[-1], [name for name, held in zip(CLASSES, truth[asked[-1]], strict=False) if held])
    return asked


def evidence(truth, rows):
    return Evidence(np.array(rows), truth[rows].astype(np.int8))


@pytest.mark.parametrize("task", TASKS)
def test_learns_from_a_cold_start_or_says_that_it_cannot(name, task):
    (vectors, truth), (others, expected) = sounds(task, 160, 0), sounds(task, 100, 1)
    if learner := make_learner(name, task, vectors):
        assert np.isfinite(learner.predict_proba(others)).all()
        asked = teach(learner, truth, 30)
        assert len(set(asked)) == 30
        assert all(type(row) is int for row in asked)
        chances = learner.predict_proba(others)
        assert chances.shape == expected.shape
        assert 0 <= chances.min() <= chances.max() <= 1
        assert task != "exclusive" or np.allclose(chances.sum(axis=1), 1, atol=1e-4)
        assert (learner.predict(others) == expected).mean() > 0.85
        assert learner.predict_proba(others[:0]).shape == (0, expected.shape[1])


def test_the_seed_fixes_the_questions_however_often_it_is_consulted(name):
    vectors, truth = sounds("one class", 80, 0)
    plain, pestered = (make_learner(name, "one class", vectors, seed=3) for _ in range(2))
    for _ in range(12):
        pestered.predict_proba(vectors)
        pestered.ask()
        assert teach(plain, truth, 1) == teach(pestered, truth, 1)


@pytest.mark.parametrize("identical", [False, True])
def test_asks_about_every_row_of_a_tiny_pool(name, identical):
    vectors, _ = sounds("one class", 7, 0)
    learner = make_learner(name, "one class", np.ones_like(vectors) if identical else vectors)
    assert sorted(teach(learner, np.arange(7)[:, None] % 2 == 0, 7)) == list(range(7))
    assert np.isfinite(learner.predict_proba(vectors)).all()


def test_a_batch_has_different_rows_with_reasons_and_none_that_is_held(name):
    vectors, truth = sounds("one class", 60, 0)
    engine = make_engine(name, vectors)
    engine.teach(evidence(truth, list(range(10))))
    batch = engine.propose(12, held=range(10, 40), focus=0)
    assert len({query.row for query in batch}) == 12
    assert all(query.row >= 40 and query.reason for query in batch)


def test_a_classifier_is_unchanged_by_later_answers(name):
    vectors, truth = sounds("one class", 60, 0)
    engine = make_engine(name, vectors)
    engine.teach(evidence(truth, list(range(10))))
    early = engine.classifier()
    before = early.predict_proba(vectors)
    engine.teach(evidence(truth, list(range(30))))
    engine.propose()
    np.testing.assert_array_equal(early.predict_proba(vectors), before)


def test_withdrawn_answers_leave_no_trace(name):
    vectors, truth = sounds("one class", 60, 0)
    misled, fresh = make_engine(name, vectors), make_engine(name, vectors)
    misled.teach(evidence(~truth, list(range(20))))
    misled.propose()
    for engine in (misled, fresh):
        engine.teach(evidence(truth, list(range(10))))
    chances = [engine.classifier().predict_proba(vectors) for engine in (misled, fresh)]
    np.testing.assert_allclose(*chances, atol=1e-3)


def test_learns_from_outside_examples_and_not_from_unknowns(name):
    (vectors, truth), (outside, labels) = sounds("one class", 80, 0), sounds("one class", 30, 1)
    positives = np.flatnonzero(truth)
    unknown = np.full((len(positives), 1), UNKNOWN, np.int8)
    engine = make_engine(name, vectors)
    engine.teach(Evidence(positives, unknown, outside_vectors=outside, outside_labels=labels.astype(np.int8)))
    assert average_precision(engine.classifier().predict_proba(vectors)[:, 0], truth[:, 0]) > 0.95


def test_runs_on_bounded_candidates_when_the_pool_is_too_large(name, monkeypatch):
    monkeypatch.setattr(method_type(name), "max_rows", 200)
    vectors, truth = sounds("one class", 1000, 0)
    engine, rows = make_engine(name, vectors, max_rows=200), [truth.argmax(), truth.argmin()]
    for _ in range(32):
        engine.teach(evidence(truth, rows))
        rows.append(engine.propose()[0].row)
    classifier = engine.classifier()
    assert engine.bounded
    assert len(set(rows)) == len(rows)
    assert (classifier.decide(classifier.predict_proba(vectors)) == truth).mean() > 0.85


def test_classes_may_be_discovered_along_the_way(name):
    vectors, truth = sounds("exclusive", 60, 0)
    validation = vectors, truth[:, :1]
    exclusive, most = (False, 1) if name == "lc-varied" else (True, 3)
    engine = Engine(ArrayPool(vectors), 0, exclusive=exclusive, method=quick(name), validation=validation)
    for n_classes in range(most + 1):
        engine.teach(evidence(truth[:, :n_classes], np.arange(8 * n_classes)))
        assert engine.propose()[0].row >= 8 * n_classes
        assert engine.classifier().predict_proba(vectors).shape == (60, n_classes)
