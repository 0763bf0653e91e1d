"""Smallest margin between the two likeliest outcomes."""

from dataclasses import dataclass

import numpy as np

from earmark.learning.method import Candidates, Query
from earmark.learning.methods.logistic import Logistic, LogisticRival
from earmark.learning.methods.rival import UNSURE
from earmark.learning.methods.views import unit_vectors
from earmark.learning.pool import Flags


@dataclass(eq=False, kw_only=True)
class SmallestMargin(LogisticRival):
    """Classes that may overlap take turns, and one that has no example yet spends its turn at random."""

    def look(self, candidates: Candidates) -> None:
        super().look(candidates)
        self.unit = unit_vectors(candidates)

    def choose(self, free: Flags, n: int, focus: int | None) -> list[Query]:
        if len(self.outcomes) == 1:
            return self._closest(0, free, n)
        if focus is not None:
            return self._closest(focus, free, n)
        turn = len(self.answers.rows)
        return self.one_by_one(
            free, n, lambda free, place: self._closest((turn + place) % len(self.outcomes), free, 1)
        )

    def _closest(self, question: int, free: Flags, n: int) -> list[Query]:
        model = self.fitted.model(question)
        if not isinstance(model, Logistic):
            return self.at_random(free, n)
        chances = np.partition(model.on_unit(self.unit), -2, axis=1)
        return self.queries(self.highest(chances[:, -2] - chances[:, -1], free, n), UNSURE)
