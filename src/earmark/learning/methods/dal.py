"""Shishkin et al.'s dropout-based active learning."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from scipy.special import entr

from earmark.learning.evidence import UNKNOWN, no_rows
from earmark.learning.method import Candidates, Query
from earmark.learning.methods.dropout import DenseLayer, draw_masks, hypotheses
from earmark.learning.methods.options import Between, Count, Positive, RowCount, Share
from earmark.learning.methods.rival import LazyClassifier, Rival, constant
from earmark.learning.methods.views import unit_scale, unit_vectors
from earmark.learning.pool import Flags, Floats, Rows

MaskCount = Annotated[int, Between(1, 1024)]

CATCH_UP_ROUNDS = 5  # the most rounds of training for answers that arrive together
SHORTLIST = 128


@dataclass(eq=False, kw_only=True)
class DropoutLearning(Rival):
    """Ask where dropout's hypotheses disagree most, and train on answers and confident predictions.

    A prediction above `theta` is a pseudo-label, drawn into a minibatch `alpha` times as often as an
    answer. `screen` masks judge every candidate, and `masks` the most disputed and all predictions.
    """

    theta: Share = 0.5
    alpha: Share = 0.01
    dropout: Annotated[float, Between(0, 0.99)] = 0.5
    masks: MaskCount = 128
    screen: MaskCount = 16
    steps: Count = 40
    batch: Count = 256
    rate: Positive = 0.001
    decay: Share = 0.001
    max_rows: RowCount = 20_000

    serves_overlapping: ClassVar[bool] = False

    def look(self, candidates: Candidates) -> None:
        super().look(candidates)
        self.scale, self.unit = unit_scale(candidates), unit_vectors(candidates)
        self.noise = self._masks(np.random.default_rng(self.task.seed), 2 * self.batch).ravel()

    def learn(self) -> LazyClassifier:
        new, afresh = self.progress()
        if afresh:
            self.layer = DenseLayer(self.unit.shape[1], self.n_outcomes, rate=self.rate, decay=self.decay)
            self.pseudo_rows, self.pseudo_outcomes = no_rows(), no_rows()
        if not self.informed():
            guess = constant(self.outcomes[0], self.n_outcomes, self.task.exclusive)
            return LazyClassifier(self.task, lambda _: guess)
        rng = self.rng()
        for _ in range(min(new, CATCH_UP_ROUNDS)):
            self._train(rng)
            self._screen(rng)
        if not new:  # the candidates have changed
            self._screen(rng)
        scale, layer, masks = self.scale, self.layer.parameters, self._masks(rng, self.masks)
        self.vote_masks = masks
        return LazyClassifier(
            self.task, lambda _: lambda vectors: hypotheses(scale(vectors), layer, masks)[0]
        )

    def choose(self, free: Flags, n: int, focus: int | None) -> list[Query]:
        if not self.informed():
            return self.at_random(free, n)
        shortlist = self.highest(self.disagreement, free, min(max(SHORTLIST, n), int(free.sum())))
        votes = hypotheses(self.unit[shortlist], self.layer.parameters, self.vote_masks)[1]
        most_disputed = np.argsort(-entr(votes).sum(axis=1), kind="stable")[:n]
        return self.queries(shortlist[most_disputed], "The model's hypotheses disagree about this one")

    def _masks(self, rng: np.random.Generator, n: int) -> Floats:
        return draw_masks(rng, (n, self.unit.shape[1]), self.dropout)

    def _screen(self, rng: np.random.Generator) -> None:
        posterior, votes = hypotheses(self.unit, self.layer.parameters, self._masks(rng, self.screen))
        self.disagreement = entr(votes).sum(axis=1) + 1e-3 * entr(posterior).sum(axis=1)
        sure = posterior.max(axis=1).clip(max=1) > self.theta
        self.pseudo_rows, self.pseudo_outcomes = self.candidates.rows[sure], posterior[sure].argmax(axis=1)

    def minibatches(self, rng: np.random.Generator) -> tuple[Rows, Rows]:
        """Steps by batch: each draw's candidate, or `~i` for answer `i`, and its label or pseudo-label."""
        answered = np.flatnonzero(self.outcomes[0] != UNKNOWN)
        positions = self.candidates.positions(self.pseudo_rows)
        usable = (positions >= 0) & ~np.isin(self.pseudo_rows, self.answers.rows)
        odds = np.concatenate([np.ones(len(answered)), np.full(usable.sum(), self.alpha)])
        draws = rng.choice(len(odds), (self.steps, self.batch), p=odds / odds.sum())
        sources = np.concatenate([~answered, positions[usable]])
        return sources[draws], np.concatenate([self.outcomes[0, answered], self.pseudo_outcomes[usable]])[
            draws
        ]

    def _train(self, rng: np.random.Generator) -> None:
        answers = self.scale(self.answers.vectors)
        for sources, outcomes in zip(*self.minibatches(rng), strict=True):
            inputs = answers[np.maximum(~sources, 0)]
            inputs[sources >= 0] = self.unit[sources[sources >= 0]]
            # A stretch of ready-made noise at a random offset is a fresh mask for each row.
            offset = rng.integers(inputs.size)
            inputs *= self.noise[offset : offset + inputs.size].reshape(inputs.shape)
            self.layer.step(inputs, outcomes)
