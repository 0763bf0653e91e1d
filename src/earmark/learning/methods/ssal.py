"""Wang et al.'s semi-supervised active learning."""

from dataclasses import dataclass

import numpy as np

from earmark.learning.evidence import no_rows
from earmark.learning.methods.confidence import LeastConfidence
from earmark.learning.methods.options import Count, Share
from earmark.learning.methods.rival import LazyClassifier


@dataclass(eq=False, kw_only=True)
class SemiSupervised(LeastConfidence):
    """After each answer the forest labels clips that it scores above `confidence`, and is trained again.

    It labels equally many of each outcome, at most `most` a round, and they stay unless an answer replaces
    them or is withdrawn.
    """

    confidence: Share = 0.95
    most: Count = 2

    def learn(self) -> LazyClassifier:
        new, afresh = self.progress()
        if afresh:
            self.pseudo_rows, self.pseudo_outcomes = no_rows(), no_rows()
        unanswered = ~np.isin(self.pseudo_rows, self.answers.rows)
        self.pseudo_rows, self.pseudo_outcomes = (
            self.pseudo_rows[unanswered],
            self.pseudo_outcomes[unanswered],
        )
        fitted = self._train()
        if new and self.informed() and self._pseudo_label():
            fitted = self._train()
        return fitted

    def _train(self) -> LazyClassifier:
        vectors = np.vstack([self.answers.vectors, self.candidates.pool.take(self.pseudo_rows)])
        return self.use(self.grow(vectors, np.hstack([self.outcomes, self.pseudo_outcomes[None]])))

    def _pseudo_label(self) -> int:
        """Add a balanced set of confident predictions, and say how many of each outcome."""
        labelled = np.concatenate([self.answers.rows, self.pseudo_rows])
        heard, rng = np.unique(self.outcomes[self.outcomes >= 0]), self.rng(2)
        for positions, chances in self.scans():
            rows = self.candidates.rows[positions]
            above = (chances > np.float32(self.confidence)) & ~np.isin(rows, labelled)[:, None]
            sure = [rows[above[:, outcome]] for outcome in heard]
            if (each := min(self.most, *map(len, sure))) == self.most:
                break
        drawn = [rng.choice(some, each, replace=False) for some in sure]
        self.pseudo_rows = np.concatenate([self.pseudo_rows, *drawn])
        self.pseudo_outcomes = np.concatenate([self.pseudo_outcomes, heard.repeat(each)])
        return each
