"""Labels as tables give them: for whole recordings, or only for what was heard."""

from dataclasses import replace

import numpy as np
import pytest

from earmark.learning.engine import Engine
from earmark.learning.evidence import UNKNOWN, YES, Evidence
from earmark.learning.metrics import f_measure
from earmark.learning.pool import ArrayPool, Places

STATES, TAKES, LENGTH, WIDTH = 4, 18, 10, 96
LABELLED = 3 * STATES  # recordings


@pytest.fixture(scope="module")
def machine():
    """A pool, and each recording's state. Takes of one state differ as much as the states do."""
    rng, rows = np.random.default_rng(0), np.arange(STATES * TAKES * LENGTH)
    recording, state = rows // LENGTH, np.arange(STATES * TAKES) % STATES
    takes = rng.normal(size=(STATES, WIDTH))[state] + rng.normal(size=(len(state), WIDTH))
    start_s, first = 2.0 * (rows % LENGTH), recording * LENGTH
    places = Places(recording, 0 * recording, start_s, start_s + 2, first, first + LENGTH)
    return ArrayPool(takes[recording] + rng.normal(size=(len(rows), WIDTH)), places), state


def only_what_was_heard(rows, truth):
    return Evidence(rows, np.where(truth[rows], YES, UNKNOWN).astype(np.int8))


@pytest.mark.parametrize("whole_files", [True, False])
def test_a_few_recordings_of_each_steady_state_flag_the_other_recordings(machine, whole_files):
    pool, state = machine
    truth = np.eye(STATES, dtype=bool)[state.repeat(LENGTH)]
    rows = np.arange(LABELLED * LENGTH)
    bags = list(zip(state[:LABELLED], rows.reshape(LABELLED, LENGTH), strict=True))
    engine = Engine(pool, STATES, exclusive=False)
    engine.teach(
        replace(Evidence.empty(STATES), bags=bags) if whole_files else only_what_was_heard(rows, truth)
    )
    classifier = engine.classifier()
    decided = classifier.decide(classifier.scan(pool, len(rows), len(pool)))
    assert f_measure(decided.T, truth[len(rows) :].T).min() > 0.85


def test_marking_only_what_was_heard_flags_little_else(make_field):
    field = make_field(recordings=60)
    half = len(field.pool) // 2
    engine = field.engine(only_what_was_heard(np.flatnonzero(field.truth[:half].any(axis=1)), field.truth))
    decided = engine.classifier().decide(field.chances(engine))
    assert f_measure(decided[half:].T, field.truth[half:].T).min() > 0.75


def test_a_brief_call_is_not_taken_to_fill_its_recording(make_field):
    field = make_field(rate=0.02, loudness=8.0, recordings=60)
    recordings = np.arange(len(field.pool)).reshape(60, -1)
    bags = [(0, rows) for rows in recordings if field.truth[rows, 0].any()]
    engine = field.engine(replace(Evidence.empty(2), bags=bags))
    decided = engine.classifier().decide(field.chances(engine))
    assert f_measure(decided.T, field.truth.T)[0] > 0.7
