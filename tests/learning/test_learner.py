import numpy as np
import pytest

import earmark
from earmark.errors import UsageError


def clusters(n, width, seed=0, kinds=4):
    kind = np.arange(n) % kinds
    centres = 4 * np.random.default_rng(7).normal(size=(kinds, width))
    return centres[kind] + np.random.default_rng(seed).normal(size=(n, width)), kind


def taught(vectors, kind, answers, **options):
    learner = earmark.Learner(vectors, list("abcd"), **options)
    for _ in range(answers):
        row = learner.ask()
        learner.tell(row, ["abcd"[kind[row]]])
    return learner


@pytest.mark.parametrize("exclusive", [True, False])
@pytest.mark.parametrize("width", [8, 200])
def test_a_few_answers_teach_every_class(exclusive, width):
    learner = taught(*clusters(300, width), 16, exclusive=exclusive)
    other, kind = clusters(200, width, seed=1)
    assert (learner.predict(other) == np.eye(4, dtype=bool)[kind]).all(axis=1).mean() > 0.9


def test_the_first_questions_tour_the_kinds_of_sound():
    vectors, kind = clusters(400, 32)
    learner, heard = earmark.Learner(vectors, list("abcd"), exclusive=True), set()
    for _ in range(4):
        row = learner.ask()
        learner.tell(row, ["abcd"[kind[row]]])
        heard.add(kind[row])
    assert len(heard) == 4


def test_the_answers_choose_the_part_of_the_vector_that_matters():
    def sounds(seed):
        rng = np.random.default_rng(seed)
        telling, kind = clusters(400, 32, seed)
        distracting = np.random.default_rng(8).normal(size=(40, 128))[rng.integers(40, size=400)]
        return np.hstack([telling + 5 * rng.normal(size=telling.shape), distracting]), kind

    learner = taught(*sounds(0), 60, exclusive=True)
    other, kind = sounds(1)
    assert (learner.predict_proba(other).argmax(axis=1) == kind).mean() > 0.9


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_the_units_of_the_vectors_do_not_matter(scale):
    vectors, kind = clusters(100, 16)
    plain, scaled = (earmark.Learner(vectors * each, ["a"]) for each in (1, scale))
    for row in range(8):
        for learner in (plain, scaled):
            learner.tell(row, ["a"] * int(kind[row] == 0))
    np.testing.assert_allclose(scaled.predict_proba(vectors * scale), plain.predict_proba(vectors), atol=1e-3)


@pytest.mark.parametrize("exclusive", [True, False])
@pytest.mark.parametrize("shape", [(1, 1), (2, 3000), (40, 1)])
def test_any_shape_of_pool_can_be_answered_to_the_end(shape, exclusive):
    vectors = np.random.default_rng(0).normal(size=shape)
    learner, asked = earmark.Learner(vectors, ["low", "high"], exclusive), set()
    for _ in vectors:
        asked.add(row := learner.ask())
        learner.tell(row, "high" if vectors[row, 0] > 0 else "low")
        assert np.isfinite(learner.predict_proba(vectors)).all()
    assert len(asked) == len(vectors)
    assert learner.predict(vectors[:0]).shape == (0, 2)
    with pytest.raises(earmark.EarmarkError, match="answered"):
        learner.ask()


@pytest.mark.parametrize("exclusive", [True, False])
def test_a_wrong_answer_is_survived_and_doubted(exclusive):
    vectors, kind = clusters(300, 32)
    learner = earmark.Learner(vectors, list("abcd"), exclusive)
    for row in range(48):
        learner.tell(row, ["abcd"[kind[row] + (row == 20)]])
    assert learner.doubted() == [20]
    assert learner.predict(vectors[20:21]).tolist() == [[True, False, False, False]]
    learner.tell(20, ["a"])
    assert learner.doubted() == []


def test_copies_of_one_clip_cost_one_question():
    vectors, kind = clusters(200, 32)
    vectors = np.vstack([vectors, np.zeros((600, 32))])  # as digital silence gives
    learner, silent = earmark.Learner(vectors, ["a"]), 0
    for _ in range(25):
        row = learner.ask()
        learner.tell(row, ["a"] * int(row < 200 and kind[row] == 0))
        silent += row >= 200
    assert silent <= 1


@pytest.mark.parametrize("as_names", [True, False])
def test_validation_labels_are_names_or_booleans(as_names):
    vectors, kind = clusters(40, 8)
    labels = [["a"] * int(k == 0) for k in kind] if as_names else (kind == 0)[:, None]
    learner = earmark.Learner(vectors, ["a"], method="lc-varied", validation=(vectors, labels))
    for row in range(8):
        learner.tell(row, ["a"] * int(kind[row] == 0))
    assert (learner.predict(vectors)[:, 0] == (kind == 0)).all()


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda _: earmark.Learner([1.0, 2.0], ["a"]), "a row for each clip"),
        (lambda _: earmark.Learner([[1.0], [1.0, 2.0]], ["a"]), "table of numbers"),
        (lambda _: earmark.Learner([[1.0], [np.nan]], ["a"]), "Row 1 of vectors"),
        (lambda _: earmark.Learner(np.empty((0, 3)), ["a"]), "no rows"),
        (lambda _: earmark.Learner([[1.0]], ["a", "a"]), "each once"),
        (lambda _: earmark.Learner([[1.0]], ["a"], validation=([[1.0]], [])), "1 vectors but 0 labels"),
        (lambda learner: learner.tell(3, ["a"]), "from 0 to 2"),
        (lambda learner: learner.tell(0, ["c"]), "'c' is not one of the classes"),
        (lambda learner: learner.tell(0, []), "exactly one"),
        (lambda learner: learner.predict([[1.0]]), "have 3"),
    ],
)
def test_misuse_is_explained(misuse, message):
    with pytest.raises(UsageError, match=message):
        misuse(earmark.Learner(np.eye(3), ["a", "b"], exclusive=True))
