"""Which window to ask about next: one that explores the pool, or one that refines a class's model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earmark.learning.candidates import highest
from earmark.learning.default.calibration import sigmoid, softmax
from earmark.learning.default.exclusive import ExclusiveModel
from earmark.learning.default.herding import coverage_gains, priority_sample
from earmark.learning.default.overlapping import OverlappingModel
from earmark.learning.default.points import SAME, Points
from earmark.learning.default.training import Fit, TrainingSet
from earmark.learning.evidence import NO, UNKNOWN, YES
from earmark.learning.pool import Flags, Floats, Rows

EXPLORING = "Typical of sounds that you have not heard yet"
REFINING = "The model has most to learn from clips like this"

SHORTLIST = 640  # windows drawn by weight, among which coverage is measured
EXCLUSIVE_SHORTLIST = 1280
REFINING_SHORTLIST = 64
MOST_HEARD = 2048
UNSAMPLED_WEIGHT = 0.1  # in exploring, of a candidate that a scan supplied
EXPLORING_WIDTH, REFINING_WIDTH = 1.0, 0.2  # of the kernel
OWN_WEIGHT = 4.0  # of a window's own uncertainty, beside that of the windows that it covers
VARIANCE_POWER = 3
LEAST_SHARE_OF_BEST = 0.4  # of scores, so that a near copy of a positive comes before an unlikely window
OUTLIER_POWER, FIRST_OUTLIER_POWER = 12.0, 1.5
OWN_OUTLIER_POWER = 3.0  # the most for the window that is asked about, as against those that it covers
RARITY_POWER = 6
USUAL_EMPTY_SHARE = 0.6  # before any answer
EVEN_ODDS = 2  # with this many classes unfound, half of the questions explore
STUCK_SHARE = 0.25
PATIENCE = 40  # answers with no new class, after which exploring is half as likely
FEW = 3  # positives
MISSES = 8  # in a row, after which a class with few positives is stuck
CONFIRMING = 8  # until it has this many positives, a class asks nearer its top than its threshold
SCARCE = 0.004  # so does a class in a smaller share of windows than this: each one is worth finding
FIRST_EXPLORING = 10  # questions before a model of exclusive classes has any say
SCORED = 1_000_000  # windows times exclusive classes
GOLDEN = 0.618  # steps of this size spread evenly from 0 to 1, which random numbers do not


@dataclass(eq=False)
class Questions(ABC):
    """The candidates under one training set. `sampled` marks those drawn evenly from the pool."""

    candidates: Points
    sampled: Flags
    training: TrainingSet
    focus: int | None
    seed: int

    def pick(self, allowed: Flags, pending: Rows) -> tuple[int, str]:
        """One allowed candidate, and why. `pending` ones are with someone already, and count as heard."""
        turn = len(self.training.labels) + len(pending)
        heard = np.concatenate([self._answered, self.candidates.sketch[pending]])
        rng = np.random.default_rng([self.seed, turn])
        exploring = turn * GOLDEN % 1 < self.exploring_share
        rows, gains = (self.explore if exploring else self.refine)(allowed, heard, rng)
        return int(rows[np.where(allowed[rows], gains, -1).argmax()]), EXPLORING if exploring else REFINING

    @property
    @abstractmethod
    def exploring_share(self) -> float:
        """The share of questions that explore."""

    @abstractmethod
    def explore(self, allowed: Flags, heard: Floats, rng: np.random.Generator) -> tuple[Rows, Floats]:
        """Some candidates, and the gain of asking about each to meet sounds unlike the `heard` sketches."""

    @abstractmethod
    def refine(self, allowed: Flags, heard: Floats, rng: np.random.Generator) -> tuple[Rows, Floats]:
        """Some candidates, and the gain of asking about each to settle what the model is unsure of."""

    @cached_property
    def _answered(self) -> Floats:
        """The sketches of the latest examples that say something of the focus, or of any class."""
        labels, sketches = self.training.labels, self.training.points.sketch
        unsure = (labels == UNKNOWN).all(axis=1)
        told = slice(None) if self.focus is None else (labels[:, self.focus] != UNKNOWN) | unsure
        return sketches[told][-MOST_HEARD:]

    def _typical(self, allowed: Flags) -> Floats:
        """How far each allowed candidate stands for the pool."""
        return np.where(self.sampled, 1, UNSAMPLED_WEIGHT).astype(np.float32) * allowed

    def _herd(
        self, weights: Floats, n: int, heard: Floats, rng: np.random.Generator, width: float
    ) -> tuple[Rows, Floats]:
        rows, weights = priority_sample(weights, n, rng)
        return rows, coverage_gains(self.candidates.sketch[rows], weights, heard, width)

    def _most_uncertain(self, uncertainty: Floats, allowed: Flags, heard: Floats) -> tuple[Rows, Floats]:
        """The most uncertain windows, and the gain of each: its own uncertainty and what it covers."""
        rows, weights = self._highest(uncertainty, allowed, heard)
        covered = coverage_gains(self.candidates.sketch[rows], weights, heard, REFINING_WIDTH)
        return rows, covered + OWN_WEIGHT * weights

    def _highest(self, values: Floats, allowed: Flags, heard: Floats) -> tuple[Rows, Floats]:
        """The allowed windows with the highest values, and those values: 0 for a copy of a heard window."""
        sketches, ranking = self.candidates.sketch, np.where(allowed, values, -1)
        while True:
            rows = highest(ranking, REFINING_SHORTLIST)
            copies = sketches[rows[ranking[rows] > 0]] @ heard.T > SAME
            if not copies.any():
                return rows, ranking[rows].clip(min=0)
            ranking[(sketches @ heard[copies.any(axis=0)].T > SAME - 1e-5).any(axis=1) & allowed] = 0


@dataclass(eq=False)
class OverlappingQuestions(Questions):
    """Questions for classes that are each present or absent."""

    model: OverlappingModel
    _last_fit: tuple[int, Fit] | None = None

    @cached_property
    def exploring_share(self) -> float:
        """A question that explores serves every unfound class at once, so the odds grow with their number.

        A class with few positives counts as half found. Unfound classes get at least their share of the
        questions. So does a class whose few positives lead only to misses, which may have taught nothing but
        their background. Exploring falls while it finds no new class.
        """
        labels, seen = self.training.labels[:, self._wanted], self.training.seen[self._wanted]
        if not seen.any():
            return 1.0
        positive = labels == YES
        has_few = seen & (positive.sum(axis=0) < FEW)
        stuck = has_few & ((labels[-MISSES:] == NO).sum(axis=0) == MISSES)
        since_new_class = len(labels) - positive.argmax(axis=0).max() if len(labels) else 0
        hope = 1 / (1 + since_new_class / PATIENCE)
        odds = hope * ((np.sum(~seen) + has_few.sum() / 2) / EVEN_ODDS) ** 2
        return float(max(odds / (1 + odds), hope * np.mean(~seen), hope * STUCK_SHARE * stuck.all()))

    def explore(self, allowed: Flags, heard: Floats, rng: np.random.Generator) -> tuple[Rows, Floats]:
        """Rare sounds stand out from the pool's mean, so the rarer the classes, the more outliers count."""
        ranks, power = self._outlier_ranks(self.candidates), self._outlier_power
        weights = ranks**power * self._typical(allowed)
        rows, gains = self._herd(weights, SHORTLIST, heard, rng, EXPLORING_WIDTH)
        return rows, gains * ranks[rows] ** min(power, OWN_OUTLIER_POWER)

    def refine(self, allowed: Flags, heard: Floats, rng: np.random.Generator) -> tuple[Rows, Floats]:
        """Ask about one class, drawn with a preference for those that have few positives.

        With few, the gain is `score * variance ** VARIANCE_POWER`: likely positives that are unlike the
        answers teach most. With more, the uncertainty is `p * (1 - p) ** plenty`, which for a scarce class
        still favours the likeliest.
        """
        seen = self._wanted[self.training.seen[self._wanted]]
        positives = (self.training.labels[:, seen] == YES).sum(axis=0)
        preference = 1 / (positives + 1)
        drawn = rng.choice(len(seen), p=preference / preference.sum())
        fit = self._fit(int(seen[drawn]))
        scores = self.candidates.scores(fit.weights)[:, 0]
        if positives[drawn] < CONFIRMING:
            rows, best = self._highest(scores.clip(min=0), allowed, heard)
            variances = self.model.variances(self.candidates.direction[rows])
            likely = best >= LEAST_SHARE_OF_BEST * best.max()
            return rows, likely * best * variances**VARIANCE_POWER
        chances = sigmoid(scores + fit.intercepts)
        rate = np.square(chances[self.sampled]).mean()
        plenty = min(1, (rate / SCARCE) ** 2)
        return self._most_uncertain(chances * (1 - chances) ** plenty, allowed, heard)

    def _fit(self, column: int) -> Fit:
        if self._last_fit is None or self._last_fit[0] != column:
            self._last_fit = column, self.model.fit_some(self.training, np.array([column]))
        return self._last_fit[1]

    def _outlier_ranks(self, points: Points) -> Floats:
        """For each point, the share of the pool's windows that lie nearer its mean."""
        usual = np.sort(self.candidates.length[self.sampled])
        return ((usual.searchsorted(points.length) + 1) / (len(usual) + 1)).astype(np.float32)

    @cached_property
    def _outlier_power(self) -> float:
        """It rises steeply with the share of ordinary windows that hold no class, going by the answers.

        It stays low until some class is found, as a sound that is never found may be a faint one.
        """
        labels = self.training.labels[:, self._wanted]
        answered = (labels != UNKNOWN).any(axis=1)
        ordinary = (1 - self._outlier_ranks(self.training.points)) * answered
        empty = ordinary @ ~(labels == YES).any(axis=1)
        empty_share = float(empty + USUAL_EMPTY_SHARE) / float(ordinary.sum() + 1)
        power = OUTLIER_POWER * empty_share**RARITY_POWER
        return power if self.training.seen[self._wanted].any() else min(power, FIRST_OUTLIER_POWER)

    @cached_property
    def _wanted(self) -> Rows:
        return np.arange(self.training.labels.shape[1]) if self.focus is None else np.array([self.focus])


@dataclass(eq=False)
class ExclusiveQuestions(Questions):
    """Questions for classes of which each window holds one."""

    model: ExclusiveModel

    @cached_property
    def exploring_share(self) -> float:
        seen = self.training.seen
        ready = len(self.training.labels) >= FIRST_EXPLORING if self.focus is None else seen[self.focus]
        return 0.0 if ready and seen.sum() > 1 else 1.0

    def explore(self, allowed: Flags, heard: Floats, rng: np.random.Generator) -> tuple[Rows, Floats]:
        return self._herd(self._typical(allowed), EXCLUSIVE_SHORTLIST, heard, rng, REFINING_WIDTH)

    def refine(self, allowed: Flags, heard: Floats, rng: np.random.Generator) -> tuple[Rows, Floats]:
        """A window's uncertainty is `(1 - margin) ** 2`, from the margin between the teacher's top two."""
        if self.focus is not None:
            return self._most_uncertain(self._focus_uncertainty, allowed, heard)
        free = np.flatnonzero(allowed)
        rows = rng.choice(free, min(len(free), SCORED // self._teacher.shape[1] + 1), replace=False)
        scores = self.candidates.sketch[rows] @ self._teacher
        winners = np.arange(len(scores)), scores.argmax(axis=1)
        best = scores[winners]
        scores[winners] = 0
        weights = np.zeros(len(allowed), np.float32)
        weights[rows] = np.square(1 - (best - scores.max(axis=1)).clip(0, 0.99))
        return self._herd(weights, EXCLUSIVE_SHORTLIST, heard, rng, REFINING_WIDTH)

    @cached_property
    def _teacher(self) -> Floats:
        return self.model.teacher_weights(self.training)

    @cached_property
    def _focus_uncertainty(self) -> Floats:
        fit = self.model.fit(self.training)
        chances = softmax(self.candidates.scores(fit.weights) + fit.intercepts)[:, self.focus]
        return chances * (1 - chances)
