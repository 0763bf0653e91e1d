"""The default method: a linear classifier, with questions by uncertainty herding. See docs/learning.md."""

import numpy as np

from earmark.learning.classifier import Classifier
from earmark.learning.default.exclusive import ExclusiveModel
from earmark.learning.default.linear import Linear
from earmark.learning.default.points import joined
from earmark.learning.default.questions import ExclusiveQuestions, OverlappingQuestions, Questions
from earmark.learning.default.sample import PoolSample, sample_of
from earmark.learning.default.spacing import Spacing
from earmark.learning.default.trainer import PartWeigher, WeightedSpace
from earmark.learning.method import Candidates, LabelledVectors, Method, Query, Task
from earmark.learning.pool import Flags, Floats

PENDING = 256  # the most held or skipped candidates that count as heard


class DefaultMethod(Method):
    """Its classifier depends on the answers and the pool's sample alone, not on the order of calls."""

    max_rows = max_answers = 8192

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._sample: PoolSample | None = None
        self._weighted: WeightedSpace | None = None
        self._answers: LabelledVectors | None = None
        self._laid_out: tuple[Candidates, WeightedSpace] | None = None

    def look(self, candidates: Candidates) -> None:
        sample = sample_of(candidates.pool, candidates.rows[candidates.sampled], self.task)
        if sample is not self._sample:
            self._sample = sample
            self._weigher = PartWeigher(candidates.pool, sample)
            self._weighted = None
        self._candidates = candidates
        if self._answers is not None:  # here, it can be done in the background
            self._lay_out(self._weighted_for(self._answers))

    def prepare(self, answers: LabelledVectors) -> None:
        self._training = self._weighted_for(answers).training_set(answers)
        self._answers = answers

    def fit(self, answers: LabelledVectors) -> Classifier:
        self.prepare(answers)
        weighted = self._weighted_for(answers)
        fit = weighted.model.fit(self._training)
        self._doubts = fit.doubts[len(fit.doubts) - len(answers.rows) :]
        return Linear.from_fit(weighted.space, fit, exclusive=self.task.exclusive)

    def choose(self, free: Flags, n: int, focus: int | None) -> list[Query]:
        assert self._answers is not None and self._weighted is not None
        self._lay_out(self._weighted)
        questions = self._questions(self._weighted, focus)
        rows = self._candidates.rows[self._order]
        free = free[self._order]
        answered = self._answers.rows[self._answers.rows >= 0]
        pending = np.flatnonzero(~free & ~np.isin(rows, answered))[-PENDING:]
        heard = np.setdiff1d(answered, rows[free], assume_unique=True)
        queries = []
        for _ in range(n):
            allowed, placed_because = self._spacing.allowed(free, np.concatenate([heard, rows[pending]]))
            position, reason = questions.pick(allowed, pending)
            queries.append(Query(int(rows[position]), placed_because or reason))
            free[position] = False
            pending = np.append(pending, position)
        return queries

    def doubts(self) -> Floats:
        return self._doubts

    def _questions(self, weighted: WeightedSpace, focus: int | None) -> Questions:
        given = self._points, self._candidates.sampled[self._order], self._training, focus, self.task.seed
        if isinstance(weighted.model, ExclusiveModel):
            return ExclusiveQuestions(*given, weighted.model)
        return OverlappingQuestions(*given, weighted.model)

    def _weighted_for(self, answers: LabelledVectors) -> WeightedSpace:
        """The sample under the part weights that these answers call for: the last, if it still suits."""
        assert self._sample is not None
        weights = self._weigher(answers)
        if self._weighted is None or not np.array_equal(self._weighted.weights, weights):
            self._weighted = WeightedSpace(self._candidates.pool, self._sample, weights)
        return self._weighted

    def _lay_out(self, weighted: WeightedSpace) -> None:
        """Put the candidates' points in one array: the sample's, then the rest."""
        candidates = self._candidates
        if self._laid_out is not None and self._laid_out[0] is candidates and self._laid_out[1] is weighted:
            return
        others = candidates.rows[~candidates.sampled]
        rows = np.concatenate([weighted.sample.rows, others])
        self._order = candidates.positions(rows)
        self._points = joined(weighted.sampled_points, weighted.candidate_points(others))
        self._spacing = Spacing(candidates.pool, rows)
        self._laid_out = candidates, weighted
