"""Kernel coverage, then uncertainty, over a ridge classifier."""

import numpy as np

from earmark.learning.classifier import Classifier
from earmark.learning.default.space import Space
from earmark.learning.evidence import UNKNOWN, YES
from earmark.learning.method import Answers, Candidates, Method, Query
from earmark.learning.pool import Flags, Floats, Places


class Linear(Classifier):
    def __init__(self, space: Space, weights: Floats, bias: Floats, *, exclusive: bool) -> None:
        super().__init__(np.full(weights.shape[1], 0.5, np.float32), exclusive=exclusive)
        self.space, self.weights, self.bias = space, weights, bias

    def chances(self, points: Floats) -> Floats:
        odds = np.exp(10 * (points @ self.weights + self.bias - 0.4).clip(-3, 3))
        chances: Floats = odds / (odds.sum(axis=1, keepdims=True) if self.exclusive else 1 + odds)
        return chances

    def predict_proba(self, vectors: Floats, places: Places | None = None) -> Floats:
        return self.chances(self.space(vectors))


class DefaultMethod(Method):
    max_rows = 8192

    def look(self, candidates: Candidates) -> None:
        self.candidates = candidates
        self.space = Space.fit(candidates.vectors[candidates.sampled])
        self.points = self.space(candidates.vectors)

    def fit(self, answers: Answers) -> Classifier:
        self.known = self.space(answers.vectors)
        self.found = bool((answers.labels == YES).any())
        gram = self.known.T @ self.known + 0.1 * np.eye(self.known.shape[1], dtype=np.float32)
        targets = np.where(answers.labels == UNKNOWN, 0, answers.labels).astype(np.float32)
        weights = np.linalg.solve(gram, self.known.T @ targets)
        self.model = Linear(self.space, weights, np.zeros_like(weights[0]), exclusive=self.task.exclusive)
        return self.model

    def choose(self, free: Flags, n: int, focus: int | None) -> list[Query]:
        chances = self.model.chances(self.points)
        if self.task.exclusive:
            doubt = 1 - chances.max(axis=1)
        else:
            doubt = (chances * (1 - chances))[:, slice(None) if focus is None else [focus]].max(axis=1)
        order = (
            np.argsort(-doubt) if self.found else np.random.default_rng(self.task.seed).permutation(len(free))
        )
        short = order[free[order]][: max(n, 400)]
        points = self.points[short]
        kernel = np.exp((points @ points.T - 1) / 0.3)
        covered = np.exp((points @ self.known.T - 1) / 0.3).max(axis=1, initial=0)
        picks: list[int] = []
        for _ in range(n):
            gains = np.maximum(kernel - covered, 0) @ doubt[short]
            gains[picks] = -1
            picks.append(int(gains.argmax()))
            covered = np.maximum(covered, kernel[picks[-1]])
        return [Query(int(row), "unlike what you have heard") for row in self.candidates.rows[short[picks]]]
