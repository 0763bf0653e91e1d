"""Medoid-based active learning (Zhao, Heittola and Virtanen), Shishkin et al.'s benchmark."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

import numpy as np
from scipy.special import softmax
from sklearn.svm import SVC

from earmark.errors import UsageError
from earmark.learning.evidence import UNKNOWN
from earmark.learning.method import Candidates, Query
from earmark.learning.methods import medoids
from earmark.learning.methods.logistic import fit_quietly
from earmark.learning.methods.options import Between, PairedRowCount, Positive
from earmark.learning.methods.rival import LazyClassifier, Rival
from earmark.learning.methods.views import UnitScale, unit_scale, unit_vectors
from earmark.learning.pool import Flags, Floats, Rows

TELLING_WIDTH = 20  # narrower vectors could look like means and covariances by chance


class SupportVectors:
    """An SVM with a Gaussian kernel. Its scores rank as probabilities would, but are not calibrated."""

    def __init__(self, unit: Floats, outcomes: Rows, n_outcomes: int, *, scale: UnitScale, c: float) -> None:
        self.unit, self.scale, self.n_outcomes = unit, scale, n_outcomes
        self.machine = SVC(C=c, kernel="precomputed")
        fit_quietly(self.machine, self._kernel(unit), outcomes)

    def __call__(self, vectors: Floats) -> Floats:
        decisions = self.machine.decision_function(self._kernel(self.scale(vectors)))
        scores = np.full((len(vectors), self.n_outcomes), -np.inf, np.float32)
        scores[:, self.machine.classes_] = decisions if decisions.ndim == 2 else decisions[:, None] * [-1, 1]
        return np.asarray(softmax(scores, axis=1))

    def _kernel(self, unit: Floats) -> Floats:
        return np.asarray(np.exp(2 * (unit @ self.unit.T - 1)))


@dataclass(eq=False, kw_only=True)
class MedoidLearning(Rival):
    """Ask about the medoids of the largest clusters, and train an SVM on their labels, spread over each.

    `size` is a cluster's mean size. `auto` measures symmetric KL divergence between vectors that hold means
    and covariances, as the `mfcc` embedder's do, and cosine distance between any others.
    """

    size: Annotated[float, Between(1, 10_000)] = 4
    distance: Literal["auto", "kl", "cosine"] = "auto"
    c: Positive = 10.0
    max_rows: PairedRowCount = 15_000

    def look(self, candidates: Candidates) -> None:
        super().look(candidates)
        self.scale, self.unit = unit_scale(candidates), unit_vectors(candidates)
        distances = self._distances(candidates)
        k = max(1, round(len(distances) / self.size))
        self.medoids, self.clusters = medoids.k_medoids(distances, k, np.random.default_rng(self.task.seed))
        # Medoids go first, by their cluster's size; then the clips that their medoid speaks for least well.
        gaps = distances[self.medoids[self.clusters], np.arange(len(distances))]
        self.priority = -1 / (1 + abs(gaps.astype(np.float64)))
        self.priority[self.medoids] = np.bincount(self.clusters)

    def learn(self) -> LazyClassifier:
        positions = self.candidates.positions(self.answers.rows)
        inside = positions >= 0
        told = np.full((len(self.outcomes), len(self.unit)), UNKNOWN)
        told[:, positions[inside]] = self.outcomes[:, inside]
        spread = np.where(told == UNKNOWN, told[:, self.medoids[self.clusters]], told)
        labelled = (spread != UNKNOWN).any(axis=0)
        return self.snapshot(
            partial(SupportVectors, scale=self.scale, c=self.c),
            np.vstack([self.unit[labelled], self.scale(self.answers.vectors[~inside])]),
            np.hstack([spread[:, labelled], self.outcomes[:, ~inside]]),
        )

    def choose(self, free: Flags, n: int, focus: int | None) -> list[Query]:
        return self.queries(self.highest(self.priority, free, n), "Stands for a group of similar clips")

    def _distances(self, candidates: Candidates) -> Floats:
        sought = self.distance == "kl" or (self.distance == "auto" and candidates.pool.width >= TELLING_WIDTH)
        gaussians = medoids.as_gaussians(candidates.vectors) if sought else None
        if gaussians is None and self.distance == "kl":
            raise UsageError(
                "mal:distance=kl needs vectors of means and covariances. Use --embedder mfcc, or plain mal."
            )
        return medoids.cosine_distances(self.unit) if gaussians is None else medoids.symmetric_kl(gaussians)
