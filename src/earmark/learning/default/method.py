"""The default method: see docs/learning.md."""

import numpy as np

from earmark.learning.classifier import Classifier
from earmark.learning.default import bags
from earmark.learning.default.chart import Points
from earmark.learning.default.lesson import Lesson
from earmark.learning.default.linear import Linear
from earmark.learning.default.manners import Manners
from earmark.learning.default.questions import Questions
from earmark.learning.default.view import Sample, View
from earmark.learning.method import Answers, Candidates, Method, Query, Task
from earmark.learning.pool import Flags, Floats

PENDING = 256  # the most held or skipped candidates that count as heard


class DefaultMethod(Method):
    """Its classifier depends on the answers and the sample alone, not on the order of calls."""

    max_rows = max_answers = 8192

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._sample: Sample | None = None
        self._view: View | None = None
        self._answers: Answers | None = None
        self._placed: Candidates | None = None

    def look(self, candidates: Candidates) -> None:
        rows = candidates.rows[candidates.sampled]
        if self._sample is None or not np.array_equal(np.sort(self._sample.rows), rows):
            self._sample, self._view = Sample.read(candidates.pool, rows, self.task), None
        self._candidates = candidates
        if self._answers is not None:  # here, it can be done in the background
            self._settle(self._answers)

    def fit(self, answers: Answers) -> Classifier:
        self._answers = answers
        view = self._settle(answers)
        answered, labels = view.answered(answers), answers.labels
        if kept := bags.bounded(answers.bags):
            inside = view.inside(np.concatenate([rows for _, rows in kept]))
            found, told = bags.witnesses(kept, inside, answered, labels, exclusive=self.task.exclusive)
            answered, labels = found.then(answered), np.concatenate([told, labels])
        lesson = Lesson(answered, labels, view.hints(answers.hints, labels.shape[1]))
        fit = view.model.fit(lesson)
        self._doubts = fit.doubts[len(kept) :]
        self._questions = Questions(self._points, self._sampled, lesson, fit, self.task.seed)
        return Linear.from_fit(view.chart.space, fit, exclusive=self.task.exclusive)

    def choose(self, free: Flags, n: int, focus: int | None) -> list[Query]:
        assert self._answers is not None
        rows, free = self._candidates.rows[self._order], free[self._order]
        heard = self._answers.rows[self._answers.rows >= 0]
        pending = np.flatnonzero(~free & ~np.isin(rows, heard))[-PENDING:]
        queries = []
        for _ in range(n):
            allowed, why = self._manners.allowed(free, np.concatenate([heard, rows[pending]]))
            position, reason = self._questions.pick(allowed, pending, focus)
            queries.append(Query(int(rows[position]), why or reason))
            free[position], pending = False, np.append(pending, position)
        return queries

    def doubts(self) -> Floats:
        return self._doubts

    def _settle(self, answers: Answers) -> View:
        """The view that suits these answers, with the candidates placed in it: the sample, then the rest."""
        assert self._sample is not None
        view = self._sample.view(answers, self._view)
        if view is not self._view or self._placed is not self._candidates:
            candidates = self._placed = self._candidates
            others = candidates.rows[~candidates.sampled]
            rows = np.concatenate([self._sample.rows, others])
            self._order = candidates.positions(rows)
            self._sampled = candidates.sampled[self._order]
            self._points: Points = view.points.then(view.others(others))
            self._manners = Manners(candidates.pool, rows)
            self._view = view
        return view
