"""What goes into one fit of the default classifier, and what comes out."""

from typing import NamedTuple

from earmark.learning.default.chart import Points
from earmark.learning.evidence import Labels
from earmark.learning.pool import Floats


class Lesson(NamedTuple):
    """`hints` has a row for each class: the mean of the windows that its hint rates highest, or zeros."""

    answered: Points
    labels: Labels
    hints: Points


class Fit(NamedTuple):
    """Logits are `points.scores(weights) + intercepts`. `doubts` is the chance that each answer is wrong.

    Exclusive classes also have a `teacher`: weights on sketches, which know only the answers.
    """

    weights: Floats
    intercepts: Floats
    thresholds: Floats
    doubts: Floats
    teacher: Floats | None = None
