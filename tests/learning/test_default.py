from dataclasses import replace

import numpy as np
import onnxruntime
import pytest

from earmark.learning.engine import Engine
from earmark.learning.evidence import UNKNOWN, Evidence
from earmark.learning.metrics import average_precision, f_measure
from earmark.learning.pool import ArrayPool
from earmark.learning.trial import Annotator, play


@pytest.fixture(scope="module")
def taught(field):
    engine = field.engine()
    return engine, field.answer(engine, 70)


def test_rare_sounds_are_learned_from_no_labels_and_found_at_new_sites(taught, make_field):
    elsewhere = make_field(seed=1)
    decided = taught[0].classifier().decide(elsewhere.chances(taught[0]))
    assert f_measure(decided.T, elsewhere.truth.T).min() > 0.75


def test_probabilities_mean_what_they_say_of_unheard_windows(make_field):
    claimed, right = [], []
    for seed in (2, 4, 6):
        field = make_field(seed, recordings=100, rate=0.05, loudness=4.0)
        engine = field.engine()
        heard = field.answer(engine, 100)
        chances, truth = (np.delete(each, heard, axis=0) for each in (field.chances(engine), field.truth))
        claimed.extend(chances[chances > 0.8])
        right.extend(truth[chances > 0.8])
    assert len(right) > 90
    assert np.mean(right) == pytest.approx(np.mean(claimed), abs=0.08)


def test_many_common_classes_are_found_sooner_than_at_random():
    rng = np.random.default_rng(0)
    kind = rng.choice(30, 600, p=np.arange(1, 31) / 465)
    pool = ArrayPool(rng.normal(size=(30, 48))[kind] + 0.7 * rng.normal(size=(600, 48)))
    truth, found = np.eye(30, dtype=bool)[kind], {}
    for method in ("default", "random:classifier=logistic"):
        engine = Engine(pool, 30, exclusive=False, method=method)
        ((evidence, _),) = play(engine, Annotator(truth), Evidence.empty(30), [35])
        found[method] = len(set(kind[evidence.rows]))
    assert found["default"] >= found["random:classifier=logistic"] + 4


def test_every_site_is_heard_and_no_neighbour_of_an_answer(field, taught):
    assert len(set(field.pool.places(np.array(taught[1][:30])).site)) == 6
    rows = np.sort(taught[1])
    assert not ((np.diff(rows) == 1) & (np.diff(field.pool.places(rows).recording) == 0)).any()


def test_the_classifier_depends_on_the_answers_alone(field, taught):
    engine, rows = taught
    afresh = field.engine(field.told(rows))
    np.testing.assert_allclose(field.chances(afresh), field.chances(engine), rtol=2e-4)


def test_every_way_of_scoring_gives_the_same_numbers(field, taught):
    engine = field.engine(field.told(taught[1][:25]))
    classifier, pool, everything = engine.classifier(), field.pool, field.chances(engine)
    rows = np.arange(len(pool))
    session = onnxruntime.InferenceSession(classifier.to_onnx().SerializeToString())
    for chances, part in [
        (classifier.predict_proba(pool.vectors), rows),
        (classifier.scan(pool, 75, 131), rows[75:131]),
        (classifier.at(pool, rows[::-7]), rows[::-7]),
        (session.run(None, {"vectors": pool.vectors[40:80]})[0], rows[40:80]),
    ]:
        np.testing.assert_allclose(chances, everything[part], atol=1e-4)


def test_a_sound_that_fills_whole_recordings_is_not_taken_for_background(make_field):
    field = make_field(rate=0, recordings=80)
    truth = field.pool.places(np.arange(len(field.pool))).recording[:, None] % 4 == 0
    field.pool.vectors[:, :6] += 2 * truth
    field = field._replace(truth=truth)
    engine = field.engine(field.told(np.arange(0, len(truth), 53)))
    assert average_precision(field.chances(engine)[:, 0], truth[:, 0]) > 0.9


def test_a_hint_finds_the_first_positive_at_once(make_field):
    field = make_field(rate=0.01, loudness=5.0)
    direction = field.pool.vectors[field.truth[:, 1]].mean(axis=0) - field.pool.vectors.mean(axis=0)
    engine = field.engine()
    engine.hint(1, lambda vectors: vectors @ direction)
    assert field.truth[field.answer(engine, 3, focus=1), 1].any()


def test_labels_of_whole_recordings_teach_the_windows(make_field):
    field = make_field(rate=0.02, loudness=8.0, recordings=60)
    recordings = np.arange(len(field.pool)).reshape(60, -1)
    bags = [(0, rows) for rows in recordings if field.truth[rows, 0].any()]
    engine = field.engine(replace(Evidence.empty(2), bags=bags))
    assert average_precision(field.chances(engine)[:, 0], field.truth[:, 0]) > 0.7


def test_a_class_added_later_is_unknown_in_earlier_answers(field):
    earlier = np.flatnonzero(field.truth[:, 1])
    evidence = field.told(np.concatenate([earlier, np.flatnonzero(~field.truth[:, 1])[:200:10]]))
    evidence.labels[: len(earlier) - 4, 1] = UNKNOWN
    assert field.chances(field.engine(evidence))[earlier[:-4], 1].mean() > 0.4


def test_a_class_with_no_example_is_never_predicted(field):
    engine = field.engine(field.told(np.flatnonzero(~field.truth[:, 1])[:100]))
    assert not engine.classifier().decide(field.chances(engine))[:, 1].any()


def test_a_huge_import_keeps_its_few_positives():
    rng = np.random.default_rng(0)
    vectors, truth = rng.normal(size=(12_000, 8)), np.arange(12_000)[:, None] < 10
    vectors[:10, 0] += 10
    engine = Engine(ArrayPool(vectors), 1, exclusive=False)
    engine.teach(Evidence(np.arange(11_900), truth[:11_900].astype(np.int8)))
    assert (engine.classifier().decide(engine.classifier().predict_proba(vectors)) == truth).all()
    assert engine.propose()[0].row >= 11_900
