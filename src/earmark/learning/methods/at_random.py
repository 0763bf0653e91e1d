"""The baseline: questions that the model has no say in."""

from dataclasses import dataclass
from typing import Literal

from earmark.learning.method import Query
from earmark.learning.methods.confidence import ForestRival
from earmark.learning.methods.logistic import LogisticRival
from earmark.learning.methods.rival import LazyClassifier
from earmark.learning.pool import Flags


@dataclass(eq=False, kw_only=True)
class AtRandom(ForestRival, LogisticRival):
    classifier: Literal["forest", "logistic"] = "forest"

    def learn(self) -> LazyClassifier:
        return ForestRival.learn(self) if self.classifier == "forest" else LogisticRival.learn(self)

    def choose(self, free: Flags, n: int, focus: int | None) -> list[Query]:
        return self.at_random(free, n)
