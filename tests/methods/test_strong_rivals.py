"""Smallest margin and MaxHerding."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler, normalize

from earmark import Learner

VECTORS = np.random.default_rng(0).normal(size=(80, 30)) * np.arange(1, 31) + 7
UNIT = normalize(StandardScaler().fit_transform(VECTORS))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_margin_is_logistic_regression_on_standardised_unit_vectors(n_classes):
    names = np.array(["a", "b", "c"])[np.arange(10) % n_classes]
    learner = Learner(VECTORS, sorted(set(names)), exclusive=True, method="margin")
    for row, name in enumerate(names):
        learner.tell(row, [name])
    expected = LogisticRegression(C=10, class_weight="balanced").fit(UNIT[:10], names).predict_proba(UNIT)
    np.testing.assert_allclose(learner.predict_proba(VECTORS), expected, atol=2e-3)
    ranked = np.sort(expected[10:], axis=1)
    assert learner.ask() == 10 + (ranked[:, -1] - ranked[:, -2]).argmin()


def test_margin_takes_overlapping_classes_in_turn():
    learner = Learner(VECTORS, ["a", "b"], method="margin")
    told = {0: ["a"], 1: ["b"], 2: ["a", "b"], 3: []}
    for turn in range(4):
        for row, names in told.items():
            learner.tell(row, names)
        doubt = abs(learner.predict_proba(VECTORS)[:, turn % 2] - 0.5)
        doubt[list(told)] = 1
        assert learner.ask() == doubt.argmin()
        told[learner.ask()] = []


def test_maxherding_greedily_adds_the_most_coverage():
    kernel = np.exp((UNIT @ UNIT.T - 1) / 0.5)
    learner = Learner(VECTORS, ["dog"], method="maxherding")
    learner.tell(5, [])
    covered = kernel[5]
    for _ in range(10):
        best = np.maximum(kernel, covered).sum(axis=1).argmax()
        assert learner.ask() == best
        learner.tell(best, [])
        covered = np.maximum(covered, kernel[best])


def test_maxherding_visits_each_group_from_the_largest_down():
    groups = np.repeat([0, 1, 2], [3, 9, 6])
    learner = Learner(np.eye(3)[groups], ["dog"], method="maxherding:width=0.1")
    for group in (1, 2, 0):
        assert groups[learner.ask()] == group
        learner.tell(learner.ask(), [])
