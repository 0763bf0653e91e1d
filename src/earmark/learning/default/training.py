"""What goes into one fit of a model, and what comes out."""

from typing import NamedTuple

from earmark.learning.default.points import Points
from earmark.learning.evidence import YES, Labels
from earmark.learning.pool import Flags, Floats


class TrainingSet(NamedTuple):
    """Labelled points, and a point for each class that stands for its hint: all zeros if it has none.

    `continues` marks each example that is from the same stretch of sound as the one before it.
    """

    points: Points
    labels: Labels
    hints: Points
    continues: Flags

    @property
    def seen(self) -> Flags:
        """The classes that have a positive or a hint. No other is ever predicted."""
        seen: Flags = (self.labels == YES).any(axis=0) | (self.hints.length > 0)
        return seen


class Fit(NamedTuple):
    """Logits are `points.scores(weights) + intercepts`.

    `doubts` is the chance that each example is wrong, or 0 if the other examples agree with it.
    """

    weights: Floats
    intercepts: Floats
    thresholds: Floats
    doubts: Floats
