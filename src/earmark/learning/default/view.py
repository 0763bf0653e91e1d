"""A sample of the pool, and the view of it that the answers so far call for."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from earmark.learning.candidates import highest, shared_start
from earmark.learning.default import emphasis
from earmark.learning.default.bands import FITTED_ROWS, Bands
from earmark.learning.default.chart import Chart, Points
from earmark.learning.default.exclusive import Exclusive
from earmark.learning.default.overlapping import Overlapping
from earmark.learning.default.space import Sounds, Space
from earmark.learning.evidence import no_rows, representative
from earmark.learning.method import Answers, Scorer, Task
from earmark.learning.pool import Pool, Rows, blocks

FIRST_REVIEW = 30  # the answers choose the emphasis when there are this many, and each time that they double
REVIEWED = 240
HINTED_SHARE = 0.003


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows drawn evenly from the pool, shuffled so that any leading part is a sample too."""

    pool: Pool
    rows: Rows
    bands: Bands
    sounds: Sounds
    exclusive: bool
    in_context: bool
    _hinted: dict[Scorer, Rows] = field(default_factory=dict)

    @classmethod
    def read(cls, pool: Pool, rows: Rows, task: Task) -> "Sample":
        rows = np.random.default_rng(task.seed).permutation(rows)
        bands = Bands.fit(pool.take(rows[:FITTED_ROWS]))
        in_context = not task.exclusive and pool.places(rows[:1]) is not None
        return cls(
            pool,
            rows,
            bands,
            Sounds.read(bands, pool, rows, in_context=in_context),
            task.exclusive,
            in_context,
        )

    def sounds_of(self, answers: Answers, index: Rows) -> Sounds:
        rows = answers.rows[index]
        sounds = Sounds.alone(self.bands.project(answers.vectors[index] - self.bands.centre))
        if self.in_context:
            inside = Sounds.read(self.bands, self.pool, rows[rows >= 0], in_context=True)
            sounds.background[rows >= 0] = inside.background
        return sounds

    def hinted(self, scorer: Scorer) -> Rows:
        """The positions that a hint rates highest."""
        if scorer not in self._hinted:
            parts = [
                scorer(self.pool.take(self.rows[a:b])).ravel() for a, b in blocks(0, len(self.rows), 256)
            ]
            self._hinted[scorer] = highest(np.concatenate(parts), 1 + int(HINTED_SHARE * len(self.rows)))
        return self._hinted[scorer]

    def view(self, answers: Answers, last: "View | None") -> "View":
        """The last view if it still holds, else a new one."""
        n = len(answers.rows) // FIRST_REVIEW
        n = FIRST_REVIEW << (n.bit_length() - 1) if n else 0
        basis = answers.rows[:n].tobytes() + answers.labels[:n].tobytes()
        if last is not None and last.basis == basis:
            return last
        chosen = emphasis.first_guess(self.bands, self.sounds, exclusive=self.exclusive)
        if n:
            telling = representative(answers.labels[:n], REVIEWED)
            chosen = emphasis.choose(
                self.bands, chosen, self.sounds_of(answers, telling), answers.labels[telling]
            )
        space = Space.fit(self.bands, self.sounds, chosen, exclusive=self.exclusive)
        return View(self, Chart.fit(space, self.sounds), basis)


class View:
    """The sample in one chart, with a model on it. It remembers what it has placed."""

    def __init__(self, sample: Sample, chart: Chart, basis: bytes) -> None:
        self.sample, self.chart, self.basis = sample, chart, basis
        self.points = chart.place(sample.sounds)
        self.model = (Exclusive if sample.exclusive else Overlapping)(self.points)
        nothing = self.points.at(slice(0))
        self._answered = no_rows(), np.empty((0, sample.pool.width), np.float32), nothing
        self._inside = self._others = no_rows(), nothing

    def place(self, rows: Rows) -> Points:
        sample = self.sample
        return self.chart.place(
            Sounds.read(sample.bands, sample.pool, rows, in_context=bool(self.chart.space.background))
        )

    def others(self, rows: Rows) -> Points:
        """The candidates outside the sample, ascending. One scan finds many that the last one did."""
        before, points = self._others
        new = np.setdiff1d(rows, before)
        _, wanted, _ = np.intersect1d(np.concatenate([before, new]), rows, return_indices=True)
        points = points.then(self.place(new)).at(wanted)
        self._others = rows, points
        return points

    def answered(self, answers: Answers) -> Points:
        rows, outside, points = self._answered
        now_outside = answers.vectors[: np.count_nonzero(answers.rows < 0)]
        same = shared_start(rows, answers.rows) if np.array_equal(outside, now_outside) else 0
        new = self.sample.sounds_of(answers, np.arange(same, len(answers.rows)))
        points = points.at(slice(same)).then(self.chart.place(new))
        self._answered = answers.rows, now_outside, points
        return points

    def inside(self, rows: Rows) -> Points:
        """The windows of the bags."""
        if not np.array_equal(rows, self._inside[0]):
            self._inside = rows, self.place(rows)
        return self._inside[1]

    def hints(self, scorers: Mapping[int, Scorer], n_classes: int) -> Points:
        """For each class, the mean of the sampled windows that its hint rates highest, or zeros."""
        hints = Points._make(np.zeros((n_classes, *column.shape[1:]), np.float32) for column in self.points)
        for index in range(n_classes):
            if index in scorers:
                for means, column in zip(
                    hints, self.points.at(self.sample.hinted(scorers[index])), strict=True
                ):
                    means[index] = column.mean(axis=0)
        return hints
