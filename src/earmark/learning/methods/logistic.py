"""Logistic regression on standardised vectors of unit length."""

import warnings
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn import config_context
from sklearn.linear_model import LogisticRegression

from earmark.learning.method import Candidates
from earmark.learning.methods.options import Positive
from earmark.learning.methods.rival import LazyClassifier, Rival
from earmark.learning.methods.views import UnitScale, unit_scale
from earmark.learning.pool import Floats, Rows


def fit_quietly(estimator: Any, inputs: NDArray[Any], outcomes: Rows) -> None:
    """scikit-learn warns of as many classes as examples, which is how active learning starts."""
    with warnings.catch_warnings(), config_context(assume_finite=True, skip_parameter_validation=True):
        warnings.filterwarnings("ignore", "The number of unique classes")
        estimator.fit(inputs, outcomes)


class Logistic:
    def __init__(
        self, vectors: Floats, outcomes: Rows, n_outcomes: int, *, scale: UnitScale, c: float, balanced: bool
    ) -> None:
        self.scale = scale
        unit = scale(vectors).astype(np.float64)
        # The weights lie in the span of the answers, where there are far fewer numbers to fit.
        if len(unit) < unit.shape[1]:
            energies, axes = np.linalg.eigh(unit @ unit.T)
            axes = axes / np.sqrt(energies.clip(min=1e-9))
            basis = unit.T @ axes
        else:
            basis = np.eye(unit.shape[1])
        model = LogisticRegression(C=c, class_weight="balanced" if balanced else None, max_iter=1000)
        fit_quietly(model, unit @ basis, outcomes)
        self.weights = np.zeros((unit.shape[1], n_outcomes), np.float32)
        self.biases = np.full(n_outcomes, -np.inf, np.float32)
        self.biases[model.classes_] = 0
        fitted = model.classes_[-len(model.coef_) :]  # of two outcomes, only the second has weights
        self.weights[:, fitted] = basis @ model.coef_.T
        self.biases[fitted] = model.intercept_

    def __call__(self, vectors: Floats) -> Floats:
        return self.on_unit(self.scale(vectors))

    def on_unit(self, unit: Floats) -> Floats:
        logits = np.tile(self.biases, (len(unit), 1))
        used = self.weights.any(axis=0)
        logits[:, used] += unit @ self.weights[:, used]
        return np.asarray(softmax(logits, axis=1))


@dataclass(eq=False, kw_only=True)
class LogisticRival(Rival):
    c: Positive = 10.0
    weights: Literal["balanced", "equal"] = "balanced"

    def look(self, candidates: Candidates) -> None:
        super().look(candidates)
        self.scale = unit_scale(candidates)

    def learn(self) -> LazyClassifier:
        trainer = partial(Logistic, scale=self.scale, c=self.c, balanced=self.weights == "balanced")
        self.fitted = self.snapshot(trainer, self.answers.vectors, self.outcomes)
        return self.fitted
