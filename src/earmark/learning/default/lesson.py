"""What goes into one fit of the default classifier, and what comes out."""

from typing import NamedTuple

from earmark.learning.default.chart import Points
from earmark.learning.evidence import Labels
from earmark.learning.pool import Floats


class Lesson(NamedTuple):
    """`hints` is dimensions by classes: the mean direction of what each hint rates highest, or zeros."""

    answered: Points
    labels: Labels
    hints: Floats
    hint_sketches: Floats


class Fit(NamedTuple):
    """Logits are `points.scores(weights) + intercepts`. `doubts` is the chance that each answer is wrong."""

    weights: Floats
    intercepts: Floats
    thresholds: Floats
    doubts: Floats
